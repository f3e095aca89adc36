// Package recent keeps a session's last seconds, for the kill-cam and for rewinding: a few whole states,
// and the confirmed rows that lead on from each. Any frame among them is a few steps from a state, which
// takes far less memory than a snapshot of each.
package recent

import (
	"io"
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/record"
	"github.com/framelock-go/framelock/internal/ring"
	"github.com/framelock-go/framelock/snapshot"
)

// States gives the canonical bytes of the confirmed state.
type States interface {
	Bytes(dst []byte, frame int64) []byte
}

// Past is the confirmed frames of at least a given time, and of at most one and a half times that.
type Past struct {
	// Keep is that time. If it is 0, nothing is kept.
	Keep time.Duration

	stretches []*stretch // the oldest first
	spare     *stretch
	chain     uint64 // of the newest state kept. If the ledger's differs, a repair has replaced that state
}

// stretch is a state and the frames that follow it, until the next stretch's.
type stretch struct {
	frame    int64
	tickRate int
	state    []byte
	steps    ring.Queue[step]
	duration time.Duration
}

// step is a row, and what is known of the state that it led to.
type step struct {
	row      ledger.Row
	duration time.Duration
	hash     snapshot.Hash
	hashed   bool
}

func (s *stretch) end() int64 { return s.frame + int64(s.steps.Len()) }

func (p *Past) newest() *stretch { return p.stretches[len(p.stretches)-1] }

// Update takes in the frames that a ledger has confirmed since the last call.
func (p *Past) Update(l *ledger.Ledger, states States) {
	if p.Keep == 0 {
		return
	}
	if !p.continues(l) {
		p.Clear()
		p.beginSpan(l, states)
	}
	newest := p.newest()
	for frame := newest.end(); frame < l.Confirmed(); frame++ {
		next, entry := newest.steps.Push(), l.Entry(frame+1)
		next.row.Set(l.Row(frame))
		next.duration, next.hash, next.hashed = time.Second/time.Duration(l.Roster.TickRate(frame)), entry.Hash, entry.Hashed
		newest.duration += next.duration
	}
	p.chain = l.Entry(l.Confirmed()).Chain
	if p.covering(p.Keep) > 0 {
		p.spare = p.stretches[0]
		p.stretches = slices.Delete(p.stretches, 0, 1)
	}
	if newest.duration >= p.Keep/2 {
		p.beginSpan(l, states)
	}
}

// continues reports whether the ledger goes on from the newest state that is kept.
func (p *Past) continues(l *ledger.Ledger) bool {
	if len(p.stretches) == 0 {
		return false
	}
	frame := p.newest().end()
	return l.Oldest() <= frame && frame <= l.Confirmed() && l.Entry(frame).Chain == p.chain
}

func (p *Past) beginSpan(l *ledger.Ledger, states States) {
	s := p.spare
	if s == nil {
		s = new(stretch)
	}
	s.frame, s.tickRate, s.duration = l.Confirmed(), l.Roster.TickRate(l.Confirmed()), 0
	s.state = states.Bytes(s.state[:0], s.frame)
	s.steps.Truncate(0)
	p.stretches, p.spare = append(p.stretches, s), nil
}

// covering returns the index of the newest stretch from which at least so much time has passed, or 0.
func (p *Past) covering(last time.Duration) int {
	for i, s := range slices.Backward(p.stretches) {
		last -= s.duration
		if last <= 0 {
			return i
		}
	}
	return 0
}

// Clear forgets all.
func (p *Past) Clear() { p.stretches = nil }

// Oldest returns the first frame that is kept. Update must have kept one.
func (p *Past) Oldest() int64 { return p.stretches[0].frame }

// Write writes a replay of at least the last time, or of all that is kept. It returns once the caller
// has only to end it.
func (p *Past) Write(out io.Writer, header record.Header, last time.Duration) *record.Writer {
	stretches := p.stretches[p.covering(last):]
	header.TickRate, header.Loaded = stretches[0].tickRate, header.Loaded || stretches[0].frame > 0
	w := record.NewWriter(out, header)
	w.Hurried = true
	w.KeyFrame(stretches[0].frame, stretches[0].state)
	for _, s := range stretches {
		for i := range s.steps.Len() {
			next := s.steps.At(i)
			w.Frame(&next.row, next.hash, next.hashed)
		}
	}
	return w
}

// Way is how to come to a frame again.
type Way struct {
	Frame int64 // of State
	State []byte
	Rows  []*ledger.Row
}

// StateBefore returns the state that the way to a kept frame starts from.
func (p *Past) StateBefore(frame int64) []byte {
	i := len(p.stretches) - 1
	for p.stretches[i].frame > frame {
		i--
	}
	return p.stretches[i].state
}

// CutAt forgets what comes after a frame that is kept, and returns the way to that frame. It is valid
// until Update, before which Adopt must be called.
func (p *Past) CutAt(frame int64) Way {
	for p.newest().frame > frame {
		p.stretches = slices.Delete(p.stretches, len(p.stretches)-1, len(p.stretches))
	}
	s := p.newest()
	s.steps.Truncate(int(frame - s.frame))
	s.duration = 0
	way := Way{Frame: s.frame, State: s.state}
	for i := range s.steps.Len() {
		way.Rows = append(way.Rows, &s.steps.At(i).row)
		s.duration += s.steps.At(i).duration
	}
	return way
}

// Adopt takes a new ledger, which begins at the newest state that is kept, for the old one's sequel.
func (p *Past) Adopt(l *ledger.Ledger) { p.chain = l.Entry(l.Confirmed()).Chain }
