package wire

import "github.com/framelock-go/framelock/internal/ledger/field"

// The kinds of message on the bulk stream.
const (
	KindBody    Kind = iota + 1 // the body of an item that is too long for its row
	KindDiscard                 // a Discard
	KindOffer                   // an Offer
	KindPiece                   // the next piece of the state that was offered, compressed
)

// Discard says that a body which was sent ahead will get no row.
type Discard struct {
	Body int64 // its number on this link
}

// Append appends the payload.
func (m Discard) Append(dst []byte) []byte { return field.AppendCount(dst, m.Body) }

// ParseDiscard reads what Append wrote.
func ParseDiscard(payload []byte) (Discard, bool) {
	r := field.NewReader(payload)
	m := Discard{Body: r.Frame()}
	return m, r.Done()
}

// Offer announces a state, whose pieces follow.
type Offer struct {
	Frame    int64
	Missing  bool // the sender no longer holds it
	Last     bool // the match finished here
	Platform string
	Size     int64
}

// Append appends the payload.
func (m Offer) Append(dst []byte) []byte {
	dst = field.AppendCount(dst, m.Frame)
	dst = field.AppendBool(dst, m.Missing)
	dst = field.AppendBool(dst, m.Last)
	dst = field.AppendBytes(dst, field.Clip(m.Platform))
	return field.AppendCount(dst, m.Size)
}

// ParseOffer reads what Append wrote.
func ParseOffer(payload []byte) (Offer, bool) {
	r := field.NewReader(payload)
	m := Offer{Frame: r.Frame(), Missing: r.Bool(), Last: r.Bool(), Platform: r.Line(), Size: r.Frame()}
	return m, r.Done()
}
