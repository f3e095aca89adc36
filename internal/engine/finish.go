package engine

import (
	"encoding/binary"
	"time"

	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

// A session announces the finish only when closing at once could no longer harm anyone.

// conclude finishes once every member holds the last state. It first stays until they know that this
// peer does too, so that closing at once cannot look like a forfeit.
func (m *mesh) conclude() {
	p, told := m.play, true
	for _, f := range m.fellows {
		r := f.remote
		if f.gone || !f.opening || r.Closed() {
			continue
		}
		if f.lastSent == 0 || f.round != r.hashes.Round {
			last := append(field.AppendCount(nil, p.confirmed()), r.hashes.Round)
			r.Urgent.Write(msgLast, binary.LittleEndian.AppendUint32(last, p.ledger.At(p.confirmed()).Short()))
			f.lastSent, f.round = r.Urgent.Written(), r.hashes.Round
		}
		told = told && r.Urgent.Delivered(f.lastSent)
	}
	if p.agreed < p.confirmed() {
		m.lastAt = m.now
	} else {
		m.finishAfter(told, &m.lastAt)
	}
}

// finishAfter finishes a match that every player holds the end of, once they have been told what
// they need and the guests have their last rows, or when that has taken too long since *since.
func (c *core) finishAfter(told bool, since *time.Duration) {
	if *since == 0 {
		*since = c.now
	}
	for _, r := range c.remotes {
		g := r.guest
		if g == nil || !g.welcomed || r.Closed() {
			continue
		}
		c.feed(r, true)
		served := g.overAt > 0 && r.Urgent.Delivered(g.overAt) && r.sending == nil && r.Bulk.Backlog() == 0
		told = told && (served || r.Closed() || c.now-r.Heard > linger)
	}
	if told || c.now-*since > 2*linger {
		c.finish()
	}
}

// finish announces the end of the match. The session goes on answering its peers until Close.
func (c *core) finish() {
	p := c.play
	c.finished, p.agreed = true, p.confirmed()
	for _, r := range c.remotes {
		if g := r.guest; !r.held && (g == nil || !g.welcomed || g.overAt == 0 && !r.terms.watcher) {
			r.Close(wire.Goodbye{Reason: wire.Left, Text: "its match has finished"})
		}
	}
	c.endRecording()
	c.emit(match.Finished{Frame: p.confirmed(), Hash: p.ledger.At(p.confirmed()).Hash})
}
