package bench

import (
	"cmp"
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/lockstep"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/rollback"
)

const period = time.Second / 60

// variant is how a match differs from workload W. The zero value is W itself.
type variant struct {
	peers       int
	window, lag int
	hashEvery   int
	lockstep    bool
	record      io.Writer
	authority   bool // the first player is one
	draw        bool // the game asks for the confirmed and the previous state on each tick
}

// table is all the peers of one match, in one process and in virtual time.
type table[S any] struct {
	variant
	tb       testing.TB
	network  *network
	sessions []match.Session[S, pad]
	now      time.Time
}

// newTable returns a match whose peers have all started.
func newTable[S any](tb testing.TB, game match.Game[S, pad], v variant) *table[S] {
	v.peers, v.window, v.lag = cmp.Or(v.peers, 2), cmp.Or(v.window, 8), cmp.Or(v.lag, lag)
	t := &table[S]{variant: v, tb: tb, network: newNetwork(v.peers, v.lag), now: time.Now()}
	config := match.Config{Seed: 1, HashEvery: v.hashEvery, Record: v.record, Timeout: time.Minute}
	for _, p := range t.network.ports {
		config.Players = append(config.Players, p.self)
	}
	if v.authority {
		config.Authority = match.AuthorityAt(0)
	}
	for _, config.Transport = range t.network.ports {
		var session match.Session[S, pad]
		var err error
		if v.lockstep {
			session, err = lockstep.New(game, config)
		} else {
			config.InputDelay = match.FixedDelay(0)
			session, err = rollback.New(game, config, rollback.Window(v.window))
		}
		require.NoError(tb, err)
		t.sessions = append(t.sessions, session)
	}
	for ticks := 0; t.total().frames <= 0; ticks++ {
		require.Less(tb, ticks, 100*v.lag, "the match did not start")
		t.play(1)
	}
	return t
}

// play gives each peer so many ticks.
func (t *table[S]) play(ticks int) {
	for range ticks {
		t.now = t.now.Add(period)
		t.network.advance()
		for _, s := range t.sessions {
			if _, err := s.Update(t.now, padAt); err != nil {
				t.tb.Fatal(err)
			}
			if t.draw {
				s.Confirmed()
				s.Previous()
			}
		}
	}
}

// tally is counts, summed over the peers.
type tally struct{ frames, agreed, rolledBack, packets, bytes float64 }

func (t *table[S]) total() (sum tally) {
	for _, s := range t.sessions {
		stats := s.Stats()
		sum.frames += float64(s.Frame())
		sum.agreed += float64(stats.Agreed)
		sum.rolledBack += float64(stats.RolledBack)
		sum.packets += float64(stats.PacketsSent)
		sum.bytes += float64(stats.BytesSent)
	}
	return sum
}

// since returns the counts for one peer and one tick. It demands that the match has run at full
// speed, for a stalled one costs nothing.
func (t *table[S]) since(before tally, ticks int) tally {
	now, n := t.total(), float64(ticks*t.peers)
	each := tally{
		(now.frames - before.frames) / n, (now.agreed - before.agreed) / n, (now.rolledBack - before.rolledBack) / n,
		(now.packets - before.packets) / n, (now.bytes - before.bytes) / n,
	}
	require.InDelta(t.tb, 1, each.frames, 0.005+1/float64(ticks), "frames a tick")
	require.InDelta(t.tb, 1, each.agreed, 0.005+4/float64(ticks), "agreed frames a tick")
	return each
}
