package record

import (
	"time"

	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/match"
)

const (
	maxStall = 24 * time.Hour
	maxCause = 255
)

// Stalls adds some stalls of the peer that records.
func (w *Writer) Stalls(stalls []match.Stall) {
	if len(stalls) == 0 {
		return
	}
	w.begin(stallsBlock)
	for _, s := range stalls {
		w.buf = field.AppendCount(field.AppendCount(w.buf, s.Frame), min(s.Duration, maxStall).Milliseconds())
		w.buf = field.AppendCount(appendPeer(w.buf, s.Peer), int(s.Cause))
	}
	w.finish()
}

func (s *survey) stalls(r *field.Reader) {
	for r.OK() && r.Len() > 0 {
		stall := match.Stall{
			Frame: r.Frame(), Duration: time.Duration(r.Count(maxStall.Milliseconds())) * time.Millisecond,
			Peer: readPeer(r), Cause: match.Cause(r.Int(maxCause)),
		}
		if r.OK() && len(s.Stalls) < MaxEvents {
			s.Stalls = append(s.Stalls, stall)
		}
	}
}
