package fight

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/fixedpoint"
	"github.com/framelock-go/framelock/match"
)

// ring is a match whose bell has rung.
type ring struct {
	World
	cues     []any
	finished bool
}

func newRing(gap fixedpoint.Fixed) *ring {
	r := &ring{}
	Game.Init(&r.World, match.Setup{Players: 2})
	r.hold(readyFrames, Pad{}, Pad{})
	r.Fighters[0].Pos.X, r.Fighters[1].Pos.X, r.cues = -gap*px/2, gap*px/2, nil
	return r
}

func (r *ring) hold(frames int, a, b Pad) {
	for range frames {
		t := &match.Tick[Pad]{Inputs: []Pad{a, b}}
		Game.Step(&r.World, t)
		r.cues, r.finished = append(r.cues, t.Effects()...), t.Finished()
	}
}

var (
	punch     = Pad{Buttons: ButtonPunch}
	sweep     = Pad{Buttons: ButtonKick, StickY: -MaxStick}
	cast      = Pad{Buttons: ButtonCast}
	highGuard = Pad{Buttons: ButtonGuard}
	lowGuard  = Pad{Buttons: ButtonGuard, StickY: -MaxStick}
)

func TestAPunchLandsOnceAfterItsStartup(t *testing.T) {
	r := newRing(100)
	r.hold(4, punch, Pad{})
	assert.EqualValues(t, 100, r.Fighters[1].Health)
	r.hold(1, punch, Pad{})
	assert.EqualValues(t, 94, r.Fighters[1].Health)
	r.hold(hitFreeze+13, punch, punch)
	assert.Equal(t, Hurt, r.Fighters[1].Action, "stunned, whatever is pressed")
	r.hold(60, punch, Pad{})
	assert.Equal(t, []any{Cue{Swung, 0}, Cue{Hit, 1}}, r.cues, "a held button does not repeat")
}

func TestEachGuardStopsItsOwnLevel(t *testing.T) {
	for name, c := range map[string]struct {
		attack, defence Pad
		health          int16
	}{
		"a punch, guarded":          {punch, highGuard, 100},
		"a punch, ducked":           {punch, Pad{StickY: -MaxStick}, 100},
		"a sweep under a guard":     {sweep, highGuard, 89},
		"a sweep, guarded":          {sweep, lowGuard, 100},
		"a sweep, jumped":           {sweep, Pad{Buttons: ButtonJump}, 100},
		"a fireball":                {cast, Pad{}, 90},
		"a fireball, guarded low":   {cast, lowGuard, 100},
		"punches in the same frame": {punch, punch, 94},
	} {
		r := newRing(100)
		r.hold(60, c.attack, c.defence)
		assert.Equal(t, c.health, r.Fighters[1].Health, name)
	}
	for guard, health := range map[Pad]int16{highGuard: 100, lowGuard: 88} {
		r := newRing(100)
		r.hold(27, Pad{Buttons: ButtonJump}, guard)
		r.hold(30, punch, guard)
		assert.Equal(t, health, r.Fighters[1].Health, "a jump kick")
	}
}

func TestFireballsCancelEachOther(t *testing.T) {
	r := newRing(500)
	r.hold(120, cast, cast)
	assert.Contains(t, r.cues, Cue{Clashed, Nobody})
	assert.EqualValues(t, 100, r.Fighters[0].Health)
}

func TestTwoKnockOutsWinTheMatch(t *testing.T) {
	r := newRing(100)
	r.Fighters[0].Wins, r.Fighters[1].Health = 1, 3
	r.hold(5+hitFreeze+overFrames-1, punch, Pad{})
	assert.Contains(t, r.cues, Cue{KnockOut, 0})
	assert.False(t, r.finished)
	r.hold(1, Pad{}, Pad{})
	assert.True(t, r.finished)
}

func TestTheTimerEndsARound(t *testing.T) {
	r := newRing(100)
	r.hold(roundFrames+overFrames, Pad{}, Pad{})
	assert.Equal(t, []any{Cue{TimeUp, Nobody}}, r.cues)
	assert.EqualValues(t, 2, r.Round)
}

func TestAMirroredFightStaysMirrored(t *testing.T) {
	mirror := func(p Pad) Pad { p.StickX = -p.StickX; return p }
	a, b, random := newRing(200), newRing(200), rand.New(rand.NewPCG(1, 1))
	a.Length, b.Length = -1, -1
	for range 5000 {
		var pads [2]Pad
		for i := range pads {
			pads[i] = Pad{Buttons(random.Uint32() & random.Uint32()), int8(random.IntN(3)-1) * MaxStick, int8(random.IntN(161) - 80)}
		}
		a.hold(8, pads[0], pads[1])
		b.hold(8, mirror(pads[1]), mirror(pads[0]))
		for player, f := range a.Fighters {
			require.LessOrEqual(t, max(f.Pos.X, -f.Pos.X), Wall)
			f.Pos.X, f.Vel.X, f.Facing = -f.Pos.X, -f.Vel.X, -f.Facing
			require.Equal(t, f, b.Fighters[1-player])
		}
	}
	assert.Greater(t, a.Round, int32(5))
}

func TestBotsDependOnTheSeedAloneAndBothWin(t *testing.T) {
	bots := Bots(1)
	world := Play(20000, bots)
	assert.Equal(t, world, Play(20000, bots), "asked again from frame 0")
	assert.NotEqual(t, world, Play(20000, Bots(2)))
	assert.Greater(t, min(world.Fighters[0].Wins, world.Fighters[1].Wins), int32(2))
}

func TestAFightThatWaitsForLeaversStandsStillUntilTheyAreBack(t *testing.T) {
	r := &ring{}
	Game.Init(&r.World, match.Setup{Players: 2, Settings: WaitForLeavers})
	r.hold(readyFrames, Pad{}, Pad{})
	before, walk := r.Fighters, Pad{StickX: MaxStick}
	for range 2 * roundFrames {
		tick := &match.Tick[Pad]{Inputs: []Pad{walk, {}}}
		tick.SetAbsent(1)
		Game.Step(&r.World, tick)
		require.False(t, tick.Finished())
	}
	r.hold(readyFrames-1, walk, Pad{})
	assert.Equal(t, before, r.Fighters)
	r.hold(1, walk, Pad{})
	assert.Greater(t, r.Fighters[0].Pos.X, before[0].Pos.X)

	r.Fighters[0].Wins, r.Fighters[1].Health = 1, 0
	r.hold(1+overFrames, Pad{}, Pad{})
	assert.True(t, r.finished, "two rounds still win it")
}
