package view

import (
	"encoding/binary"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/examples/skirmish/battle"
	"github.com/framelock-go/framelock/fixedpoint"
	"github.com/framelock-go/framelock/fixedpoint/pool"
)

func at(x int) battle.Vec { return battle.Vec{X: fixedpoint.FromInt(x)} }

func TestUnitsAreDrawnBetweenFramesAndARecruitDoesNotFlyInFromAGrave(t *testing.T) {
	before, now := &battle.World{}, &battle.World{Time: 1, Field: new(battle.Field)}
	before.Units.Add(battle.Unit{Pos: at(10)})
	before.Units.Add(battle.Unit{Pos: at(20)})
	now.Units.Add(battle.Unit{Pos: at(14), Selected: true})
	now.Units.Remove(now.Units.Add(battle.Unit{}))
	now.Units.Add(battle.Unit{Pos: at(60), Selected: true, Owner: 1})

	var sprites [2][10]float32
	_, err := binary.Decode(Sprites(nil, before, now, 0.25, 0), binary.LittleEndian, &sprites)
	require.NoError(t, err)
	const x, selected = 1, 9
	assert.Equal(t, []float32{11, 60}, []float32{sprites[0][x], sprites[1][x]})
	assert.Equal(t, []float32{1, 0}, []float32{sprites[0][selected], sprites[1][selected]}, "the enemy's selection is hidden")
}

func TestAPointerPicksTheNearestOfEachSideInReach(t *testing.T) {
	var w battle.World
	var ids []pool.ID
	for x, owner := range []uint8{0, 0, 0, 1, 2} {
		ids = append(ids, w.Units.Add(battle.Unit{Pos: at(x), Owner: owner}))
	}
	own, enemy := Pick(&w, 0, fixedpoint.Circle{Center: at(1), Radius: 9 * fixedpoint.One})
	assert.Equal(t, []pool.ID{ids[1], ids[3]}, []pool.ID{own, enemy})
	own, enemy = Pick(&w, 0, fixedpoint.Circle{Center: at(4), Radius: fixedpoint.One})
	assert.Equal(t, []pool.ID{{}, ids[4]}, []pool.ID{own, enemy})
}

func TestATapBesideOnesUnitsKeepsTheSelection(t *testing.T) {
	var w battle.World
	first, second := w.Units.Add(battle.Unit{Pos: at(0)}), w.Units.Add(battle.Unit{Pos: at(5)})
	w.Units.Add(battle.Unit{Pos: at(9), Owner: 1, Selected: true})
	assert.False(t, Selects(&w, pool.ID{}, at(20)), "open ground")
	assert.True(t, Selects(&w, first, at(1)), "with nothing selected there is no order to give")

	w.Units.Get(first).Selected = true
	assert.False(t, Selects(&w, first, at(0)))
	assert.False(t, Selects(&w, second, at(4)))
	assert.True(t, Selects(&w, second, at(5)))
}
