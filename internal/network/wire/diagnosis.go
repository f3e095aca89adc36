package wire

import (
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/ledger/field"
)

const (
	// MaxMarks is the most frames that one Marks covers. Confirmed never runs this far ahead of agreed.
	MaxMarks = 2048

	markSize = 16
)

// Marks begins a diagnosis, or answers one that has begun: it has the sender's mark of each frame
// that it does not know to be agreed.
type Marks struct {
	Differs int64 // a frame at which some two peers' checks differ
	From    int64
	Marks   []ledger.Mark
}

// At returns the mark of a frame from From up to End.
func (m *Marks) At(frame int64) ledger.Mark { return m.Marks[frame-m.From] }

// End returns the first frame that has no mark.
func (m *Marks) End() int64 { return m.From + int64(len(m.Marks)) }

// Kind implements Message.
func (*Marks) Kind() Kind { return kindMarks }

// Append implements Message.
func (m *Marks) Append(dst []byte) []byte {
	dst = field.AppendCount(dst, m.Differs)
	dst = field.AppendCount(dst, m.From)
	dst = field.AppendCount(dst, len(m.Marks))
	for _, mark := range m.Marks {
		dst = mark.Append(dst)
	}
	return dst
}

func (m *Marks) read(r *field.Reader, _ int) {
	m.Differs, m.From = r.Frame(), r.Frame()
	for range r.Int(min(MaxMarks, r.Len()/markSize)) {
		m.Marks = append(m.Marks, ledger.ReadMark(r))
	}
}

// StateRequest asks for the receiver's state of a frame.
type StateRequest struct{ Frame int64 }

// Kind implements Message.
func (*StateRequest) Kind() Kind { return kindStateRequest }

// Append implements Message.
func (m *StateRequest) Append(dst []byte) []byte { return field.AppendCount(dst, m.Frame) }

func (m *StateRequest) read(r *field.Reader, _ int) { m.Frame = r.Frame() }

// DiagnosisDone says that the sender needs nothing more for this diagnosis.
type DiagnosisDone struct{ noPayload }

// Kind implements Message.
func (*DiagnosisDone) Kind() Kind { return kindDiagnosisDone }
