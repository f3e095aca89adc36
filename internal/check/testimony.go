package check

import (
	"slices"

	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/match"
)

// maxMarks is the most frames that a testimony covers. Confirmed never runs this far ahead of agreed.
const maxMarks = 2048

// Testimony is one peer's marks for the frames that it does not know to be agreed.
type Testimony struct {
	Peer  match.Peer // not encoded
	Upset int64      // a frame at which some two chains differ
	From  int64
	Marks []Mark
}

// Testify returns the marks that the ledger holds from one frame through another.
func (l *Ledger) Testify(self match.Peer, upset, from, through int64) *Testimony {
	t := &Testimony{Peer: self, Upset: upset, From: max(from, l.Oldest())}
	for frame := t.From; frame <= min(through, l.Newest()) && len(t.Marks) < maxMarks; frame++ {
		t.Marks = append(t.Marks, l.At(frame).Mark)
	}
	return t
}

// Append encodes the testimony.
func (t *Testimony) Append(dst []byte) []byte {
	dst = field.AppendCount(field.AppendCount(field.AppendCount(dst, t.Upset), t.From), len(t.Marks))
	for _, mark := range t.Marks {
		dst = mark.Append(dst)
	}
	return dst
}

// ReadTestimony reads what Append wrote.
func ReadTestimony(r *field.Reader, peer match.Peer) *Testimony {
	t := &Testimony{Peer: peer, Upset: r.Frame(), From: r.Frame()}
	for range r.Int(min(maxMarks, r.Len()/16)) {
		t.Marks = append(t.Marks, ReadMark(r))
	}
	return t
}

// At returns the mark of a frame that the testimony covers.
func (t *Testimony) At(frame int64) Mark { return t.Marks[frame-t.From] }

// FirstDifference returns the first frame that all the testimonies cover and not all agree on.
func FirstDifference(all []*Testimony) (frame int64, found bool) {
	from, end := all[0].From, all[0].From+int64(len(all[0].Marks))
	for _, t := range all {
		from, end = max(from, t.From), min(end, t.From+int64(len(t.Marks)))
	}
	for frame := from; frame < end; frame++ {
		if len(Like(all, all[0], frame)) < len(all) {
			return frame, true
		}
	}
	return 0, false
}

// Like returns the testimonies whose chain at a frame equals one's, in their order.
func Like(all []*Testimony, one *Testimony, frame int64) []*Testimony {
	return slices.DeleteFunc(slices.Clone(all), func(t *Testimony) bool {
		return t.At(frame).Chain != one.At(frame).Chain
	})
}

// Majority returns a testimony that more than half agree with at a frame, or nil.
func Majority(all []*Testimony, frame int64) *Testimony {
	for _, t := range all {
		if 2*len(Like(all, t, frame)) > len(all) {
			return t
		}
	}
	return nil
}
