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

// threeHomes starts a match that gives a silent player up after a timeout, and lets it reconnect. The
// first peer has the role. The last is at the home that it returns.
func threeHomes(n *internet, kind nat, first p2p.Role, timeout time.Duration) (peers []*peer, last *host) {
	job := duel(n.public().serve().url, "away")
	job.Config.Size, job.Timeout, job.Reconnect = 3, timeout, time.Hour
	for _, job.Config.Role = range []p2p.Role{first, p2p.Player, p2p.Player} {
		last = n.home(kind)
		peers = append(peers, last.play(job))
		peers[len(peers)-1].entered()
	}
	return peers, last
}

func out(r trial.Report) bool    { return r.Out }
func seated(r trial.Report) bool { return !r.Out }

var shapes = map[string]p2p.Role{"mesh": p2p.Player, "star": p2p.Hub}

func TestAPlayerThatWasGivenUpIsBackWhenItsNetworkIs(t *testing.T) {
	t.Parallel()
	for name, role := range shapes {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n := newInternet(t, nearby)
			peers, home := threeHomes(n, ordinary, role, 0)
			away := peers[2]
			away.advance(30)
			mend := blackouts["to another WiFi"].cut(n, home)
			away.await("is out", out)
			peers[0].await("goes on without it", func(r trial.Report) bool { return len(r.Left) > 0 })
			mend()
			away.await("is back in its seat", seated)
			away.advance(30)
			end(peers...)
		})
	}
}

// BenchmarkReturn takes a player's network away for 30 s, and gives the median and the worst time from
// its return until that player is in its seat again. All are 100 ms from each other and from the server.
func BenchmarkReturn(b *testing.B) {
	for shape, role := range shapes {
		for name, o := range blackouts {
			b.Run(shape+"/"+name, func(b *testing.B) {
				n := newInternet(b, weather{roundTrip: 100 * time.Millisecond})
				peers, home := threeHomes(n, o.kind, role, 2*time.Second)
				var times []time.Duration
				for b.Loop() {
					peers[2].advance(60)
					mend := o.cut(n, home)
					time.Sleep(30 * time.Second)
					peers[2].await("is out", out)
					mend()
					back := time.Now()
					peers[2].await("is back in its seat", seated)
					times = append(times, time.Since(back))
				}
				milliseconds(b, "ms-to-seat", times)
				b.ReportMetric(float64(slices.Max(times).Milliseconds()), "worst-ms")
				end(peers...)
			})
		}
	}
}
