package peers

import (
	"cmp"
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

// AddStats fills in the traffic, and the figures of each peer. A session that has ended keeps
// those of the links that it closed then.
func (s *Set) AddStats(stats *match.Stats) {
	if t := s.table; t != nil {
		stats.PacketsSent, stats.PacketsReceived, stats.Discarded = t.PacketsSent, t.PacketsReceived, t.Discarded
		stats.BytesSent, stats.BytesReceived = t.BytesSent, t.BytesReceived
	}
	for _, r := range s.all {
		inUse := r.state != Stranger && (!r.Closed() || s.out.Err() != nil)
		if !inUse && !r.leftAtFinish {
			continue
		}
		stats.Peers = append(stats.Peers, match.PeerStats{
			Peer: r.Peer, Watcher: r.Watches(),
			RoundTrip: r.RoundTrip, Jitter: r.Jitter, Loss: r.Loss(), Silent: s.pace.Now - r.Heard,
			Lead:  0 - r.Lead.Frames, // not -0, which prints as such
			Delay: r.Status.Delay, LoopTime: r.loopTime(),
			BytesSent: r.BytesSent, BytesReceived: r.BytesReceived,
		})
	}
	slices.SortStableFunc(stats.Peers, func(a, b match.PeerStats) int { return cmp.Compare(a.Peer, b.Peer) })
}
