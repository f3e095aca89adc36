package ledger

import (
	"crypto/ed25519"
	"encoding/binary"
	"math"
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/match"
)

// Never is the LeftAt of a member that has not left.
const Never = math.MaxInt64

// Claim is what a session says of itself when it asks for seats.
type Claim struct {
	Seats   []int    // ascending
	Choices []string // one for each seat
	Key     []byte   // the public half of its token, or empty
}

// Append encodes the claim.
func (c Claim) Append(dst []byte) []byte {
	dst = field.AppendCount(field.AppendBytes(dst, c.Key), len(c.Seats))
	for i, seat := range c.Seats {
		dst = field.AppendBytes(field.AppendCount(dst, seat), c.Choices[i])
	}
	return dst
}

// ReadClaim reads a claim in a match of that many players.
func ReadClaim(r *field.Reader, players int) Claim {
	c := Claim{Key: []byte(r.Text(ed25519.PublicKeySize))}
	if len(c.Key) != 0 && len(c.Key) != ed25519.PublicKeySize {
		r.Fail()
	}
	for i := range r.Int(players) {
		c.Seats, c.Choices = append(c.Seats, r.Int(players-1)), append(c.Choices, r.Text(match.MaxChoice))
		if i > 0 && c.Seats[i] <= c.Seats[i-1] {
			r.Fail()
		}
	}
	return c
}

// Identity tells one session from all others: a peer that is started again draws a new nonce.
type Identity struct {
	Peer  match.Peer
	Nonce uint64
}

// Member is one session that holds seats for a run of frames. A peer that comes back is a new member.
type Member struct {
	ID int // counts up in the order of admission
	Identity
	Claim

	Admitted int64 // the row that let it in; -1 for those who started the match
	From     int64 // its players' first frame
	LeftAt   int64 // the first frame that they are absent from again
	// Reason is why they are.
	Reason match.Reason
	// LeftTime is when that frame was confirmed, by this session's own clock.
	LeftTime time.Duration

	// Newcomers are those of a founder's seats that were vacant in the save that the match began with.
	// They arrive on its first frame. Only those who make that row know them.
	Newcomers []int

	openings []opening
}

// Present reports whether the member's players take part in a frame.
func (m *Member) Present(frame int64) bool { return m.From <= frame && frame < m.LeftAt }

// arrives reports whether one of the member's players was absent before its first frame.
func (m *Member) arrives(seat int) bool { return m.Late() || slices.Contains(m.Newcomers, seat) }

// Late reports whether the member joined a running match.
func (m *Member) Late() bool { return m.Admitted >= 0 }

func (m *Member) appendIdentity(dst []byte) []byte {
	dst = binary.LittleEndian.AppendUint32(dst, uint32(m.Peer))
	return m.Append(binary.LittleEndian.AppendUint64(dst, m.Nonce))
}

func readIdentity(r *field.Reader, players int) *Member {
	m := &Member{Identity: Identity{Peer: match.Peer(r.Uint32()), Nonce: r.Uint64()}, Claim: ReadClaim(r, players), LeftAt: Never}
	if len(m.Seats) == 0 {
		r.Fail()
	}
	return m
}

// ReadReason reads why a member left.
func ReadReason(r *field.Reader) match.Reason { return match.Reason(r.Int(int(match.ReasonDropped))) }

// AppendLastReason appends a reason that ends its message, or nothing if it is 0.
func AppendLastReason(dst []byte, reason match.Reason) []byte {
	if reason == 0 {
		return dst
	}
	return field.AppendCount(dst, int(reason))
}

// ReadLastReason reads what AppendLastReason wrote.
func ReadLastReason(r *field.Reader) match.Reason {
	if r.Len() == 0 {
		return 0
	}
	return ReadReason(r)
}
