package ledger

import (
	"fmt"

	"github.com/framelock-go/framelock/internal/ring"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/snapshot"
)

// MaxUnagreed is how far confirmed may run ahead of agreed, in frames.
const MaxUnagreed = 256

// Ledger is the final rows, and how far they have been confirmed and agreed. It is empty at first.
// Open gives it members and lets it take rows; Start gives it a first state and lets it confirm.
type Ledger struct {
	Setup  match.Setup
	Roster *Roster // nil until Open
	Lanes  Lanes
	Own    Own

	// First is the frame at which the match began: 0, or a save's. Only its founders know the latter.
	First int64
	// Resumed is set if Setup came from a save, and not from Config.
	Resumed bool
	// Decides is set while this peer is the authority.
	Decides bool

	self      match.Peer
	authority match.Authority

	rows    *Log
	entries ring.Queue[Entry] // of the states from rows.Start() to the confirmed one
	agreed  int64

	draft, guess Row
	lastItems    int64 // the newest row that has items
}

// New returns an empty ledger for inputs of a size. predict is nil if a guess repeats the last input.
func New(self match.Peer, authority match.Authority, inputSize int, predict Predict) *Ledger {
	return &Ledger{self: self, authority: authority, Decides: authority == match.AuthorityAt(self), agreed: -1, Lanes: Lanes{inputSize: inputSize, predict: predict}}
}

// Open begins the rows at a frame, and forgets any from before.
func (l *Ledger) Open(setup match.Setup, roster *Roster, frame int64) {
	width := l.Lanes.width(setup.Players)
	l.Setup, l.Roster, l.rows = setup, roster, NewLog(frame, width)
	l.draft, l.guess = Row{Cells: make([]byte, width)}, Row{Cells: make([]byte, width)}
	l.Lanes.open(roster, setup.Players, frame)
}

// Start confirms the state at which the rows begin.
func (l *Ledger) Start(first Entry) {
	*l.entries.Push() = first
	l.agreed = l.rows.Start() - 1
}

// Started reports whether there is a confirmed state.
func (l *Ledger) Started() bool { return l.entries.Len() > 0 }

// Authority returns the peer that decides the rows, for all that they tell, or false in a mesh.
func (l *Ledger) Authority() (match.Peer, bool) {
	if l.Decides {
		return l.self, true
	}
	if term := l.Term(); term.Number > 0 && !l.Mesh() {
		return term.Authority.Peer, true
	}
	return l.authority.Peer()
}

// Term returns the term of the newest final row.
func (l *Ledger) Term() Term {
	if l.Roster == nil {
		return Term{}
	}
	return l.Roster.Term(Never)
}

// Mesh reports whether the rows are made without an authority.
func (l *Ledger) Mesh() bool { return l.authority == match.Authority{} }

// Width returns the number of bytes in a row's cells.
func (l *Ledger) Width() int { return l.rows.Width() }

// Oldest returns the first frame whose row and entry are still held.
func (l *Ledger) Oldest() int64 { return l.rows.Start() }

// Final returns the first frame whose row is not final.
func (l *Ledger) Final() int64 { return l.rows.End() }

// Confirmed returns the newest state that was stepped from final rows alone.
func (l *Ledger) Confirmed() int64 { return l.rows.Start() + int64(l.entries.Len()) - 1 }

// Agreed returns the newest state whose hash has matched the other players'.
func (l *Ledger) Agreed() int64 { return l.agreed }

// Confirmable returns the newest state that may be confirmed now. An authority agrees with nobody,
// so only the others are held back by hashes that have not matched yet.
func (l *Ledger) Confirmable() int64 {
	if l.Decides {
		return l.Final()
	}
	return min(l.Final(), l.agreed+MaxUnagreed)
}

// Finished reports whether the match's last state is confirmed.
func (l *Ledger) Finished() bool {
	held := l.entries.Len()
	return held > 0 && l.entries.At(held-1).Last
}

// Row returns a final row, or for a later frame the best guess from the lanes. It is valid until
// the next call or Commit.
func (l *Ledger) Row(frame int64) *Row {
	if frame < l.Final() {
		return l.rows.At(frame)
	}
	l.Lanes.compose(&l.guess, frame, l.Final())
	return &l.guess
}

