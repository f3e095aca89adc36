package wire

import (
	"encoding/binary"

	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/match"
)

// LaneStart says that the sender's lane begins, for or from a member that joined late.
type LaneStart struct{ noPayload }

// Kind implements Message.
func (*LaneStart) Kind() Kind { return kindLaneStart }

// Seated tells a late member that the sender counts on it from now on, and will not undo its entry.
type Seated struct{ noPayload }

// Kind implements Message.
func (*Seated) Kind() Kind { return kindSeated }

// Suspects names the members that the sender is waiting for, by ID.
type Suspects struct{ Members []int }

// Kind implements Message.
func (*Suspects) Kind() Kind { return kindSuspects }

// Append implements Message.
func (m *Suspects) Append(dst []byte) []byte {
	for _, id := range m.Members {
		dst = field.AppendCount(dst, id)
	}
	return dst
}

func (m *Suspects) read(r *field.Reader, _ int) {
	for r.Len() > 0 && len(m.Members) < match.MaxPlayers {
		m.Members = append(m.Members, ledger.ReadMemberID(r))
	}
}

// Leavers names the members that the sender has given up, and how much it holds from each.
type Leavers struct{ Held []HeldLane }

// HeldLane says that the sender holds a member's lane up to, and not including, a frame.
type HeldLane struct {
	Member int
	End    int64
	Reason match.Reason // the weightiest that the sender knows of
}

// Kind implements Message.
func (*Leavers) Kind() Kind { return kindLeavers }

// Append implements Message.
func (m *Leavers) Append(dst []byte) []byte {
	for _, held := range m.Held {
		dst = field.AppendCount(field.AppendCount(dst, held.Member), held.End)
		dst = field.AppendCount(dst, int(held.Reason))
	}
	return dst
}

func (m *Leavers) read(r *field.Reader, _ int) {
	for r.Len() > 0 && len(m.Held) < 8*match.MaxPlayers {
		m.Held = append(m.Held, HeldLane{Member: ledger.ReadMemberID(r), End: r.Frame(), Reason: ledger.ReadReason(r)})
	}
}

// Forward is one frame of a leaver's lane, for a survivor that lacks it, or a final row for a successor.
type Forward struct {
	Member int
	Frame  int64
	Seats  int
	Row    []byte // from link.RowCoder's Append
}

// Kind implements Message.
func (*Forward) Kind() Kind { return kindForward }

// Append implements Message.
func (m *Forward) Append(dst []byte) []byte {
	dst = field.AppendCount(dst, m.Member)
	dst = field.AppendCount(dst, m.Frame)
	dst = field.AppendCount(dst, m.Seats)
	return append(dst, m.Row...)
}

func (m *Forward) read(r *field.Reader, _ int) {
	m.Member, m.Frame, m.Seats, m.Row = ledger.ReadMemberID(r), r.Frame(), r.Int(match.MaxPlayers), r.Rest()
}

// LastCheck is the check of the match's last state. It goes by the stream, so that the sender can
// tell when it has arrived.
type LastCheck struct {
	Frame int64
	Round uint8
	Check uint32
}

// Kind implements Message.
func (*LastCheck) Kind() Kind { return kindLastCheck }

// Append implements Message.
func (m *LastCheck) Append(dst []byte) []byte {
	dst = append(field.AppendCount(dst, m.Frame), m.Round)
	return binary.LittleEndian.AppendUint32(dst, m.Check)
}

func (m *LastCheck) read(r *field.Reader, _ int) {
	m.Frame, m.Round, m.Check = r.Frame(), r.Byte(), r.Uint32()
}
