//go:build slow && linux

package lab

import (
	"slices"
	"testing"
	"time"

	"github.com/framelock-go/framelock/p2p"
	"github.com/framelock-go/framelock/p2p/internal/trial"
)

// blackout is one way for a home to lose its network and get it back.
type blackout struct {
	kind       nat
	linkDown   bool // the host knows, as when its WiFi is off; otherwise its packets just vanish
	newAddress bool
}

var blackouts = map[string]blackout{
	"silent":                    {kind: ordinary},
	"silent, to a new address":  {kind: ordinary, newAddress: true},
	"WiFi off":                  {kind: ordinary, linkDown: true},
	"to another WiFi":           {kind: ordinary, linkDown: true, newAddress: true},
	"relayed":                   {kind: symmetric},
	"relayed, to a new address": {kind: symmetric, newAddress: true},
}

// cut takes a home's network away, and returns what brings it back.
func (o blackout) cut(n *internet, h *host) (mend func()) {
	if o.linkDown {
		h.sh("ip addr flush dev lan")
	}
	h.router.sh("nft 'table ip cut { chain in { type filter hook prerouting priority raw; drop; }; }'")
	return func() {
		if o.newAddress {
			n.renumber(h.router)
		}
		if o.linkDown {
			if !o.newAddress {
				h.addr = h.addr.Prev()
			}
			h.lease()
		}
		h.router.sh("nft delete table ip cut")
	}
}

// shape is how three players are joined, and which of them loses its network.
type shape struct {
	first      p2p.Role
	successors bool
	away       int
}

var shapes = map[string]shape{
	"mesh":          {first: p2p.Player, away: 2},
	"star":          {first: p2p.Hub, away: 2},
	"successor":     {first: p2p.Hub, successors: true, away: 1},
	"replaced host": {first: p2p.Hub, successors: true, away: 0},
}

// start begins a match that gives a silent player up after a timeout, and lets it reconnect. It
// returns the home of the one who will be away.
func (s shape) start(n *internet, kind nat, timeout time.Duration) (peers []*peer, away *host) {
	job := duel(n.public().serve().url, "away")
	job.Config.Size, job.Timeout, job.Reconnect = 3, timeout, time.Hour
	job.Config.Standby, job.Ready = s.successors, s.successors
	for i, role := range []p2p.Role{s.first, p2p.Player, p2p.Player} {
		job.Config.Role = role
		home := n.home(kind)
		peers = append(peers, home.play(job))
		peers[i].entered()
		if i == s.away {
			away = home
		}
	}
	return peers, away
}

func seated(r trial.Report) bool { return r.Seated > 0 }

func TestAPlayerThatWasGivenUpIsBackWhenItsNetworkIs(t *testing.T) {
	t.Parallel()
	for name, s := range shapes {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n := newInternet(t, nearby)
			peers, home := s.start(n, ordinary, 0)
			away, stays := peers[s.away], peers[(s.away+1)%3]
			away.advance(120)
			mend := blackouts["to another WiFi"].cut(n, home)
			stays.await("goes on without it", func(r trial.Report) bool { return slices.Contains(r.Left, s.away) })
			mend()
			away.await("is back in its seat", seated)
			away.advance(30)
			end(peers...)
		})
	}
}

// BenchmarkReturn takes a player's network away for 30 s, and gives the time from its return until that
// player is in its seat again. All are 100 ms from each other and from the server.
func BenchmarkReturn(b *testing.B) {
	for shapeName, s := range shapes {
		for name, o := range blackouts {
			b.Run(shapeName+"/"+name, func(b *testing.B) {
				var times []time.Duration
				for b.Loop() {
					n := newInternet(b, weather{roundTrip: 100 * time.Millisecond})
					peers, home := s.start(n, o.kind, 2*time.Second)
					peers[s.away].advance(120)
					mend := o.cut(n, home)
					time.Sleep(30 * time.Second)
					mend()
					back := time.Now()
					peers[s.away].await("is back in its seat", seated)
					times = append(times, time.Since(back))
					end(peers...)
				}
				milliseconds(b, "ms-to-seat", times)
			})
		}
	}
}
