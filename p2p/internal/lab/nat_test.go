//go:build slow && linux

package lab

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/framelock-go/framelock/p2p/internal/nettest"
	"github.com/framelock-go/framelock/p2p/internal/trial"
)

var nearby = weather{roundTrip: 20 * time.Millisecond}

func TestPeersBehindNATsConnect(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		a, b    nat
		relayed bool
	}{
		"ordinary NATs, directly":             {ordinary, ordinary, false},
		"symmetric NATs, through the relay":   {symmetric, symmetric, true},
		"one of each, through the relay":      {ordinary, symmetric, true},
		"UDP blocked, through the relay":      {noUDP, noUDP, true},
		"UDP blocked for one, through it too": {ordinary, noUDP, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n := newInternet(t, nearby)
			job := duel(n.public().serve().url, "nat")
			if !c.relayed {
				job = withoutRelay(job)
			}
			a, b := n.home(c.a).play(job), n.home(c.b).play(job)
			a.advance(60)
			for _, report := range agree(a, b) {
				assert.Equal(t, c.relayed, report.Relayed)
			}
		})
	}
}

// whyNoLink returns the error of a peer at here, which gives up on one at there.
func whyNoLink(here, there *host, job trial.Job) string {
	there.play(job).entered()
	job.Config.ConnectTimeout = 8 * time.Second // two attempts, the second of which asks the relay at once
	return here.play(job).failure()
}

func TestAFailedJoinSaysThatARelayIsMissing(t *testing.T) {
	t.Parallel()
	n := newInternet(t, nearby)
	job := duel(n.public().serve("-no-relay").url, "nat")
	assert.Contains(t, whyNoLink(n.home(symmetric), n.home(symmetric), job), "there is no direct path, and no relay is configured")
}

func TestAHandshakeThatSticksIsTriedAgain(t *testing.T) {
	t.Parallel()
	n := newInternet(t, weather{roundTrip: nearby.roundTrip, loss: 1})
	job := duel(n.public().serve("-no-relay").url, "stuck")
	a, b := n.public().play(job), n.public().play(job)
	nettest.Until(t, "a second offer is made", func() bool { return a.said("attempt=2") || b.said("attempt=2") })
	n.setLoss(0.2)
	a.advance(30)
	agree(a, b)
}

func TestAPeerWhoseAddressChangesPlaysOn(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		kind       nat
		mover      int // the one with the higher number makes the offers
		privateToo bool
	}{
		"its router's":                  {ordinary, 0, false},
		"its own too, as on a new WiFi": {ordinary, 1, true},
		"behind the relay":              {symmetric, 1, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n := newInternet(t, nearby)
			job, homes := duel(n.public().serve().url, "moving"), []*host{n.home(c.kind), n.home(c.kind)}
			if c.kind == ordinary {
				job = withoutRelay(job)
			}
			a := homes[0].play(job)
			a.entered()
			b := homes[1].play(job)
			a.advance(30)
			n.renumber(homes[c.mover].router)
			if c.privateToo {
				homes[c.mover].lease()
			}
			a.advance(90)
			for _, report := range agree(a, b) {
				assert.Greater(t, report.Pause, time.Second, "the change never cut the link")
				assert.Equal(t, c.kind == symmetric, report.Relayed)
			}
		})
	}
}

// If the relay were asked about each private address, pion's checks would stand still for seconds.
func TestPeersWithManyPrivateAddressesConnect(t *testing.T) {
	t.Parallel()
	for name, kind := range map[string]nat{"directly": ordinary, "through the relay": symmetric} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n := newInternet(t, weather{roundTrip: 100 * time.Millisecond})
			job := duel(n.public().serve().url, "containers")
			if kind == ordinary {
				job = withoutRelay(job)
			}
			var peers []*peer
			for i := range 2 {
				h := n.home(kind)
				h.sh("for n in 0 1 2 3 4 5 6 7 8 9; do ip addr add 172.2$n.%d.1/24 dev lan; done", i)
				peers = append(peers, h.play(job))
			}
			peers[0].advance(30)
			for _, report := range agree(peers...) {
				assert.Equal(t, kind == symmetric, report.Relayed)
			}
		})
	}
}
