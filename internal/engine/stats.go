package engine

import (
	"cmp"
	"slices"
	"time"

	"github.com/framelock-go/framelock/match"
)

func (c *core) stats() match.Stats {
	s := c.timing.counts
	s.Agreed, s.TickRate, s.Delay, s.Window = -1, c.clock.Rate(), c.timing.delay, c.timing.window
	if c.started {
		s.Agreed = c.play.agreed
	}
	if c.err == nil && !c.finished {
		s.WaitingFor = c.role.waitingFor()
	}
	if t := c.table; t != nil {
		s.PacketsSent, s.PacketsReceived, s.Discarded = t.PacketsSent, t.PacketsReceived, t.Discarded
		s.BytesSent, s.BytesReceived = t.BytesSent, t.BytesReceived
	}
	for _, r := range c.remotes {
		if (r.held || r.guest != nil) && (!r.Closed() || c.err != nil) || r.stayed {
			s.Peers = append(s.Peers, match.PeerStats{
				Peer: r.Peer, Watcher: r.terms != nil && r.terms.watcher,
				RoundTrip: r.RoundTrip, Jitter: r.Jitter, Loss: r.Loss(), Silent: c.now - r.Heard,
				Lead: 0 - r.lead.Frames, Delay: r.Status.Delay, LoopTime: time.Duration(r.Status.LoopMS) * time.Millisecond,
				BytesSent: r.BytesSent, BytesReceived: r.BytesReceived,
			})
		}
	}
	slices.SortStableFunc(s.Peers, func(a, b match.PeerStats) int { return cmp.Compare(a.Peer, b.Peer) })
	return s
}
