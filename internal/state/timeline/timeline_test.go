package timeline

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/state/stepper"
	"github.com/framelock-go/framelock/internal/tick"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/snapshot"
)

// The bits of the test game's input.
const (
	hit byte = 1 << iota
	hitAgain
	knockOut
	finish
	crash
)

// world is every input so far, so a state shows how it was reached.
type world struct {
	Inputs []byte
	Count  int `snapshot:"-"` // a cache of len(Inputs)
}

type sound struct{ Name []byte } // cannot be compared with ==

var (
	hitSound = sound{[]byte("hit")}
	koSound  = sound{[]byte("knock-out")}
)

var game = match.Game[world, byte]{
	Restored: func(w *world) { w.Count = len(w.Inputs) },
	Step: func(w *world, t *match.Tick[byte]) {
		input := t.Inputs[0]
		w.Inputs, w.Count = append(w.Inputs, input), w.Count+1
		for _, bit := range []byte{hit, hitAgain} {
			if input&bit != 0 {
				t.Emit(sound{[]byte("hit")})
			}
		}
		if input&knockOut != 0 {
			t.EmitConfirmed(koSound)
		}
		if input&finish != 0 {
			t.Finish()
		}
		if input&crash != 0 {
			panic("crash")
		}
	},
}

// stage is a timeline, and the events that it has given.
type stage struct {
	*Timeline[world, byte]
	events []match.Event
}

func begin(t *testing.T) *stage {
	rules, err := stepper.Compile(game)
	require.NoError(t, err)
	s := new(stage)
	s.Timeline = New(rules, nil, func(e match.Event) { s.events = append(s.events, e) })
	assert.Equal(t, world{}, *s.Previous(), "before the start")
	s.Prepare(match.Setup{Players: 1})
	require.NoError(t, s.Begin(0, nil, false))
	return s
}

func (s *stage) play(inputs ...byte) (stepped bool) {
	for _, input := range inputs {
		stepped = s.Step(&ledger.Row{Cells: []byte{1, input}})
	}
	return stepped
}

// update ends an Update, as the engine does, and returns its events.
func (s *stage) update(confirmed int64) (events []match.Event) {
	s.Confirm(confirmed)
	events, s.events = s.events, nil
	return events
}

func TestAHitThatIsSteppedThreeTimesPlaysOnce(t *testing.T) {
	s := begin(t)
	s.play(0, hit)
	assert.Equal(t, []match.Event{match.Effect{Frame: 1, Value: hitSound}}, s.update(0))
	for frame := range int64(2) {
		s.Rewind(frame)
		s.play([]byte{0, hit}[frame:]...)
		assert.Empty(t, s.update(frame))
	}
	assert.Empty(t, s.update(2))
}

func TestAHitThatMovesIsCancelledAndPlaysLate(t *testing.T) {
	s := begin(t)
	s.play(0, hit, 0)
	s.update(0)
	s.Rewind(0)
	s.play(hit, 0, 0)
	assert.Equal(t, []match.Event{match.Effect{Frame: 0, Value: hitSound}, match.Canceled{Frame: 1, Value: hitSound}}, s.update(1))
}

func TestAKnockOutWaitsToBeConfirmedAndIsNeverCancelled(t *testing.T) {
	s := begin(t)
	s.play(knockOut, 0)
	assert.Empty(t, s.update(0))
	s.Rewind(0)
	s.play(0, knockOut)
	assert.Empty(t, s.update(1))
	assert.Equal(t, []match.Event{match.Effect{Frame: 1, Value: koSound}}, s.update(2))
}

func TestEffectsThatComeAgainInAnotherOrderPlayOnce(t *testing.T) {
	var told []match.Event
	e := effects{emit: func(event match.Event) { told = append(told, event) }}
	step := func(names ...string) {
		var emitted []tick.Effect
		for _, name := range names {
			emitted = append(emitted, tick.Effect{Value: &sound{[]byte(name)}})
		}
		told = nil
		e.rewind(0)
		e.stepped(0, emitted)
		e.confirm(0)
	}
	step("a", "b", "b", "c", "d")
	step("a", "d", "b", "e", "c")
	assert.Equal(t, []match.Event{match.Effect{Value: &sound{[]byte("e")}}, match.Canceled{Value: &sound{[]byte("b")}}}, told)
}

