package wire

import (
	"crypto/ed25519"
	"encoding/binary"
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/match"
)

// MaxTries is the most undone entries that a FeedRequest tells of.
const MaxTries = 6

// FeedRequest asks the receiver to be the sender's source.
type FeedRequest struct {
	Resumes bool   // the sender has a state already, and the rows before Next
	Next    int64  // if it resumes
	Inputs  uint64 // if it resumes: Mark.Inputs at Next
	Proof   []byte // that it has the token of the seats that it claims
	Tries   int    // how often its entry into the mesh has been undone
}

// Kind implements Message.
func (*FeedRequest) Kind() Kind { return kindFeedRequest }

// Append implements Message.
func (m *FeedRequest) Append(dst []byte) []byte {
	dst = field.AppendBool(dst, m.Resumes)
	dst = field.AppendCount(dst, m.Next)
	dst = binary.LittleEndian.AppendUint64(dst, m.Inputs)
	dst = field.AppendBytes(dst, m.Proof)
	return field.AppendCount(dst, m.Tries)
}

func (m *FeedRequest) read(r *field.Reader, _ int) {
	m.Resumes, m.Next, m.Inputs = r.Bool(), r.Frame(), r.Uint64()
	m.Proof = slices.Clone(r.Bytes(ed25519.SignatureSize))
	m.Tries = r.Int(MaxTries)
}

// Welcome grants a FeedRequest, and tells the guest where its rows begin.
type Welcome struct {
	Resumes bool // the guest goes on where it asked to, and no other field is sent

	Frame     int64
	Entry     ledger.Entry
	WithState bool // the state follows on the bulk stream; if not, it is the one that Init leaves
	Seed      uint64
	Choices   []string
	Roster    *ledger.Roster // sent as it was before the row of Frame
	Now       time.Duration  // what the roster's times are sent relative to; 0 at the receiver

	// Where a save is involved, the match's settings need not be the guest's Config.Settings. They come
	// on the bulk stream, in front of the state.
	WithSettings bool
	SettingsSize int
}

// Kind implements Message.
func (*Welcome) Kind() Kind { return kindWelcome }

// Append implements Message.
func (m *Welcome) Append(dst []byte) []byte {
	if m.Resumes {
		return dst
	}
	dst = field.AppendCount(dst, m.Frame)
	dst = append(m.Entry.Append(dst), m.Entry.Hash[:]...)
	dst = field.AppendBool(dst, m.Entry.Last)
	dst = field.AppendBool(dst, m.WithState)
	dst = field.AppendCount(field.AppendBool(dst, m.WithSettings), m.SettingsSize)
	dst = binary.LittleEndian.AppendUint64(dst, m.Seed)
	for _, choice := range m.Choices {
		dst = field.AppendBytes(dst, choice)
	}
	return m.Roster.Append(dst, m.Frame, m.Now)
}

func (m *Welcome) read(r *field.Reader, players int) {
	if r.Len() == 0 {
		m.Resumes = true
		return
	}
	m.Frame = r.Frame()
	m.Entry = ledger.Entry{Mark: ledger.ReadMark(r), Hashed: true}
	copy(m.Entry.Hash[:], r.Take(len(m.Entry.Hash)))
	m.Entry.Last, m.WithState = r.Bool(), r.Bool()
	m.WithSettings, m.SettingsSize, m.Seed = r.Bool(), r.Int(match.MaxSettings), r.Uint64()
	for range players {
		m.Choices = append(m.Choices, r.Text(match.MaxChoice))
	}
	m.Roster = ledger.ReadRoster(r, players)
	if m.Frame > 0 && !m.WithState {
		r.Fail()
	}
}

// Loaded says that the follower has its state and has caught up.
type Loaded struct{ noPayload }

// Kind implements Message.
func (*Loaded) Kind() Kind { return kindLoaded }

// FeedCheck is the check of the state after the rows sent so far.
type FeedCheck struct{ Check uint32 }

// Kind implements Message.
func (*FeedCheck) Kind() Kind { return kindFeedCheck }

// Append implements Message.
func (m *FeedCheck) Append(dst []byte) []byte { return binary.LittleEndian.AppendUint32(dst, m.Check) }

func (m *FeedCheck) read(r *field.Reader, _ int) { m.Check = r.Uint32() }

// MatchOver says that every remaining player holds the last state.
type MatchOver struct{ noPayload }

// Kind implements Message.
func (*MatchOver) Kind() Kind { return kindMatchOver }

// Overruled tells a client that the authority amended or refused its input or command.
type Overruled match.Overruled

// Kind implements Message.
func (*Overruled) Kind() Kind { return kindOverruled }

// Append implements Message.
func (m *Overruled) Append(dst []byte) []byte {
	dst = field.AppendCount(dst, m.Player)
	dst = field.AppendCount(dst, m.Frame)
	dst = field.AppendBool(dst, m.Command)
	dst = field.AppendBool(dst, m.Amended)
	return field.AppendBytes(dst, field.Clip(m.Reason))
}

func (m *Overruled) read(r *field.Reader, _ int) {
	*m = Overruled{Player: r.Int(match.MaxPlayers - 1), Frame: r.Frame(), Command: r.Bool(), Amended: r.Bool(), Reason: r.Line()}
}
