package wire

import (
	"encoding/binary"

	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/ledger/field"
)

// Vote tells a successor whether the sender has lost its authority and wants that successor.
type Vote struct{ Cast bool }

// Kind implements Message.
func (*Vote) Kind() Kind { return kindVote }

// Append implements Message.
func (m *Vote) Append(dst []byte) []byte { return field.AppendBool(dst, m.Cast) }

func (m *Vote) read(r *field.Reader, _ int) { m.Cast = r.Bool() }

// BidStage is how far a successor has come with taking over.
type BidStage int

// The stages of a bid.
const (
	Unable    BidStage = iota // it could not take over now
	Standing                  // it could, and may be voted for
	Gathering                 // it wants to know how long each client's log is
	Deciding                  // it is the authority, and may be asked for rows
)

// Bid says whether the sender is the authority of a term, is about to be, or could be.
type Bid struct {
	Stage   BidStage
	Term    int
	Elected bool // it has the last authority's goodbye, or the votes of a majority
}

// Kind implements Message.
func (*Bid) Kind() Kind { return kindBid }

// Append implements Message.
func (m *Bid) Append(dst []byte) []byte {
	return field.AppendBool(field.AppendCount(field.AppendCount(dst, int(m.Stage)), m.Term), m.Elected)
}

func (m *Bid) read(r *field.Reader, _ int) {
	m.Stage, m.Term, m.Elected = BidStage(r.Int(int(Deciding))), r.Int(ledger.MaxTerm), r.Bool()
}

// LogReport answers a bid. Its sender takes no more rows from its last authority.
type LogReport struct {
	Term  int   // of its newest row
	Final int64 // the first row that it lacks; 0 if it has none that the receiver could use
}

// Kind implements Message.
func (*LogReport) Kind() Kind { return kindLogReport }

// Append implements Message.
func (m *LogReport) Append(dst []byte) []byte {
	return field.AppendCount(field.AppendCount(dst, m.Term), m.Final)
}

func (m *LogReport) read(r *field.Reader, _ int) { m.Term, m.Final = r.Int(ledger.MaxTerm), r.Frame() }

// LogRequest asks a client for its rows from a frame on. It sends each as a Forward, or a new LogReport
// if its rows do not follow on from the sender's.
type LogRequest struct {
	From   int64
	Inputs uint64 // Mark.Inputs at From
}

// Kind implements Message.
func (*LogRequest) Kind() Kind { return kindLogRequest }

// Append implements Message.
func (m *LogRequest) Append(dst []byte) []byte {
	return binary.LittleEndian.AppendUint64(field.AppendCount(dst, m.From), m.Inputs)
}

func (m *LogRequest) read(r *field.Reader, _ int) { m.From, m.Inputs = r.Frame(), r.Uint64() }

// LaneRestart tells a new authority the frame from which a client sends its lane again.
type LaneRestart struct{ From int64 }

// Kind implements Message.
func (*LaneRestart) Kind() Kind { return kindLaneRestart }

// Append implements Message.
func (m *LaneRestart) Append(dst []byte) []byte { return field.AppendCount(dst, m.From) }

func (m *LaneRestart) read(r *field.Reader, _ int) { m.From = r.Frame() }
