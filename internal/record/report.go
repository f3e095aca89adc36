package record

import (
	"bytes"

	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/snapshot"
)

// Report is the evidence of one desync. Its file is a short replay that leads up to the desync,
// with both sides' states.
type Report struct {
	Header
	Desync

	Before   []byte // the writer's state at FirstRow; nil if it is not held, and then there are no Rows
	FirstRow int64
	Rows     []ledger.Row // those that lead from Before to Frame
}

// Desync is what a report has and a replay lacks.
type Desync struct {
	Frame, LastAgreed int64 // as in match.Desync
	InputsDiffer      bool
	Odd               []match.Peer
	Sides             [2]Side // the writer's first
	Known             int     // how many of them a file that was read has; fewer than both only if it is cut
}

// Side is one peer's part in a desync.
type Side struct {
	Peer     match.Peer
	Platform string
	State    []byte // at the report's frame; nil if it never came
}

// Append appends the report's file. A state that is over the limit is left out.
func (r Report) Append(dst []byte) []byte {
	out := bytes.NewBuffer(dst)
	r.Loaded = r.Loaded || r.FirstRow > 0
	w := newWriter(out, ReportFile, &r.Header)
	w.Hurried = true
	w.begin(desyncBlock)
	w.buf = field.AppendBool(field.AppendCount(field.AppendCount(w.buf, r.Frame), r.LastAgreed+1), r.InputsDiffer)
	w.buf = appendPeers(w.buf, r.Odd)
	var ours snapshot.Hash
	for i, side := range r.Sides {
		if i == 0 && side.State != nil {
			ours = r.State.Hash(side.State)
		}
		w.begin(sideBlock)
		w.buf = field.AppendBytes(appendPeer(w.buf, side.Peer), side.Platform)
		w.appendOptionalState(w.storable(side.State))
	}
	if w.storable(r.Before) != nil {
		w.KeyFrame(r.FirstRow, r.Before)
		for i := range r.Rows {
			w.Frame(&r.Rows[i], snapshot.Hash{}, false)
		}
	}
	w.frame = r.Frame
	w.End(false, ours)
	return out.Bytes()
}

func (w *Writer) storable(state []byte) []byte {
	if len(state) > w.stateLimit {
		return nil
	}
	return state
}
