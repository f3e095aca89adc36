package timeline

import (
	"cmp"
	"hash/maphash"
	"math"
	"reflect"
	"slices"

	"github.com/framelock-go/framelock/internal/tick"
	"github.com/framelock-go/framelock/match"
)

// effects tells the game of each effect once, however often its frame is stepped. Its work follows the
// number of effects.
type effects struct {
	emit      func(match.Event)
	pending   []*frameEffects // of the unconfirmed frames that have any, in order
	spare     []*frameEffects
	confirmed int64 // frames before this one are stepped again only by a repair, in silence
}

type frameEffects struct {
	frame   int64
	emitted []tick.Effect
	doubted []tick.Effect // the frame was taken back, and has not emitted them again
}

func (e *effects) stepped(frame int64, emitted []tick.Effect) {
	if frame < e.confirmed {
		return
	}
	f := e.of(frame)
	earlier := matcher{effects: f.doubted}
	for _, effect := range emitted {
		if !earlier.take(effect) && !effect.Confirmed {
			e.emit(match.Effect{Frame: frame, Value: effect.Value})
		}
	}
	f.emitted, f.doubted = append(f.emitted, emitted...), earlier.rest()
}

func (e *effects) of(frame int64) *frameEffects {
	i, found := slices.BinarySearchFunc(e.pending, frame, func(f *frameEffects, frame int64) int { return cmp.Compare(f.frame, frame) })
	if !found {
		if len(e.spare) == 0 {
			e.spare = append(e.spare, new(frameEffects))
		}
		last := len(e.spare) - 1
		e.spare[last].frame = frame
		e.pending, e.spare = slices.Insert(e.pending, i, e.spare[last]), e.spare[:last]
	}
	return e.pending[i]
}

func (e *effects) rewind(frame int64) {
	for _, f := range e.pending {
		if f.frame >= frame {
			f.doubted, f.emitted = append(f.doubted, f.emitted...), emptied(f.emitted)
		}
	}
}

func (e *effects) confirm(frame int64) {
	e.confirmed = max(e.confirmed, frame)
	for _, f := range e.pending {
		for _, effect := range f.doubted {
			if !effect.Confirmed {
				e.emit(match.Canceled{Frame: f.frame, Value: effect.Value})
			}
		}
		f.doubted = emptied(f.doubted)
	}
	done := 0
	for ; done < len(e.pending) && e.pending[done].frame < frame; done++ {
		f := e.pending[done]
		for _, effect := range f.emitted {
			if effect.Confirmed {
				e.emit(match.Effect{Frame: f.frame, Value: effect.Value})
			}
		}
		f.emitted, e.spare = emptied(f.emitted), append(e.spare, f)
	}
	e.pending = slices.Delete(e.pending, 0, done)
}

func emptied(list []tick.Effect) []tick.Effect {
	clear(list)
	return list[:0]
}

// matcher finds each effect of a frame that is stepped again among those that it had.
type matcher struct {
	effects []tick.Effect
	next    int // while they come in the same order, those before it are taken

	// From the first that comes out of order.
	seed  maphash.Seed
	byKey map[uint64][]int
	taken []bool
}

func same(a, b tick.Effect) bool {
	return a.Confirmed == b.Confirmed && reflect.DeepEqual(a.Value, b.Value)
}

func (m *matcher) take(effect tick.Effect) bool {
	if m.byKey == nil {
		if m.next == len(m.effects) {
			return false
		}
		if same(m.effects[m.next], effect) {
			m.next++
			return true
		}
		m.index()
	}
	key := m.key(effect)
	list := m.byKey[key]
	i := slices.IndexFunc(list, func(i int) bool { return same(m.effects[i], effect) })
	if i < 0 {
		return false
	}
	m.taken[list[i]] = true
	list[i] = list[0]
	m.byKey[key] = list[1:]
	return true
}

func (m *matcher) index() {
	m.seed, m.byKey, m.taken = maphash.MakeSeed(), map[uint64][]int{}, make([]bool, len(m.effects))
	for i := m.next; i < len(m.effects); i++ {
		if effect := m.effects[i]; same(effect, effect) { // one with a NaN or a func equals nothing
			key := m.key(effect)
			m.byKey[key] = append(m.byKey[key], i)
		}
	}
}

// rest returns the effects that were not taken, in their own memory.
func (m *matcher) rest() []tick.Effect {
	left := m.effects[:0]
	for i := m.next; i < len(m.effects); i++ {
		if m.taken == nil || !m.taken[i] {
			left = append(left, m.effects[i])
		}
	}
	clear(m.effects[len(left):])
	return left
}

// key is equal for effects that are the same, and seldom for others.
func (m *matcher) key(effect tick.Effect) uint64 {
	k := keyer{left: 1024}
	k.hash.SetSeed(m.seed)
	maphash.WriteComparable(&k.hash, effect.Confirmed)
	k.add(reflect.ValueOf(effect.Value))
	return k.hash.Sum64()
}

type keyer struct {
	hash maphash.Hash
	left int // parts that may still be looked at
}

func (k *keyer) add(v reflect.Value) {
	k.left--
	switch kind := v.Kind(); {
	case k.left < 0:
	case v.CanInt():
		maphash.WriteComparable(&k.hash, v.Int())
	case v.CanUint():
		maphash.WriteComparable(&k.hash, v.Uint())
	case v.CanFloat() && !math.IsNaN(v.Float()):
		maphash.WriteComparable(&k.hash, v.Float())
	case kind == reflect.Bool:
		maphash.WriteComparable(&k.hash, v.Bool())
	case kind == reflect.String:
		_, _ = k.hash.WriteString(v.String()) // it never fails
	case kind == reflect.Pointer || kind == reflect.Interface:
		k.add(v.Elem())
	case kind == reflect.Struct:
		for i := range v.NumField() {
			k.add(v.Field(i))
		}
	case kind == reflect.Slice || kind == reflect.Array:
		for i := 0; i < v.Len() && k.left > 0; i++ {
			k.add(v.Index(i))
		}
	}
}

// JumpEffects cancels the effects that are not confirmed, and has the steps from a frame on tell of
// theirs, also if they have before. It is for a game that is about to be put at that frame.
func (t *Timeline[S, I]) JumpEffects(frame int64) {
	t.effects.rewind(0)
	t.effects.confirm(math.MaxInt64)
	t.effects.confirmed = frame
}
