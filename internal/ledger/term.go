package ledger

import (
	"encoding/binary"
	"slices"

	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/match"
)

// MaxTerm is the highest number of a term.
const MaxTerm = 1 << 30

// Term is one authority's time in a match. The zero value is that of Config.Authority.
type Term struct {
	Number    int // higher than that of every term before it
	Authority Identity
	from      int64 // its first row
}

// TakeoverItem says, in a row, that it is the first of a term.
func TakeoverItem(term Term) Item { return Item{Kind: Ruling, Body: term.append(nil)} }

// ReadTakeover returns the term that a TakeoverItem begins, or false for any other ruling.
func ReadTakeover(item Item) (Term, bool) {
	r := field.NewReader(item.Body)
	term := readTerm(&r)
	return term, r.Done() && term.Number > 0
}

func (t Term) append(dst []byte) []byte {
	if dst = field.AppendCount(dst, t.Number); t.Number == 0 {
		return dst
	}
	dst = binary.LittleEndian.AppendUint32(dst, uint32(t.Authority.Peer))
	return binary.LittleEndian.AppendUint64(dst, t.Authority.Nonce)
}

func readTerm(r *field.Reader) Term {
	t := Term{Number: r.Int(MaxTerm), from: -1}
	if t.Number > 0 {
		t.Authority = Identity{Peer: match.Peer(r.Uint32()), Nonce: r.Uint64()}
	}
	return t
}

// Term returns the term once the rows before a frame have taken effect.
func (ro *Roster) Term(frame int64) Term {
	for _, term := range slices.Backward(ro.terms) {
		if term.from < frame {
			return term
		}
	}
	return Term{}
}

func (ro *Roster) beginTerm(frame int64, item Item) {
	term, ok := ReadTakeover(item)
	if last := ro.Term(Never); ok && term.Number > last.Number && (last.Number == 0 || last.from < frame) {
		term.from = frame
		ro.terms = append(ro.terms, term)
	}
}
