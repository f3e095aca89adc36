package engine_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/simnet"
)

const (
	ms     = time.Millisecond
	second = time.Second
)

type forger interface {
	Forge(bulk bool, kind byte, payload []byte)
	ForgeSide(kind wire.Kind, payload []byte)
	Impersonate(player int)
	Withhold()
	HideHashes()
	Trace(func(from match.Peer, message wire.Message))
}

func inBothModes(t *testing.T, test func(t *testing.T, mode rig.Mode)) {
	t.Parallel()
	for _, mode := range rig.Modes {
		t.Run(string(mode), func(t *testing.T) { test(t, mode) })
	}
}

func link(roundTrip time.Duration, loss float64) simnet.Faults {
	return simnet.Faults{Delay: roundTrip / 2, Loss: loss}
}

func delay(frames int) func(*rig.Peer) {
	return func(p *rig.Peer) { p.Config.InputDelay = match.FixedDelay(frames) }
}

// outOfPhase starts a peer's loop at a random point of a frame, as on a real machine.
func outOfPhase(m *rig.Match) func(*rig.Peer) {
	return func(p *rig.Peer) { p.Sleep(time.Duration(m.Rand.Int64N(int64(17 * ms)))) }
}

// playing returns a match that has run for a second, after its set-up has been changed.
func playing(t *testing.T, mode rig.Mode, players int, faults simnet.Faults, change func(*rig.Match)) *rig.Match {
	t.Helper()
	m := rig.New(t, 1, mode, players, faults)
	if change != nil {
		change(m)
	}
	m.AddAll(outOfPhase(m))
	m.Start()
	m.Run(second)
	return m
}

// finish ends the match through its first peer, and demands that these peers agree.
func finish(t *testing.T, m *rig.Match, peers ...*rig.Peer) {
	t.Helper()
	player := slices.Index(peers[0].Config.Players, peers[0].ID)
	require.NoError(t, peers[0].Session.Send(player, rig.Stop{}))
	m.Await(time.Minute, "the finish", func() bool {
		return !slices.ContainsFunc(peers, func(p *rig.Peer) bool { return p.Running() && p.Finished == nil })
	})
	m.Agree(peers...)
}

// slowest runs the match for a time, and returns the least frames a second among the peers.
func slowest(m *rig.Match, d time.Duration, peers ...*rig.Peer) float64 {
	before := make([]int64, len(peers))
	for i, p := range peers {
		before[i] = p.Session.Frame()
	}
	m.Run(d)
	least := int64(1 << 62)
	for i, p := range peers {
		least = min(least, p.Session.Frame()-before[i])
	}
	return float64(least) / d.Seconds()
}

func equalsPlainLoop(t *testing.T, m *rig.Match) {
	t.Helper()
	m.End(10 * time.Minute)
	m.Agree(m.Peers...)
	m.Must(m.Peers[0].Finished.Hash == m.PlainLoop(), "the match differs from a plain loop over Step")
}

// tamper changes one peer's state as it steps into a frame.
func tamper(p *rig.Peer, frame int64, fault func(*rig.World)) {
	p.Tamper = func(w *rig.World, _ *match.Tick[rig.Pad]) {
		if w.Frame == frame {
			fault(w)
		}
	}
}

// tap is a transport that shows a test what is sent, and may withhold it.
type tap struct {
	match.Transport
	sending func(to match.Peer, packet []byte) (pass bool)
}

func (t tap) Send(to match.Peer, packet []byte) error {
	if !t.sending(to, packet) {
		return nil
	}
	return t.Transport.Send(to, packet)
}

func tapped(sending func(to match.Peer, packet []byte) bool) func(*rig.Peer) {
	return func(p *rig.Peer) { p.Config.Transport = tap{p.Config.Transport, sending} }
}

// times returns n, or a tenth of it in a short run.
func times(n uint64) uint64 {
	if testing.Short() {
		return max(1, n/10)
	}
	return n
}
