package convert_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/fixedpoint"
	"github.com/framelock-go/framelock/internal/state/convert"
	"github.com/framelock-go/framelock/internal/state/plan"
)

// change is a type before and after a patch, and a way to make one value in both. It shares no code
// with the converter.
type change struct {
	before, after reflect.Type
	fill          func(before, after reflect.Value)
}

type patcher struct {
	*rand.Rand
	names int
}

// ladders list types of which each holds every value of those before it.
var ladders = [][]any{
	{int8(0), int16(0), int32(0), int64(0)},
	{uint8(0), uint16(0), uint32(0), uint64(0)},
	{uint8(0), int16(0), int(0)},
	{uint16(0), int32(0), fixedpoint.Fixed(0)},
	{fixedpoint.Fixed(0)},
	{false},
	{""},
}

func (p *patcher) any(depth int) change {
	switch pick := p.IntN(6); {
	case depth == 0 || pick == 0:
		return p.leaf()
	case pick <= 2:
		return p.sequence(depth)
	}
	return p.structure(depth)
}

func (p *patcher) leaf() change {
	ladder := ladders[p.IntN(len(ladders))]
	from := p.IntN(len(ladder))
	c := change{before: reflect.TypeOf(ladder[from]), after: reflect.TypeOf(ladder[from+p.IntN(len(ladder)-from)])}
	c.fill = func(before, after reflect.Value) {
		switch {
		case before.CanInt():
			before.SetInt(int64(p.Uint64()))
		case before.CanUint():
			before.SetUint(p.Uint64())
		case before.Kind() == reflect.Bool:
			before.SetBool(p.IntN(2) == 1)
		default:
			before.SetString(fmt.Sprint(p.Uint64())[:p.IntN(9)])
		}
		after.Set(before.Convert(c.after))
		if c.after == reflect.TypeFor[fixedpoint.Fixed]() && c.before != c.after {
			after.SetInt(after.Int() * int64(fixedpoint.One))
		}
	}
	return c
}

func (p *patcher) sequence(depth int) change {
	elem, length := p.any(depth-1), p.IntN(4)
	c := change{before: reflect.SliceOf(elem.before), after: reflect.SliceOf(elem.after)}
	if p.IntN(2) == 0 {
		c.before = reflect.ArrayOf(length, elem.before)
	}
	if p.IntN(2) == 0 {
		c.after = reflect.ArrayOf(length+p.IntN(2), elem.after)
	}
	c.fill = func(before, after reflect.Value) {
		count := length
		if before.Kind() == reflect.Slice {
			count = p.IntN(length + 1)
			before.Set(reflect.MakeSlice(c.before, count, count))
		}
		if after.Kind() == reflect.Slice {
			after.Set(reflect.MakeSlice(c.after, count, count))
		}
		for i := range count {
			elem.fill(before.Index(i), after.Index(i))
		}
	}
	return c
}

func (p *patcher) name() string {
	p.names++
	return fmt.Sprint("F", p.names)
}

func (p *patcher) structure(depth int) change {
	var olds, news []reflect.StructField
	var fills []func(before, after reflect.Value)
	for range p.IntN(6) {
		part := p.any(depth - 1)
		old := reflect.StructField{Name: p.name(), Type: part.before}
		now := reflect.StructField{Name: old.Name, Type: part.after}
		fate := p.IntN(8)
		added, removed, renamed := fate == 0, fate == 1, fate == 2 || fate == 3
		if renamed {
			now.Name, now.Tag = p.name(), reflect.StructTag(`snapshot:"was=Older,`+old.Name+`"`)
		}
		if fate == 3 { // a new field takes the name that has come free
			news = append(news, reflect.StructField{Name: old.Name, Type: part.before})
		}
		if !removed {
			news = append(news, now)
		}
		if added {
			continue
		}
		olds = append(olds, old)
		fills = append(fills, func(before, after reflect.Value) {
			target := reflect.New(part.after).Elem()
			if !removed {
				target = after.FieldByName(now.Name)
			}
			part.fill(before.FieldByName(old.Name), target)
		})
	}
	if p.IntN(2) == 0 {
		p.Shuffle(len(news), reflect.Swapper(news))
	}
	return change{reflect.StructOf(olds), reflect.StructOf(news), func(before, after reflect.Value) {
		for _, fill := range fills {
			fill(before, after)
		}
	}}
}

func TestEveryValueThatBothTypesHaveComesThroughARandomPatch(t *testing.T) {
	for seed := range uint64(1500) {
		p := patcher{Rand: rand.New(rand.NewPCG(seed, 17))}
		c := p.structure(4)
		before, after := reflect.New(c.before).Elem(), reflect.New(c.after).Elem()
		c.fill(before, after)
		old, now := planOf(t, before.Interface()), planOf(t, after.Interface())
		mapping := convert.New(stored(t, old), now.Layout())

		got, err := mapping.Convert(old.AppendAny(nil, before.Interface()))
		require.NoError(t, err, "seed %d", seed)
		want := now.AppendAny(nil, after.Interface())
		require.True(t, slices.Equal(want, got), "seed %d: %v became %v", seed, c.before, c.after)

		common, err := mapping.Common(want)
		require.NoError(t, err, "seed %d", seed)
		require.True(t, slices.Equal(want, common), "seed %d: all that came through is common", seed)

		changes := mapping.Changes("S")
		require.Equal(t, mapping.Same(), len(changes) == 0, "seed %d", seed)
		require.NotContains(t, changes, "S refers to itself in another way", "seed %d", seed)
	}
}

func planOf(t testing.TB, value any) *plan.Plan {
	p, err := plan.For(reflect.TypeOf(value))
	require.NoError(t, err)
	return p
}

// stored returns a layout as a file gives it back: without tags and the names of types.
func stored(t testing.TB, p *plan.Plan) plan.Layout {
	layout, err := plan.ParseLayout(p.Layout().String())
	require.NoError(t, err)
	return layout
}
