package wire

import (
	"time"

	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/match"
)

// MaxHoldup is the longest time that a Holdup can tell of.
const MaxHoldup = time.Hour

// Holdup says that the sender has just been held up, ahead of the inputs or rows that are late for it.
type Holdup struct {
	Duration time.Duration
	Peer     match.Peer
	Cause    match.Cause
	Hitch    time.Duration // the time between two of its Updates, if that was the holdup; else 0
}

// Kind implements Message.
func (*Holdup) Kind() Kind { return kindHoldup }

// Append implements Message.
func (m *Holdup) Append(dst []byte) []byte {
	dst = appendPeer(appendDuration(dst, m.Duration), m.Peer)
	return appendDuration(field.AppendCount(dst, int(m.Cause)), m.Hitch)
}

func (m *Holdup) read(r *field.Reader, _ int) {
	m.Duration, m.Peer = readDuration(r, MaxHoldup), readPeer(r)
	m.Cause, m.Hitch = match.Cause(r.Int(int(match.CauseSilence))), readDuration(r, MaxHoldup)
	if m.Cause < match.CauseLink {
		r.Fail()
	}
}
