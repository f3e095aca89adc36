package replica

import (
	"crypto/subtle"

	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/internal/ring"
	"github.com/framelock-go/framelock/internal/state/plan"
	"github.com/framelock-go/framelock/match"
)

// maxTrail bounds the values kept of one thing, whatever frames a host names.
const maxTrail = 512

// keyed is a thing's value in one frame.
type keyed[V any] struct {
	frame int64
	value V
}

// thing is what a client holds of one.
type thing[V any] struct {
	id       ID
	since    int64  // updates up to this one were about the slot's last thing
	versions []byte // the last values received
	trail    ring.Queue[keyed[V]]
}

func (t *thing[V]) newest() *keyed[V] { return t.trail.At(t.trail.Len() - 1) }

// extend adds a value. shown is the frame that is being drawn.
func (t *thing[V]) extend(frame int64, value *V, shown int64) {
	last := *t.newest()
	if frame <= last.frame {
		t.newest().value = *value
		return
	}
	// A thing that was at rest, or is seldom sent, sets off from where it is drawn now, and does not jump.
	if last.frame < shown && shown < frame {
		*t.trail.Push() = keyed[V]{shown, last.value}
	}
	*t.trail.Push() = keyed[V]{frame, *value}
	for t.trail.Len() > maxTrail || t.trail.Len() > 1 && t.trail.At(1).frame < shown {
		t.trail.Pop(1)
	}
}

// around returns the two values that a frame lies between, and how far it is from the one to the other.
func (t *thing[V]) around(frame int64) (from, to *V, fraction float64) {
	before := t.trail.At(0)
	for i := 1; i < t.trail.Len() && before.frame < frame; i++ {
		after := t.trail.At(i)
		if after.frame > frame {
			return &before.value, &after.value, float64(frame-before.frame) / float64(after.frame-before.frame)
		}
		before = after
	}
	return &before.value, &before.value, 1
}

// scene is the things that a client holds. It takes what a host's mirror writes. A method that is given
// a reader fails it if the bytes are malformed.
type scene[V any] struct {
	codec *plan.Typed[V]
	size  int

	slots []*thing[V] // nil where there is none
	byID  map[ID]*thing[V]

	value V
	bytes [maxValue]byte
}

func (s *scene[V]) at(slot int) *thing[V] {
	if slot < 0 || slot >= len(s.slots) {
		return nil
	}
	return s.slots[slot]
}

func (s *scene[V]) versionOf(t *thing[V], version byte) []byte {
	return t.versions[int(version%versions)*s.size:][:s.size]
}

func (s *scene[V]) appear(r *field.Reader, events []match.Event) []match.Event {
	frame, since := r.Frame(), r.Frame()
	for r.Len() > 0 {
		slot, id, version := r.Int(maxSlots-1), readID(r), r.Byte()
		data := s.bytes[:s.size]
		r.Sparse(data)
		if !r.OK() || s.at(slot) != nil || s.byID[id] != nil || s.codec.Decode(&s.value, data) != nil {
			r.Fail()
			break
		}
		t := &thing[V]{id: id, since: since, versions: make([]byte, versions*s.size)}
		copy(s.versionOf(t, version), data)
		*t.trail.Push() = keyed[V]{frame, s.value}
		for len(s.slots) <= slot {
			s.slots = append(s.slots, nil)
		}
		s.slots[slot], s.byID[id] = t, t
		events = append(events, Appeared{id})
	}
	return events
}

func (s *scene[V]) vanish(r *field.Reader, events []match.Event) []match.Event {
	for r.Len() > 0 {
		slot := r.Int(maxSlots - 1)
		t := s.at(slot)
		if t == nil || !r.OK() {
			r.Fail()
			break
		}
		s.slots[slot] = nil
		delete(s.byID, t.id)
		events = append(events, Vanished{t.id})
	}
	return events
}

// change applies an update's values, and returns the client's own thing if that was among them.
func (s *scene[V]) change(r *field.Reader, h *header, shown int64) (own *thing[V]) {
	for r.Len() > 0 {
		slot, both := r.Int(maxSlots-1), r.Byte()
		version, base := both>>4, both%versions
		data := s.bytes[:s.size]
		r.Sparse(data)
		t := s.at(slot)
		if !r.OK() || t == nil || h.seq <= t.since {
			continue
		}
		if base != version {
			subtle.XORBytes(data, data, s.versionOf(t, base))
		}
		if s.codec.Decode(&s.value, data) != nil {
			r.Fail()
			break
		}
		copy(s.versionOf(t, version), data)
		t.extend(h.frame, &s.value, shown)
		if slot == h.own {
			own = t
		}
	}
	return own
}
