package wire

import (
	"encoding/binary"
	"time"

	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/match"
)

const (
	// TermCount is the number of values that must be equal at every peer.
	TermCount = 13
	// MaxTerm is the length of the longest.
	MaxTerm = 80
	// MaxStartIn is the longest wait that a Ready may ask for.
	MaxStartIn = 2 * time.Second
)

// Terms is the set-up, which a session sends first on every link, and again once it has started.
type Terms struct {
	Origin     uint64 // the nonce that the session began with
	Seat       uint64 // the nonce of its member, if it has drawn another since; else 0
	Running    bool   // the sender has a match under way
	Resumed    bool   // which began with a save
	Watcher    bool
	Return     Return
	StrandedAt int64             // its confirmed frame, if it is stranded
	Values     [TermCount]string // as a person reads them, so that an error can show both
	StartState string
	Save       string // the name of the save that it has brought; empty if none
	Players    []match.Peer
	Claim      ledger.Claim
}

// Return says whether a session is reconnecting. One that is never starts a match.
type Return int

// The values of Return.
const (
	NotReturning Return = iota
	Returning
	Stranded // it is returning to a mesh, and could go on with its own state if nobody else has
)

// Kind implements Message.
func (*Terms) Kind() Kind { return kindTerms }

// Append implements Message.
func (m *Terms) Append(dst []byte) []byte {
	dst = binary.LittleEndian.AppendUint64(dst, m.Origin)
	dst = binary.LittleEndian.AppendUint64(dst, m.Seat)
	dst = field.AppendBool(dst, m.Running)
	dst = field.AppendBool(dst, m.Resumed)
	dst = field.AppendBool(dst, m.Watcher)
	dst = field.AppendCount(dst, int(m.Return))
	dst = field.AppendCount(dst, m.StrandedAt)
	for _, value := range m.Values {
		dst = field.AppendBytes(dst, value)
	}
	dst = field.AppendBytes(dst, m.StartState)
	dst = field.AppendBytes(dst, m.Save)
	dst = appendPeers(dst, m.Players)
	return m.Claim.Append(dst)
}

func (m *Terms) read(r *field.Reader, _ int) {
	m.Origin, m.Seat = r.Uint64(), r.Uint64()
	m.Running, m.Resumed, m.Watcher = r.Bool(), r.Bool(), r.Bool()
	m.Return, m.StrandedAt = Return(r.Int(int(Stranded))), r.Frame()
	for i := range m.Values {
		m.Values[i] = r.Text(MaxTerm)
	}
	m.StartState, m.Save = r.Text(MaxTerm), r.Text(MaxTerm)
	m.Players = readPeers(r)
	m.Claim = ledger.ReadClaim(r, len(m.Players))
}

// LobbyStatus tells the other founders of a mesh why the sender is not ready, and whom to do without.
type LobbyStatus struct {
	Missing []match.Peer // the founders that it has no link to
	Dropped []match.Peer
}

// Kind implements Message.
func (*LobbyStatus) Kind() Kind { return kindLobbyStatus }

// Append implements Message.
func (m *LobbyStatus) Append(dst []byte) []byte {
	return appendPeers(appendPeers(dst, m.Missing), m.Dropped)
}

func (m *LobbyStatus) read(r *field.Reader, _ int) { m.Missing, m.Dropped = readPeers(r), readPeers(r) }

// Ready says that a founder of a mesh is linked to all the others.
type Ready struct {
	Lineup  uint64        // a digest of the sessions that it is about to play with
	StartIn time.Duration // when the last of them will have heard this
}

// Kind implements Message.
func (*Ready) Kind() Kind { return kindReady }

// Append implements Message.
func (m *Ready) Append(dst []byte) []byte {
	return appendDuration(binary.LittleEndian.AppendUint64(dst, m.Lineup), m.StartIn)
}

func (m *Ready) read(r *field.Reader, _ int) {
	m.Lineup, m.StartIn = r.Uint64(), readDuration(r, MaxStartIn)
}

// SaveRequest asks a founder for the save that its terms name, or tells the founders how much of one has
// come, so that they go on waiting.
type SaveRequest struct {
	Received int // 0 asks for it
}

// Kind implements Message.
func (*SaveRequest) Kind() Kind { return kindSaveRequest }

// Append implements Message.
func (m *SaveRequest) Append(dst []byte) []byte { return field.AppendCount(dst, m.Received) }

func (m *SaveRequest) read(r *field.Reader, _ int) {
	m.Received = r.Int(2 * (match.MaxState + match.MaxSettings))
}
