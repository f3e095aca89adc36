package peers

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/engine/pace"
	"github.com/framelock-go/framelock/match"
)

// Network describes one link for the policy.
func (s *Set) Network(r *Remote) pace.Network {
	clock := &s.pace.Clock
	return pace.Network{
		Period: clock.Period(), RoundTrip: r.RoundTrip, Jitter: r.Jitter, Loss: r.Loss(), Authority: !s.ledger.Mesh(),
		LoopTime: max(clock.LoopTime(), r.loopTime(), r.PacketGap()),
	}
}

// WorstNetwork describes the worst of the links that this peer's inputs cross. It takes their ack times.
func (s *Set) WorstNetwork() pace.Network {
	worst := pace.Network{Period: s.pace.Clock.Period(), Alone: true}
	var quickest, spike time.Duration
	for _, r := range s.all {
		if !r.Needed() || r.Follows() || r.Closed() {
			continue
		}
		itsQuickest, itsSpike := r.TakeAckTimes()
		quickest, spike = max(quickest, itsQuickest), max(spike, itsSpike)
		if network := s.Network(r); worst.Alone || network.FramesToHide() > worst.FramesToHide() {
			worst = network
		}
	}
	worst.Quickest, worst.Spike = quickest, spike
	return worst
}

func (r *Remote) loopTime() time.Duration { return time.Duration(r.Status.LoopMS) * time.Millisecond }

// standing returns the frames that a peer's newest state is behind this one's, and its lead. A peer is
// taken to step on between two statuses for as long as it is heard.
func (s *Set) standing(r *Remote, frame int64) (behind int64, lead float64) {
	lead = 0 - r.Lead.Frames // not -0, which prints as such
	if r.Status.Frame == 0 || frame < 0 {
		return 0, lead
	}
	clock := &s.pace.Clock
	ahead := float64(r.Status.Frame-frame) + clock.Frames(r.Heard-r.StatusAt+r.RoundTrip/2)
	// A clock that follows another runs on when the steps cannot keep up, and then says nothing.
	if math.Abs(ahead-lead) > float64(2*clock.MaxSteps()) {
		lead = ahead
	}
	return max(0, int64(-ahead)), lead
}

// AddStats fills in the traffic, and the figures of each peer, for a game that is at a frame. A session
// that has ended keeps those of the links that it closed then.
func (s *Set) AddStats(stats *match.Stats, frame int64) {
	if t := s.table; t != nil {
		stats.PacketsSent, stats.PacketsReceived, stats.Discarded = t.PacketsSent, t.PacketsReceived, t.Discarded
		stats.BytesSent, stats.BytesReceived = t.BytesSent, t.BytesReceived
	}
	for _, r := range s.all {
		inUse := r.state != Stranger && (!r.Closed() || s.out.Err() != nil)
		if !inUse && !r.leftAtFinish {
			continue
		}
		behind, lead := s.standing(r, frame)
		stats.Peers = append(stats.Peers, match.PeerStats{
			Peer: r.Peer, Watcher: r.Watches(),
			RoundTrip: r.RoundTrip, Jitter: r.Jitter, Loss: r.Loss(), Silent: s.pace.Now - r.Heard,
			Lead: lead, Behind: behind, Delay: r.Status.Delay, LoopTime: r.loopTime(),
			BytesSent: r.BytesSent, BytesReceived: r.BytesReceived,
		})
	}
	slices.SortStableFunc(stats.Peers, func(a, b match.PeerStats) int { return cmp.Compare(a.Peer, b.Peer) })
}
