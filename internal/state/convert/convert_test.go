package convert_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/fixedpoint"
	"github.com/framelock-go/framelock/fixedpoint/pool"
	"github.com/framelock-go/framelock/internal/state/convert"
	"github.com/framelock-go/framelock/internal/state/plan"
	"github.com/framelock-go/framelock/internal/testkit/fuzzing"
)

func mapping(t testing.TB, old, now any) *convert.Mapping {
	return convert.New(stored(t, planOf(t, old)), planOf(t, now).Layout())
}

func bytesOf(t testing.TB, value any) []byte { return planOf(t, value).AppendAny(nil, value) }

func converted[T any](t testing.TB, old any) (T, error) {
	var now T
	data, err := mapping(t, old, now).Convert(bytesOf(t, old))
	if err != nil {
		return now, err
	}
	value, err := planOf(t, now).DecodeAny(data)
	require.NoError(t, err)
	return value.(T), nil
}

func TestANumberConvertsIfItsValueFits(t *testing.T) {
	const one = fixedpoint.One
	for _, c := range [][2]any{
		{int64(127), int8(127)}, {int64(-128), int8(-128)}, {int16(255), uint8(255)}, {uint64(math.MaxInt64), int64(math.MaxInt64)},
		{int64(math.MinInt32), fixedpoint.Min}, {-3 * one, int8(-3)}, {uint8(7), 7 * one}, {int64(math.MaxInt64), uint64(math.MaxInt64)},
	} {
		got, err := mapping(t, c[0], c[1]).Convert(bytesOf(t, c[0]))
		require.NoError(t, err, "%v", c)
		assert.Equal(t, bytesOf(t, c[1]), got, "%v", c)
	}
	for _, c := range [][2]any{
		{int64(128), int8(0)}, {int64(-129), int8(0)}, {int16(256), uint8(0)}, {int8(-1), uint64(0)}, {uint64(1 << 63), int64(0)},
		{int64(1 << 31), one}, {one / 2, int64(0)}, {-one, uint32(0)},
	} {
		_, err := mapping(t, c[0], c[1]).Convert(bytesOf(t, c[0]))
		assert.ErrorContains(t, err, "does not fit", "%v", c)
	}
}

func TestAValueThatDoesNotFitIsNamed(t *testing.T) {
	type world[T any] struct{ Units []struct{ HP T } }
	_, err := converted[world[int8]](t, world[int]{[]struct{ HP int }{{1}, {300}}})
	require.EqualError(t, err, "Units[1].HP is 300, which does not fit int8")
	_, err = converted[world[int8]](t, world[string]{[]struct{ HP string }{{"1"}}})
	require.EqualError(t, err, "Units[0].HP was string and is now int8")
	_, err = converted[world[[1]int]](t, world[[]int]{[]struct{ HP []int }{{[]int{1, 0}}}})
	require.EqualError(t, err, "Units[0].HP has 2 elements, which do not fit [1]int")
	_, err = converted[[1]int](t, [3]int{1, 0, 2})
	require.EqualError(t, err, "the value has 3 elements, which do not fit [1]int")

	short, err := converted[[1]int](t, [3]int{1})
	require.NoError(t, err, "an array loses what it never used")
	assert.Equal(t, [1]int{1}, short)
	_, err = converted[world[int8]](t, world[string]{})
	require.NoError(t, err, "no value is lost")
}

func TestARenameTakesTheOldFieldOnlyFromAFileThatLacksTheNew(t *testing.T) {
	type now struct {
		B int `snapshot:"was=A"`
		C int `snapshot:"was=B"`
	}
	got, err := converted[now](t, struct{ A, B int }{1, 2})
	require.NoError(t, err)
	assert.Equal(t, now{B: 1, C: 2}, got)
	got, err = converted[now](t, struct{ A, C, B int }{1, 3, 2})
	require.NoError(t, err)
	assert.Equal(t, now{B: 2, C: 3}, got)
}

func TestRecursiveTypesAndPoolsConvert(t *testing.T) {
	type oldTree struct {
		Kids []oldTree
		Age  uint8
	}
	type tree struct {
		Age  int
		Name string
		Kids []tree
	}
	got, err := converted[tree](t, oldTree{[]oldTree{{[]oldTree{{Age: 3}}, 2}, {Age: 4}}, 1})
	require.NoError(t, err)
	assert.Equal(t, tree{Age: 1, Kids: []tree{{Age: 2, Kids: []tree{{Age: 3}}}, {Age: 4}}}, got)

	var old pool.Pool[oldTree]
	dead, alive := old.Add(oldTree{}), old.Add(oldTree{Age: 9})
	old.Remove(dead)
	trees, err := converted[pool.Pool[tree]](t, old)
	require.NoError(t, err)
	assert.Equal(t, 9, trees.Get(alive).Age)
	assert.Nil(t, trees.Get(dead))
	assert.Equal(t, old.Add(oldTree{}), trees.Add(tree{}))
}

