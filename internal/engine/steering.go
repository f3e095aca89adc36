package engine

import (
	"github.com/framelock-go/framelock/internal/clock"
	"github.com/framelock-go/framelock/internal/network/wire"
)

// Each role keeps its clock with the others in its own way. An authority steers by nobody.

// steer slows this peer's clock while it is ahead, so that all roll back or wait alike.
func (m *mesh) steer() {
	p := m.play
	var sum, most float64
	for _, f := range m.fellows {
		r := f.remote
		if f.gone || !f.opened {
			continue
		}
		if theirs, ok := r.position(p.due); ok && (!p.stalled || p.loose) {
			// Half the difference of the delays: what one side's delay buys is shared by both.
			lead := float64(p.due-theirs) + m.clock.Phase() - m.clock.Frames(r.RoundTrip/2) + float64(m.timing.delay-r.Status.Delay)/2
			// One who joins jumps to the others' frame, but is not held at a clock that waits for it.
			if r.lead.Sample(lead); p.loose && (lead < 0 || lead > 2) {
				m.clock.Shift(-lead)
				r.lead = clock.Lead{}
			}
		}
		if f.rows.End() > f.From && !f.quiet {
			sum, most = sum+r.lead.Frames, max(most, r.lead.Frames)
		}
	}
	// The sum over all pairs is zero, so however lopsided the paths, someone keeps full speed.
	m.clock.Slow = m.yield.Slow(min(sum, most), m.clock.Frames(m.gap))
	p.loose = p.loose && m.local.lane.rows.End() == m.local.lane.From
}

// steer keeps a client's inputs just in time at the authority, and anyone else just behind its rows.
func (f *follower) steer() {
	p, r := f.play, f.source
	if theirs, ok := r.position(p.log.End()); ok {
		network := f.network(r)
		target := float64(theirs - int64(network.Slack()+checkEvery))
		if f.cfg.star && !f.cfg.watcher {
			target = float64(theirs+int64(network.Slack()+1-f.timing.delay)) + f.clock.Frames(r.RoundTrip)
		}
		lead := float64(p.due) + f.clock.Owed() - target
		if p.held {
			p.held, p.due = false, min(p.due, int64(target))
			f.clock.Shift(target - float64(p.due) - f.clock.Owed())
			lead = 0
		}
		f.lead.Sample(lead)
		r.lead.Sample(float64(p.due-theirs) - f.clock.Frames(r.RoundTrip/2))
	}
	if p.held && p.log.End() > p.due+maxLead || p.held && f.over {
		p.held = false // the source has finished, and its clock with it
	}
	f.clock.Follow(&f.lead, f.clock.Frames(f.gap))
}

// position returns the frame that a peer's clock was at, if it has said since the last call.
func (r *remote) position(near int64) (frame int64, ok bool) {
	ok, r.News.HasPosition = r.News.HasPosition, false
	return wire.Expand(r.News.Position, 16, near), ok
}
