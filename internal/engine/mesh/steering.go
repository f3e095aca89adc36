package mesh

import (
	"github.com/framelock-go/framelock/internal/engine/pace"
	"github.com/framelock-go/framelock/internal/engine/peers"
)

// steer slows this peer's clock while it is ahead, so that all roll back or wait alike.
func (m *Mesh) steer() {
	p := m.Pace
	var sum, most float64
	for _, other := range m.members {
		if other.state != linked && other.state != playing {
			continue
		}
		m.sampleLead(other.remote)
		if other.Begun() && !other.countdown.Quiet() {
			lead := other.remote.Lead.Frames
			sum, most = sum+lead, max(most, lead)
		}
	}
	// The sum over all pairs is zero, so however lopsided the paths, someone keeps full speed.
	p.Clock.Slow = m.slowdown.Slow(min(sum, most), p.GapFrames())
	if m.Ledger.Own.Lane.Begun() {
		p.Following = false
	}
}

// sampleLead measures how far this peer's clock is ahead of a member's, if that has sent its position.
func (m *Mesh) sampleLead(r *peers.Remote) {
	p := m.Pace
	theirs, ok := r.TakePosition(p.Due)
	if !ok || p.Stalled && !p.Following {
		return
	}
	lead := float64(p.Due-theirs) + p.Clock.Phase() - p.Clock.Frames(r.RoundTrip/2)
	r.Lead.Sample(lead + float64(p.Delay-r.Status.Delay)/2) // what one side's delay buys is shared by both
	// A peer that enters jumps to the others' frame. It may stay a little ahead of a clock that has
	// stopped to wait for its first input.
	if p.Following && (lead < 0 || lead > 2) {
		p.Clock.Shift(-lead)
		r.Lead = pace.Lead{}
	}
}