// Entry returns what is known of a confirmed state that is still held.
func (l *Ledger) Entry(frame int64) *Entry { return l.entries.At(int(frame - l.rows.Start())) }

// InputsAt returns the Mark.Inputs of a state from Oldest to Final, which need not be confirmed yet.
func (l *Ledger) InputsAt(state int64) uint64 {
	from := min(state, l.Confirmed())
	inputs := l.Entry(from).Inputs
	for frame := from; frame < state; frame++ {
		inputs = foldRow(inputs, l.rows.At(frame))
	}
	return inputs
}

// RestartOwnLane readies this peer's lane for a new authority, and returns the first frame to give it.
// The commands that no final row holds go back into the outbox.
func (l *Ledger) RestartOwnLane() (from int64) {
	rows := l.Own.Lane.Rows
	for frame := rows.Start(); frame < rows.End(); frame++ {
		rows.At(frame).ClearItems()
	}
	l.Own.Outbox.taken = 0
	l.Lanes.Changed()
	return max(rows.Start(), min(l.Final(), rows.End()))
}

// Draft returns a row with no items, for the caller to fill and Commit. Its cells hold old bytes.
func (l *Ledger) Draft() *Row {
	l.draft.ClearItems()
	return &l.draft
}

// Commit makes the draft the next final row, and returns it.
func (l *Ledger) Commit() *Row {
	frame, row := l.Final(), l.rows.Push()
	*row, l.draft = l.draft, *row
	copy(l.Lanes.newestFinal, row.Cells)
	if len(row.Items) > 0 {
		l.lastItems = frame
		l.Roster.Apply(frame, row.Items)
	}
	return row
}

// CommitFromLanes makes the next final row if every lane has reached it, and otherwise returns nil.
func (l *Ledger) CommitFromLanes() *Row {
	frame := l.Final()
	for _, lane := range l.Lanes.all {
		if lane.Lacks(frame) {
			return nil
		}
	}
	l.Lanes.compose(&l.draft, frame, frame)
	return l.Commit()
}

// Confirm adds the state that the next final row led to. hash is nil if that state is not hashed.
func (l *Ledger) Confirm(hash *snapshot.Hash, last bool) {
	frame := l.Confirmed()
	if frame >= l.Final() {
		l.outOfOrder("confirm", frame+1)
	}
	before := l.Entry(frame).Mark
	l.entries.Push().Set(before, l.rows.At(frame), hash, last)
}

// Agree notes that the hashes up to a confirmed frame have matched. An earlier frame changes nothing.
func (l *Ledger) Agree(frame int64) {
	if frame > l.Confirmed() {
		l.outOfOrder("agree on", frame)
	}
	l.agreed = max(l.agreed, frame)
}

// Repair makes another peer's state the confirmed one. The rows after it stay final.
func (l *Ledger) Repair(frame int64, entry Entry) {
	if frame < l.agreed || frame > l.Confirmed() {
		l.outOfOrder("repair", frame)
	}
	l.entries.Truncate(int(frame-l.Oldest()) + 1)
	*l.Entry(frame) = entry
}

// outOfOrder stops a fault of the engine's own before it can spoil a match. No packet leads here.
func (l *Ledger) outOfOrder(action string, frame int64) {
	panic(fmt.Sprintf("ledger: cannot %s frame %d with %d agreed, %d confirmed and %d final", action, frame, l.agreed, l.Confirmed(), l.Final()))
}

// releaseStep is how many frames Release lets gather, since tidying the roster is not free.
const releaseStep = 16

// Release forgets the rows, entries and leavers before an agreed frame.
func (l *Ledger) Release(frame int64) {
	if frame < l.Oldest()+releaseStep {
		return
	}
	if frame > l.agreed {
		l.outOfOrder("release", frame)
	}
	l.entries.Pop(int(frame - l.Oldest()))
	l.rows.Release(frame)
	leaver := l.Roster.Find(func(m *Member) bool { return m.LeftAt < frame })
	if leaver != nil || l.lastItems >= frame-releaseStep {
		l.Roster.Release(frame)
	}
}