func TestInitRunsOnlyBeforeTheFirstStep(t *testing.T) {
	inits, counted := 0, game
	counted.Init = func(w *world, _ match.Setup) {
		inits++
		w.Inputs = make([]byte, 0, 1<<20)
	}
	rules, err := stepper.Compile(counted)
	require.NoError(t, err)
	s := &stage{Timeline: New(rules, nil, nil)}
	s.Prepare(match.Setup{Players: 1})
	require.NoError(t, s.Begin(0, nil, false))
	assert.Equal(t, 3, inits)
	assert.Zero(t, cap(s.previous.spare.State.Inputs), "a spare keeps only what snapshots leave out")
	s.play(0, 0)
	s.Previous()
	s.Confirmed(0)
	assert.Equal(t, 3, inits)
}

func TestARepairStepsConfirmedFramesAgainInSilence(t *testing.T) {
	s := begin(t)
	s.play(0, hit|knockOut, hit)
	assert.Len(t, s.update(2), 3)
	s.Previous()
	codec, err := snapshot.NewCodec[world]()
	require.NoError(t, err)
	require.NoError(t, s.Begin(1, codec.Append(nil, &world{Inputs: []byte{64}}), false))
	assert.Equal(t, world{[]byte{64}, 1}, *s.Previous(), "no state comes before the repaired one")
	s.play(hit|knockOut, hit)
	assert.Empty(t, s.update(3))
	assert.Equal(t, world{[]byte{64, hit | knockOut}, 2}, *s.Previous())
}

func TestNothingStepsPastAFinishUntilItIsTakenBack(t *testing.T) {
	s := begin(t)
	assert.False(t, s.play(0, finish, 0))
	assert.Equal(t, int64(2), s.Frame())
	s.Rewind(1)
	assert.True(t, s.play(0, 0))
}

func TestTheConfirmedStateIsWholeAfterAStepHasPanicked(t *testing.T) {
	s := begin(t)
	s.play(hit)
	require.Panics(t, func() { s.play(crash) })
	function, frame := s.Running()
	assert.Equal(t, "Step", function)
	assert.Equal(t, int64(1), frame)
	assert.Equal(t, world{[]byte{hit}, 1}, *s.Confirmed(1))
}

// heard is how often the game has played each sound at each frame, less how often it has stopped one.
type heard map[int64][2]int

func (h heard) add(frame int64, value any, times int) {
	counts := h[frame]
	counts[slices.Index([]string{"hit", "knock-out"}, string(value.(sound).Name))] += times
	if h[frame] = counts; counts == [2]int{} {
		delete(h, frame)
	}
}

func soundsOf(inputs []byte, confirmed int64) heard {
	h := heard{}
	for frame, input := range inputs {
		h.add(int64(frame), hitSound, int(input&hit+input&hitAgain/hitAgain))
		if int64(frame) < confirmed && input&knockOut != 0 {
			h.add(int64(frame), koSound, 1)
		}
	}
	return h
}

func TestStatesHashesAndEffectsFollowTheInputsThroughAnyRollbacks(t *testing.T) {
	codec, err := snapshot.NewCodec[world]()
	require.NoError(t, err)
	for seed := range uint64(30) {
		r, s, played := rand.New(rand.NewPCG(seed, 0)), begin(t), heard{}
		var inputs []byte
		var confirmed int64
		is := func(what string, frame int64, state *world) {
			require.Equal(t, string(inputs[:frame]), string(state.Inputs), "seed %d: %s", seed, what)
			require.Equal(t, int(frame), state.Count, "seed %d: the cache of %s", seed, what)
		}
		for range 80 {
			if r.IntN(3) == 0 {
				frame := confirmed + r.Int64N(s.Frame()-confirmed+1)
				s.Rewind(frame)
				inputs = inputs[:frame]
			}
			for range 1 + r.IntN(3) {
				inputs = append(inputs, byte(r.Uint32()&r.Uint32())&(hit|hitAgain|knockOut))
				s.play(inputs[len(inputs)-1])
			}
			confirmed += r.Int64N(min(3, s.Frame()-confirmed) + 1)
			for _, event := range s.update(confirmed) {
				switch e := event.(type) {
				case match.Effect:
					played.add(e.Frame, e.Value, 1)
				case match.Canceled:
					played.add(e.Frame, e.Value, -1)
				}
			}
			s.Release(confirmed, confirmed)
			require.Equal(t, soundsOf(inputs, confirmed), played, "seed %d", seed)
			require.Equal(t, codec.Hash(&world{Inputs: inputs[:confirmed]}), s.Hash(confirmed), "seed %d", seed)
			if r.IntN(3) > 0 { // a game need not look at every frame
				previous, settled := s.Previous(), s.Confirmed(confirmed)
				is("the previous state", s.Frame()-1, previous)
				is("the confirmed state", confirmed, settled)
				is("the newest state", s.Frame(), s.State())
			}
		}
	}
}
