package replica

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/lockstep"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/simnet"
	"github.com/framelock-go/framelock/replay"
	"github.com/framelock-go/framelock/rollback"
	"github.com/framelock-go/framelock/smooth"
)

func (a *actor) ownDot() dot {
	id, _ := a.Own()
	own, _ := a.Thing(id)
	return own
}

func TestTheOwnThingAnswersAtOnceAndIsNeverCorrectedOnACleanLink(t *testing.T) {
	for _, c := range []struct {
		name  string
		speed float64
		delay int
	}{{"plain", 1, 0}, {"fast clock", 1.01, 0}, {"slow clock", 0.99, 0}, {"host with a delay", 1, 3}} {
		t.Run(c.name, func(t *testing.T) {
			s := newStage(t, 1, 1, 50, clean)
			s.config.InputDelay = match.FixedDelay(c.delay)
			a := s.open().join(0)
			a.speed = c.speed
			s.run(2 * time.Second)
			var want dot
			reads := 0
			a.read = func() pad {
				reads++
				p := pad{X: int8(reads * 7 % 11), Y: int8(reads%5 - 2)}
				want.move(p)
				return p
			}
			s.each = func() { require.Equal(t, want, a.ownDot()) }
			s.run(30 * time.Second)
			assert.InDelta(t, 1800, reads, 5)
			assert.Zero(t, a.Stats().Rollbacks)
		})
	}
}

func TestASpeedHackIsRefusedAndPulledBack(t *testing.T) {
	s := newStage(t, 1, 1, 0, clean)
	a := s.open().join(0)
	s.run(2 * time.Second)
	hacked := 20
	a.read = func() pad {
		hacked--
		if hacked >= 0 {
			return pad{X: 100}
		}
		return pad{}
	}
	var follower smooth.Follower[float64]
	var furthest int16
	var drawn float64
	eased := false
	s.each = func() {
		furthest = max(furthest, a.ownDot().X)
		sample, _ := Read(a.Client, firstPlayer, func(d *dot) float64 { return float64(d.X) })
		drawn = follower.Draw(s.net.Now(), sample)
		eased = eased || follower.Correcting() && drawn > sample.Current
	}
	s.run(2 * time.Second)
	assert.Greater(t, furthest, int16(1000))
	assert.True(t, eased)
	assert.Zero(t, drawn)
	assert.Zero(t, s.state().Players[0].Dot)
	told := eventsOf[match.Overruled](a.events)
	require.Len(t, told, 1)
	assert.Equal(t, "too fast", told[0].Reason)
}

func TestAFastClockGainsNothing(t *testing.T) {
	s := newStage(t, 1, 2, 0, clean)
	s.open()
	hacker, honest := s.join(0), s.join(1)
	hacker.speed = 2
	s.run(2 * time.Second)
	input := pad{X: 1}
	hacker.read = func() pad { return input }
	honest.read = hacker.read
	s.run(10 * time.Second)
	assert.LessOrEqual(t, s.state().Players[0].Dot.X, s.state().Players[1].Dot.X)
	input = pad{}
	s.run(2 * time.Second)
	assert.NotZero(t, hacker.Stats().Rollbacks)
	s.requireView(hacker)
}

func TestStepLearnsWhatAPlayerWasLookingAtWithinTheLimit(t *testing.T) {
	s := newStage(t, 1, 2, 1, clean)
	var behind []int64
	s.alsoStep(func(_ *world, tick *match.Tick[pad]) {
		// Player 0 sends the low bits of where it draws the thing, whose X is the frame.
		if tick.Frame > 120 {
			behind = append(behind, int64(int8(tick.Seen(0))-tick.Inputs[0].Y))
		}
	})
	s.open()
	a := s.join(0)
	a.read = func() pad {
		sample, _ := Read(a.Client, 0, func(d *dot) float64 { return float64(d.X) })
		return pad{Y: int8(int64(sample.Value() + 0.5))}
	}
	s.join(1, func(c *ClientConfig) { c.Delay = time.Second })
	s.run(5 * time.Second)
	assert.Equal(t, make([]int64, len(behind)), behind)
	assert.InDelta(t, 18, s.state().Players[0].Behind, 2)
	assert.EqualValues(t, s.game.LookBack, s.state().Players[1].Behind)
}

