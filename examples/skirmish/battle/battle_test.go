package battle

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/fixedpoint"
	"github.com/framelock-go/framelock/fixedpoint/pool"
	"github.com/framelock-go/framelock/match"
)

// table is a battle played by a plain loop over Step.
type table struct {
	World
	tick match.Tick[Input]
}

func newTable(players, units int) *table {
	t := &table{tick: match.Tick[Input]{Inputs: make([]Input, players)}}
	Game.Init(&t.World, match.Setup{Players: players, Seed: 1, Settings: Settings(units, 0)})
	return t
}

func (t *table) give(player int, commands ...any) {
	for _, command := range commands {
		t.tick.Commands = append(t.tick.Commands, match.Command{Player: player, Value: command})
	}
}

func (t *table) run(frames int) {
	for range frames {
		Game.Step(&t.World, &t.tick)
		t.tick.Frame, t.tick.Commands = t.tick.Frame+1, nil
	}
}

func (t *table) runBots(frames int) {
	for range frames {
		for player := range t.Armies {
			t.give(player, BotOrders(&t.World, 1, player, t.tick.Frame)...)
		}
		t.run(1)
	}
}

func (t *table) count(matches func(*Unit) bool) (n int) {
	for _, u := range t.Units.All() {
		if matches(u) {
			n++
		}
	}
	return n
}

func (t *table) anyOf(player uint8) pool.ID {
	for id, u := range t.Units.All() {
		if u.Owner == player {
			return id
		}
	}
	return pool.ID{}
}

// inThePocket has every unit in one army, in and before the concave wall, and sends them behind it.
func inThePocket(units int) (t *table, goal Vec) {
	t = newTable(2, units)
	t.Units.Clear()
	t.Armies[0].Strength, t.Armies[0].Alive, t.Armies[1].Strength, t.Armies[1].Alive = units, 0, 0, 0
	t.muster(0, t.Field.corner(13, 20))
	t.give(0, Select{Area: t.Field.Bounds}, Move{To: t.Field.Hill.Center})
	return t, t.Field.Hill.Center
}

func TestAnArmyFindsItsWayRoundAConcaveWall(t *testing.T) {
	sizes := []int{2, 100, 1000}
	if testing.Short() {
		sizes = sizes[:2]
	}
	for _, units := range sizes {
		battle, goal := inThePocket(units)
		for range 90 {
			battle.run(10)
			require.Zero(t, battle.count(func(u *Unit) bool { return !battle.Field.open(u.Pos) }), "units in a wall")
		}
		room := fixedpoint.Sqrt(fixedpoint.FromInt(units)) + 3*one
		assert.Equal(t, units, battle.count(func(u *Unit) bool { return u.Pos.Within(goal, room) }), "arrived")
		assert.Equal(t, units, battle.count(func(u *Unit) bool { return u.Order == Guard }), "at rest")
		assert.Zero(t, battle.count(func(u *Unit) bool {
			return battle.count(func(v *Unit) bool { return u.Pos.Within(v.Pos, Radius*3/2) }) > 1
		}), "units on top of each other")
	}
}

func TestAUnitGetsFromAnywhereToAnywhere(t *testing.T) {
	r := fixedpoint.NewRand(1)
	for _, units := range []int{2, 1500} {
		f := newField(units)
		anywhere := func() Vec {
			return f.nearestOpen(Vec{X: r.Between(0, f.Bounds.Max.X), Y: r.Between(0, f.Bounds.Max.Y)})
		}
		for range 300 {
			from, goal := anywhere(), anywhere()
			at := from
			for n := 0; at != goal; n++ {
				require.Less(t, n, 1000, "from %v to %v, stuck at %v", from, goal, at)
				at = f.slide(at, f.stride(at, goal, f.tileAt(goal), Soldier.Stats().Speed))
			}
		}
	}
}

