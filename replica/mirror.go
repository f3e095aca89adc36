package replica

import (
	"bytes"
	"crypto/subtle"
	"fmt"

	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/internal/network/link"
	"github.com/framelock-go/framelock/internal/ring"
)

// receiptHorizon is how many updates a receipt may lag by and still count.
const receiptHorizon = 256

// slotState is where a thing is on its way to a client and back out:
//
//	free ── listed ──▶ waiting ── its appear is sent ──▶ shown ── its vanish is sent ──▶ cooling ── that arrives ──▶ free
//
// A slot cools so that a new thing's values, which may overtake the stream, never reach the old one.
type slotState uint8

const (
	free slotState = iota
	waiting
	shown
	cooling
)

// slot is one thing as a host tracks it for one client. Its number stands for its id on the wire.
type slot struct {
	id       ID
	state    slotState
	unsent   bool // its value has changed since it was last sent
	priority int32
	listed   int64 // the last round in which it was
	score    int64 // its priority, summed over the rounds that it has waited

	// Each sending is a version. They count on when the slot is reused, so an old receipt means nothing.
	version int64
	changed int64 // the first version that had the last value sent
	acked   int64 // the newest that the client is known to hold
	told    int64 // the stream's length after its appear or its vanish
}

func (s *slot) stale() bool { return s.unsent || s.acked < s.changed }

// flight is a version that is on its way in an update.
type flight struct {
	seq, version int64
	score        int64 // what the thing had waited for it
	slot         int
}

// mirror is a host's picture of what one client holds, and of what it should.
type mirror struct {
	size   int // of a value
	stream *link.Stream

	slots  []slot
	values []byte // by slot: the newest listed
	sent   []byte // by slot: the last versions
	byID   map[ID]int
	order  []int32 // the slots as they were last listed, which saves most look-ups
	spare  []int
	cool   ring.Queue[int]

	round  int64
	count  int // listed in this round
	own    int
	misuse error // the game's first

	flights ring.Queue[flight]
	change  [maxValue]byte
}

func newMirror(size int, stream *link.Stream) *mirror {
	return &mirror{size: size, stream: stream, byID: map[ID]int{}, own: noSlot}
}

func (m *mirror) value(i int) []byte { return m.values[i*m.size:][:m.size] }

func (m *mirror) versionOf(i int, version int64) []byte {
	return m.sent[(i*versions+int(version%versions))*m.size:][:m.size]
}

// beginRound comes before the game lists a view.
func (m *mirror) beginRound() {
	m.round++
	m.count, m.own = 0, noSlot
	for m.cool.Len() > 0 && m.stream.Delivered(m.slots[*m.cool.At(0)].told) {
		m.release(*m.cool.At(0))
		m.cool.Pop(1)
	}
}

func (m *mirror) release(i int) {
	m.slots[i].state = free
	m.spare = append(m.spare, i)
}

func (m *mirror) list(id ID, value []byte, priority int) int {
	if m.count == maxThings {
		m.misuse = fmt.Errorf("it lists more than %d things", maxThings)
		return noSlot
	}
	i := m.find(id)
	s := &m.slots[i]
	if s.listed == m.round {
		m.misuse = fmt.Errorf("it lists thing %d twice", id)
	}
	s.listed, s.priority = m.round, int32(priority)
	if held := m.value(i); !bytes.Equal(held, value) {
		copy(held, value)
		s.unsent = true
	}
	m.count++
	return i
}

func (m *mirror) setOwn(i int) {
	if m.own != noSlot {
		m.misuse = fmt.Errorf("it calls Own twice, first for thing %d", m.slots[m.own].id)
	}
	m.own = i
}