func TestChangesAreSaidInTheGamesWords(t *testing.T) {
	type Unit struct {
		X      int
		Health int32 `snapshot:"was=HP"`
		Shield int
		Path   [3]bool
	}
	type old struct {
		HP   int16
		X    int
		Wood int
		Path [2]bool
	}
	assert.Equal(t, []string{
		"Unit.Shield was added", "Unit.Wood was removed", "Unit.HP was renamed to Health", "Unit.X was moved",
		"Unit.Health was int16 and is now int32", "Unit.Path was [2]bool and is now [3]bool",
	}, mapping(t, pool.Pool[old]{}, pool.Pool[Unit]{}).Changes("state"))
	assert.Equal(t, []string{"state[].B was added"}, mapping(t, []struct{}{}, []struct{ B bool }{}).Changes("state"))
}

func TestCommonKeepsOnlyWhatBothLayoutsHave(t *testing.T) {
	type now struct {
		New  string
		List [3]int
		Text string
	}
	old := struct {
		Text string
		List [2]int8
	}{}
	got, err := mapping(t, old, now{}).Common(bytesOf(t, now{"new", [3]int{1, 1000, 3}, "kept"}))
	require.NoError(t, err)
	assert.Equal(t, bytesOf(t, now{"", [3]int{1, 1000}, "kept"}), got)
}

func TestAMigrationSettlesOnlyWhatItReads(t *testing.T) {
	type unit struct{ Name, HP string }
	type before struct {
		Units []unit
		Gold  int
	}
	var after struct {
		Units []struct{ HP int }
		Gold  int8
	}
	_, old, err := mapping(t, before{}, after).Begin(bytesOf(t, before{[]unit{{"a", "full"}, {"b", "half"}}, 1000}), "game/1")
	require.NoError(t, err)
	assert.Equal(t, "game/1", old.Game())
	assert.True(t, old.Has("Units[1].HP"))
	assert.False(t, old.Has("Units[2]") || old.Has("Units[0].Shield") || old.Has("Gold[0]") || old.Has("Units[x]"))

	var text string
	require.NoError(t, old.Read("Units[1].Name", &text))
	assert.Equal(t, "b", text)
	require.EqualError(t, old.Read("Units[1].HP", new(int)), "reading the old Units[1].HP: the value was string and is now int")
	require.EqualError(t, old.Read("Wood", &text), "reading the old Wood: there is no field Wood")
	require.ErrorContains(t, old.Read("Gold", 7), "pass a pointer")
	require.EqualError(t, old.Unsettled(), "Units[0].HP was string and is now int")

	var units []struct{ HP string }
	require.NoError(t, old.Read("Units", &units))
	assert.Equal(t, "half", units[1].HP)
	require.EqualError(t, old.Unsettled(), "Gold is 1000, which does not fit int8")
	require.NoError(t, old.Read("Gold", new(int)))
	require.NoError(t, old.Unsettled())
}

func TestAFewBytesCannotBecomeGigabytes(t *testing.T) {
	from, err := plan.ParseLayout("[]struct{}")
	require.NoError(t, err)
	_, err = convert.New(from, planOf(t, []struct{ X int }{}).Layout()).Convert([]byte{255, 255, 255, 127})
	require.ErrorContains(t, err, "over the limit")
}

func FuzzConvert(f *testing.F) {
	type target struct {
		A    int16
		B    [2]string `snapshot:"was=Z"`
		Kids []target
		F    fixedpoint.Fixed
	}
	to := planOf(f, target{})
	f.Add(to.Layout().String(), bytesOf(f, target{Kids: []target{{A: 1}}}))
	f.Add("struct{F uint8; Z []string; A fixed}", make([]byte, 13))
	f.Fuzz(func(t *testing.T, text string, data []byte) {
		fuzzing.Bound(t)
		from, err := plan.ParseLayout(text)
		if err != nil {
			return
		}
		m := convert.New(from, to.Layout())
		require.Equal(t, m.Same(), len(m.Changes("S")) == 0)
		if got, err := m.Convert(data); err == nil {
			require.NoError(t, to.Layout().Check(got))
		}
	})
}