func TestCommandsArriveOnceAndInOrderAndATalkerDelaysOnlyItself(t *testing.T) {
	s := newStage(t, 1, 2, 0, rough)
	s.open()
	talker, quiet := s.join(0), s.join(1)
	require.ErrorContains(t, quiet.Send(order{}), "after the Started event")
	s.run(2 * time.Second)
	require.ErrorIs(t, quiet.Send(order{Data: make([]byte, 900)}), match.ErrTooLarge)
	require.ErrorContains(t, quiet.Send(pad{}), "not a command of this game")
	require.ErrorContains(t, s.host.Send(0, order{}), "a thin client's")
	talked, said := 0, 0
	s.each = func() {
		err := talker.Send(order{Serial: talked, Data: make([]byte, 100)})
		if err == nil {
			talked++
		} else {
			require.ErrorIs(t, err, match.ErrQueueFull)
		}
		if s.host.Frame()%3 == 0 {
			require.NoError(t, quiet.Send(order{Serial: said}))
			said++
		}
	}
	s.run(10 * time.Second)
	assert.InDelta(t, said, s.state().Players[1].Orders, 5)
	assert.Less(t, talked, 200)
	s.each = nil
	s.run(4 * time.Second)
	assert.Equal(t, talked, s.state().Players[0].Orders)
	assert.Equal(t, said, s.state().Players[1].Orders)
}

func TestFullPeersAndTheReplaySeeThinClientsComeLeaveAndComeBack(t *testing.T) {
	for _, useRollback := range []bool{false, true} {
		s := newStage(t, 5, 2, 10, rough)
		var file bytes.Buffer
		s.finishAt, s.thin.Rollback = 900, useRollback
		s.config.Players, s.config.Timeout = append(s.config.Players, 50), 2*time.Second
		theirs := s.config
		theirs.Transport, theirs.Rand, s.config.Record = s.net.Transport(50), entropy(50), &file
		var full match.Session[world, pad]
		var err error
		if useRollback {
			full, err = rollback.New(s.game.Game, theirs)
		} else {
			full, err = lockstep.New(s.game.Game, theirs)
		}
		require.NoError(t, err)
		var heard []match.Event
		s.each = func() {
			events, err := full.Update(s.net.Now(), func(int, int64) pad { return pad{Y: 1} })
			require.NoError(t, err)
			heard = append(heard, events...)
		}
		leaver, crasher := s.open().join(0), s.join(1)
		crasher.read = func() pad { return pad{X: 2} }
		s.run(3 * time.Second)
		require.NoError(t, leaver.Close())
		crasher.frozen = true
		s.run(time.Second)
		assert.False(t, s.state().Players[0].Present)
		assert.True(t, s.state().Players[1].Present)
		s.run(2 * time.Second)
		assert.False(t, s.state().Players[1].Present)

		back, again := s.join(0), s.join(1)
		s.run(3 * time.Second)
		again.frozen = true // and is started anew before the host has noticed
		again = s.join(1)
		s.run(10 * time.Second)
		s.requireView(back)
		s.requireView(again)
		assert.Equal(t, 2, s.state().Players[0].Arrivals)
		assert.Equal(t, 3, s.state().Players[1].Arrivals)
		assert.Len(t, eventsOf[match.Left](heard), 3)
		assert.Equal(t, eventsOf[match.Joined](s.events), eventsOf[match.Joined](heard))
		require.Len(t, eventsOf[match.Finished](heard), 1)
		assert.Equal(t, eventsOf[match.Finished](heard), eventsOf[match.Finished](back.events))

		r, err := replay.New(s.game.Game, bytes.NewReader(file.Bytes()), int64(file.Len()))
		require.NoError(t, err)
		require.NoError(t, r.Verify())
		assert.Equal(t, eventsOf[match.Finished](heard)[0].Hash, r.Hash())
	}
}

func TestAClientRidesOutAnOutageAndAChangeOfRate(t *testing.T) {
	s := newStage(t, 1, 1, 50, simnet.Faults{Delay: clean.Delay, Loss: 0.02})
	a := s.open().join(0)
	a.read = func() pad { return pad{X: 1} }
	s.run(2 * time.Second)
	s.net.Partition(0)
	s.run(6 * time.Second)
	s.net.Heal()
	s.run(3 * time.Second)
	require.NoError(t, a.err)
	assert.Less(t, a.predictor.pending.Len(), 20, "its inputs are still late")

	require.NoError(t, s.host.SetTickRate(20))
	s.run(5 * time.Second)
	assert.Equal(t, 20, a.Stats().TickRate)
	before := a.Stats().Rollbacks
	s.run(5 * time.Second)
	assert.Equal(t, before, a.Stats().Rollbacks)
}

func TestInputsThatPileUpAreMergedAndAMissingOneIsPredicted(t *testing.T) {
	q := inputQueue[int]{
		mergeLate: func(earlier, later int) int { return earlier + later },
		predict:   func(_, ahead int) int { return -ahead },
	}
	for range 100 {
		q.add(sentInput[int]{input: 1}, 60)
	}
	frame, sum := int64(0), 0
	for ; q.waiting.Len() > 0; frame++ {
		sum += q.next(frame, 60)
	}
	assert.Equal(t, 100, sum)
	assert.EqualValues(t, 100, q.confirm(frame))
	assert.Less(t, frame, int64(35), "the pile is not skipped after half a second")
	assert.Equal(t, []int{-1, -2}, []int{q.next(frame, 60), q.next(frame+1, 60)})
}