// find returns the slot of the next thing listed, which may be new.
func (m *mirror) find(id ID) int {
	if m.count == len(m.order) {
		m.order = append(m.order, 0)
	} else if s := &m.slots[m.order[m.count]]; s.id == id && (s.state == shown || s.state == waiting) {
		return int(m.order[m.count])
	}
	i, known := m.byID[id]
	if !known {
		i = m.allocate()
		m.slots[i] = slot{id: id, state: waiting, version: m.slots[i].version}
		m.byID[id] = i
	}
	m.order[m.count] = int32(i)
	return i
}

func (m *mirror) allocate() int {
	if last := len(m.spare) - 1; last >= 0 {
		i := m.spare[last]
		m.spare = m.spare[:last]
		return i
	}
	m.slots = append(m.slots, slot{})
	m.values = append(m.values, make([]byte, m.size)...)
	m.sent = append(m.sent, make([]byte, versions*m.size)...)
	return len(m.slots) - 1
}

// endRound lets all that has to be sent gain priority, and puts it on the agenda.
func (m *mirror) endRound(a *agenda) {
	a.clear()
	for i := range m.slots {
		s := &m.slots[i]
		switch {
		case s.state == free || s.state == cooling:
		case s.listed != m.round && s.state == waiting:
			delete(m.byID, s.id)
			m.release(i)
		case s.listed != m.round:
			a.vanishing = append(a.vanishing, i)
		case s.state == waiting:
			s.score += int64(s.priority)
			a.appearing = append(a.appearing, rank{s.score, int32(i), s.priority})
		case s.stale() && i != m.own:
			s.score += int64(s.priority)
			a.addStale(rank{s.score, int32(i), s.priority})
		}
	}
	a.order()
}

// nextVersion notes that a thing's value is being sent.
func (m *mirror) nextVersion(i int) {
	s := &m.slots[i]
	s.version++
	if s.unsent {
		s.changed = s.version
	}
	s.unsent, s.score = false, 0
	copy(m.versionOf(i, s.version), m.value(i))
}

// appendAppear shows a thing. The caller sets its told once the message is in the stream.
func (m *mirror) appendAppear(dst []byte, i int) []byte {
	m.nextVersion(i)
	s := &m.slots[i]
	s.state, s.acked = shown, s.version
	dst = field.AppendCount(dst, i)
	dst = appendID(dst, s.id)
	dst = append(dst, byte(s.version%versions))
	return field.AppendSparse(dst, m.value(i))
}

// appendVanish hides a thing. The caller sets its told, too.
func (m *mirror) appendVanish(dst []byte, i int) []byte {
	m.slots[i].state = cooling
	delete(m.byID, m.slots[i].id)
	*m.cool.Push() = i
	return field.AppendCount(dst, i)
}

// appendChange codes a thing's value against the version that the client is known to hold. Where there
// is none, the version names itself as its base, and the value is whole.
func (m *mirror) appendChange(dst []byte, i int, seq int64) []byte {
	s := &m.slots[i]
	score := s.score
	m.nextVersion(i)
	base, change := s.version, m.value(i)
	// Until the appear has arrived the client may pass over the value, so a receipt would prove nothing.
	if m.stream.Delivered(s.told) {
		*m.flights.Push() = flight{seq: seq, version: s.version, score: score, slot: i}
		if s.version-s.acked < versions {
			base, change = s.acked, m.change[:m.size]
			subtle.XORBytes(change, m.value(i), m.versionOf(i, base))
		}
	}
	dst = field.AppendCount(dst, i)
	dst = append(dst, byte(s.version%versions<<4|base%versions))
	return field.AppendSparse(dst, change)
}

// acknowledge settles every flight up to the receipt's newest, since a client drops an update that is overtaken.
func (m *mirror) acknowledge(r receipt) {
	for m.flights.Len() > 0 && m.flights.At(0).seq <= r.newest {
		f := m.flights.At(0)
		s := &m.slots[f.slot]
		if r.has(f.seq) {
			s.acked = max(s.acked, f.version)
		} else if s.version == f.version {
			s.score += f.score // or each loss would cost it a whole further wait
		}
		m.flights.Pop(1)
	}
}
