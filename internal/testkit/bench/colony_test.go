package bench

import (
	"cmp"
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/testkit/colony"
	"github.com/framelock-go/framelock/lockstep"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/simnet"
	"github.com/framelock-go/framelock/rollback"
	"github.com/framelock-go/framelock/snapshot"
)

const (
	colonyRate = 20
	// warmUp is the ticks until most units have a path.
	warmUp = 140
	// measured is the ticks that a figure of workload C is a mean of. The state grows as the match goes on,
	// so every run plays the same ones.
	measured = 160
	// draws is the ticks after those, in which the cost of Previous is taken.
	draws = 40
)

type colonySession = match.Session[colony.World, struct{}]

// colonySetup is how a match differs from workload C in lockstep, which is the zero value.
type colonySetup struct {
	units     int
	predict   bool
	hosted    bool // the first peer is a headless authority, and the second has every seat
	hashEvery int
	record    io.Writer
	afterStep func(*colony.World) // its time counts as the step's
}

// colonyMatch is eight seats at two peers, with 120 orders a minute each, at an 80 ms round trip with 1 % loss.
type colonyMatch struct {
	tb       testing.TB
	network  *simnet.Network
	seats    []match.Peer
	sessions [2]colonySession
	ticks    int

	costs [2]colonyCost // so far
}

// colonyCost is what one peer's Updates have taken.
type colonyCost struct {
	library, stepping time.Duration
	frames, steps     int64
}

func (c *colonyCost) add(more colonyCost) {
	c.library += more.library
	c.stepping += more.stepping
	c.frames += more.frames
	c.steps += more.steps
}

func newColonyMatch(tb testing.TB, seed uint64, setup colonySetup) *colonyMatch {
	network, err := simnet.New(1, simnet.Faults{Delay: 40 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.01})
	require.NoError(tb, err)
	m := &colonyMatch{tb: tb, network: network, seats: []match.Peer{0, 1, 0, 1, 0, 1, 0, 1}}
	config := match.Config{TickRate: colonyRate, Seed: seed, HashEvery: setup.hashEvery, Record: setup.record}
	if setup.hosted {
		m.seats, config.Authority = []match.Peer{1, 1, 1, 1, 1, 1, 1, 1}, match.AuthorityAt(0)
	}
	config.Players = m.seats
	for self := range m.sessions {
		game := timedColony(setup, &m.costs[self])
		config.Transport = network.Transport(match.Peer(self))
		if setup.predict {
			config.InputDelay = match.FixedDelay(0)
			m.sessions[self], err = rollback.New(game, config)
		} else {
			m.sessions[self], err = lockstep.New(game, config)
		}
		require.NoError(tb, err)
	}
	return m
}

// timedColony returns the game, with its steps counted apart from the library's work.
func timedColony(setup colonySetup, cost *colonyCost) match.Game[colony.World, struct{}] {
	game := colony.Game(cmp.Or(setup.units, 5000))
	step := game.Step
	game.Step = func(w *colony.World, t *match.Tick[struct{}]) {
		start := spent()
		step(w, t)
		if setup.afterStep != nil {
			setup.afterStep(w)
		}
		took := spent() - start
		cost.add(colonyCost{library: -took, stepping: took, steps: 1})
	}
	return game
}

// play gives both peers so many ticks.
func (m *colonyMatch) play(ticks int) {
	for range ticks {
		for player, peer := range m.seats {
			if s := m.sessions[peer]; s.Frame() >= 0 && (m.ticks+3*player)%10 == 0 {
				require.NoError(m.tb, s.Send(player, colony.Bot(s.State(), player, m.ticks)))
			}
		}
		m.ticks++
		m.network.Advance(time.Second / colonyRate)
		for self, s := range m.sessions {
			frame, start := s.Frame(), spent()
			_, err := s.Update(m.network.Now(), nil)
			m.costs[self].add(colonyCost{library: spent() - start, frames: s.Frame() - frame})
			require.NoError(m.tb, err)
		}
	}
}

// takeCosts returns the costs of both peers since the last call, in which they must have had so many ticks at
// nearly full speed.
func (m *colonyMatch) takeCosts(ticks int) [2]colonyCost {
	costs := m.costs
	m.costs = [2]colonyCost{}
	require.InEpsilon(m.tb, ticks, costs[0].frames, 0.05, "frames")
	return costs
}

// warm plays until most units have a path, and forgets what that has cost.
func (m *colonyMatch) warm() {
	m.play(warmUp)
	m.costs = [2]colonyCost{}
}

func colonyCodec(tb testing.TB) *snapshot.Codec[colony.World] {
	codec, err := snapshot.NewCodec[colony.World]()
	require.NoError(tb, err)
	return codec
}

// statesHeld returns what each peer adds to a heap that was empty, in sizes of the encoded state.
func (m *colonyMatch) statesHeld(empty float64) float64 {
	heap := liveHeap() - empty
	return heap / 2 / float64(len(colonyCodec(m.tb).Append(nil, m.sessions[0].State())))
}
