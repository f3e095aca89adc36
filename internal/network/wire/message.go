package wire

import (
	"encoding/binary"
	"time"

	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/match"
)

// Kind tells what a message is.
type Kind byte

// The kinds of message on the urgent stream.
const (
	KindFrame Kind = iota // costs no byte, so that an empty Frame is a single zero
	kindTerms
	kindReady
	kindLaneStart
	kindSuspects
	kindLeavers
	kindForward
	kindExtend
	kindLastCheck
	kindFeedRequest
	kindWelcome
	kindLoaded
	kindFeedCheck
	kindMatchOver
	kindOverruled
	kindMarks
	kindStateRequest
	kindDiagnosisDone
	kindSaveRequest
	kindLobbyStatus
	kindSeated
	kindHoldup
	kindVote
	kindBid
	kindLogReport
	kindLogRequest
	kindLaneRestart
)

// Message is a pointer to one of this package's messages for the urgent stream.
type Message interface {
	Kind() Kind
	// Append appends the payload.
	Append(dst []byte) []byte
	// read takes the payload, and fails the reader if a field is out of range.
	read(r *field.Reader, players int)
}

// Decoder turns payloads into messages, for a match of some number of players.
type Decoder struct {
	Players int

	// These are used again, so that steady play allocates nothing.
	reader field.Reader
	frame  Frame
	check  FeedCheck
	holdup Holdup
}

// Decode returns a message, or nil if it is malformed. A Frame, a Forward, a FeedCheck and a Holdup are
// valid until the next call, and while the payload is.
func (d *Decoder) Decode(kind Kind, payload []byte) Message {
	if kind == KindFrame {
		d.frame.Row = payload
		return &d.frame
	}
	message := d.empty(kind)
	if message == nil {
		return nil
	}
	d.reader = field.NewReader(payload)
	message.read(&d.reader, d.Players)
	if !d.reader.Done() {
		return nil
	}
	return message
}

func (d *Decoder) empty(kind Kind) Message {
	switch kind {
	case kindTerms:
		return new(Terms)
	case kindReady:
		return new(Ready)
	case kindSaveRequest:
		return new(SaveRequest)
	case kindLobbyStatus:
		return new(LobbyStatus)
	case kindSeated:
		return new(Seated)
	case kindHoldup:
		return &d.holdup
	case kindVote:
		return new(Vote)
	case kindBid:
		return new(Bid)
	case kindLogReport:
		return new(LogReport)
	case kindLogRequest:
		return new(LogRequest)
	case kindLaneRestart:
		return new(LaneRestart)
	case kindLaneStart:
		return new(LaneStart)
	case kindSuspects:
		return new(Suspects)
	case kindLeavers:
		return new(Leavers)
	case kindForward:
		return new(Forward)
	case kindExtend:
		return new(Extend)
	case kindLastCheck:
		return new(LastCheck)
	case kindFeedRequest:
		return new(FeedRequest)
	case kindWelcome:
		return new(Welcome)
	case kindLoaded:
		return new(Loaded)
	case kindFeedCheck:
		return &d.check
	case kindMatchOver:
		return new(MatchOver)
	case kindOverruled:
		return new(Overruled)
	case kindMarks:
		return new(Marks)
	case kindStateRequest:
		return new(StateRequest)
	case kindDiagnosisDone:
		return new(DiagnosisDone)
	}
	return nil
}

// noPayload is embedded in a message that says all by its kind.
type noPayload struct{}

// Append implements Message.
func (*noPayload) Append(dst []byte) []byte { return dst }

func (*noPayload) read(*field.Reader, int) {}

// Frame is the next row of the sender's lane, or of its feed. The row is coded against the one
// before it on the same link, so link.RowCoder writes and reads it.
type Frame struct{ Row []byte }

// Kind implements Message.
func (*Frame) Kind() Kind { return KindFrame }

// Append implements Message.
func (m *Frame) Append(dst []byte) []byte { return append(dst, m.Row...) }

func (m *Frame) read(r *field.Reader, _ int) { m.Row = r.Rest() }

// MaxExtension is the longest wait that an Extend may ask for.
const MaxExtension = 10 * time.Minute

// Extend asks the receiver to wait longer for a peer, which may be the receiver itself.
type Extend struct {
	Peer match.Peer
	Wait time.Duration
}

// Kind implements Message.
func (*Extend) Kind() Kind { return kindExtend }

// Append implements Message.
func (m *Extend) Append(dst []byte) []byte { return appendDuration(appendPeer(dst, m.Peer), m.Wait) }

func (m *Extend) read(r *field.Reader, _ int) {
	m.Peer, m.Wait = readPeer(r), readDuration(r, MaxExtension)
}

func appendPeer(dst []byte, peer match.Peer) []byte {
	return binary.LittleEndian.AppendUint32(dst, uint32(peer))
}

func readPeer(r *field.Reader) match.Peer { return match.Peer(r.Uint32()) }

func appendPeers(dst []byte, peers []match.Peer) []byte {
	dst = field.AppendCount(dst, len(peers))
	for _, peer := range peers {
		dst = appendPeer(dst, peer)
	}
	return dst
}

func readPeers(r *field.Reader) (peers []match.Peer) {
	for range r.Int(match.MaxPlayers) {
		peers = append(peers, readPeer(r))
	}
	return peers
}

func appendDuration(dst []byte, d time.Duration) []byte {
	return field.AppendCount(dst, d.Milliseconds())
}

func readDuration(r *field.Reader, limit time.Duration) time.Duration {
	return time.Duration(r.Count(limit.Milliseconds())) * time.Millisecond
}