func TestOrdersReachOnlyTheSendersChosenUnits(t *testing.T) {
	battle := newTable(2, 40)
	base := battle.Armies[0].Base
	upper := fixedpoint.Box{Max: Vec{X: battle.Field.Bounds.Max.X, Y: base.Y}}
	want := battle.count(func(u *Unit) bool { return u.Owner == 0 && u.Pos.Y <= base.Y })
	battle.give(0, Select{Area: upper, Unit: battle.anyOf(1)}, Move{To: Vec{}})
	battle.give(1, Move{To: Vec{}})
	battle.run(1)
	assert.Equal(t, want, battle.count(func(u *Unit) bool { return u.Order == March }))
	assert.InDelta(t, 10, want, 4)
}

func TestAnAttackOrderKillsItsTargetAndTheIDStaysDead(t *testing.T) {
	battle := newTable(2, 40)
	battle.Armies[1].Strength = 1
	target := battle.anyOf(1)
	for id, u := range battle.Units.All() {
		if u.Owner == 1 && id != target {
			u.Health = 0
		}
	}
	battle.give(0, Select{Area: battle.Field.Bounds}, Attack{target})
	battle.run(400)
	assert.Nil(t, battle.Units.Get(target))
	assert.Positive(t, battle.Armies[0].Kills)

	battle.give(0, Attack{target}, Attack{battle.anyOf(0)})
	battle.run(1)
	assert.Zero(t, battle.count(func(u *Unit) bool { return u.Order == Hunt }))
}

func TestPauseStopsTheBattleButNotTheChat(t *testing.T) {
	battle := newTable(3, 30)
	battle.runBots(10)
	before := *battle.Units.Get(battle.anyOf(0))
	battle.give(2, Pause{true}, Chat{"back \x1b[2Jsoon"}, Chat{"  "})
	battle.run(10)
	assert.Equal(t, before, *battle.Units.Get(battle.anyOf(0)))
	assert.Equal(t, Line{2, "back [2Jsoon"}, battle.Chat[len(battle.Chat)-1])

	battle.tick.SetAbsent(2)
	battle.run(1)
	assert.Equal(t, int64(11), battle.Time, "a pause ends when its player leaves")
	assert.Zero(t, battle.Armies[2].Alive)
	assert.False(t, battle.tick.Finished())

	battle.tick.SetAbsent(0)
	battle.run(1)
	assert.Equal(t, 1, battle.Winner)
	assert.True(t, battle.tick.Finished())
}

func TestBotsPlayToAWin(t *testing.T) {
	for players := MinPlayers; players <= MaxPlayers; players += 3 {
		battle := newTable(players, 61)
		require.Equal(t, 61, battle.Units.Len())
		for !battle.tick.Finished() {
			require.Less(t, battle.Time, int64(20*WinScore))
			battle.runBots(1)
		}
		assert.Equal(t, WinScore, battle.Armies[battle.Winner].Score)
		assert.Positive(t, battle.Armies[battle.Winner].Kills)
	}
}

func TestAnyCommandIsHarmless(t *testing.T) {
	r, battle := rand.New(rand.NewPCG(1, 2)), newTable(2, 30)
	vec := func() Vec { return Vec{X: fixed(r.Uint64()) >> r.IntN(32), Y: fixed(r.Uint64()) >> r.IntN(32)} }
	for range 1000 {
		id := pool.FromUint64(r.Uint64() & 0x3_0000_003f)
		battle.give(r.IntN(2), Select{fixedpoint.Box{Min: vec(), Max: vec()}, id, r.IntN(9) > 0}, Move{To: vec()},
			Attack{id}, Chat{strings.Repeat("é\xff", r.IntN(500))})
		battle.run(1)
		require.Zero(t, battle.count(func(u *Unit) bool { return !battle.Field.open(u.Pos) }))
	}
	assert.Len(t, battle.Chat, chatLines)
	assert.LessOrEqual(t, len([]rune(battle.Chat[0].Text)), MaxChat)
}
