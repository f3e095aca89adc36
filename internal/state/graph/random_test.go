package graph

import (
	"container/list"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
)

// world is the type of the random graphs.
type (
	world struct {
		Hot    *int32 // met before what it points into
		Nodes  []*vertex
		Inline [3]vertex
		Values []vertex
		ByNode map[*vertex]*vertex
		ByAny  map[any]int
		Ints   [][]int32
		Queue  *list.List
		Big    []padded
		Tiles  []uint16
	}
	vertex struct {
		id     int
		Score  int32
		Name   string
		Next   *vertex
		Inner  *inner
		inner  inner
		Any    any
		Bag    map[string]any
		Window []int32
		Kids   []*vertex
		Empty  *struct{}
	}
	inner struct {
		Cells [4]int32
		Owner *vertex
	}
	padded struct {
		A int8
		B int64
	}
	boxed struct {
		N  int
		To *vertex
		In any
	}
	single struct{ To *vertex } // lies in an interface's own word
)

var worldRules = []Rule{Types(&vertex{}, &inner{}, boxed{}, single{}, []int32{}, map[string]any{}, struct{}{}, [2]string{})}

// builder makes and changes a world from a seed, and knows all its parts whether or not they are reached.
type builder struct {
	*world
	r      *rand.Rand
	all    []*vertex
	arrays [][]int32
	bags   []map[string]any
	litter [][]byte
}

// build allocates litter between the objects, so that the same seed gives other addresses.
func build(seed uint64) *builder {
	b := &builder{world: &world{ByNode: map[*vertex]*vertex{}, ByAny: map[any]int{}, Queue: list.New()}, r: rand.New(rand.NewPCG(seed, 0))}
	b.Values = make([]vertex, 4, 6)
	for i := range b.Values {
		b.adopt(&b.Values[i])
	}
	for i := range b.Inline {
		b.adopt(&b.Inline[i])
	}
	spare := make([]*vertex, 12)
	for _, i := range rand.Perm(len(spare)) {
		spare[i] = new(vertex)
		b.litter = append(b.litter, make([]byte, 1+rand.IntN(300)))
	}
	for _, v := range spare {
		b.adopt(v)
	}
	b.arrays = append(b.arrays, make([]int32, 40), make([]int32, 9))
	b.bags = append(b.bags, map[string]any{}, map[string]any{}, nil)
	if seed%4 == 0 {
		b.Big, b.Tiles = make([]padded, 1500), make([]uint16, 9000)
	}
	b.change([]int{6, 80, 80}[seed%3]) // the order of a large map keeps any survey from repeating the last
	return b
}

func (b *builder) adopt(v *vertex) {
	v.id = len(b.all)
	b.all = append(b.all, v)
	b.arrays = append(b.arrays, v.inner.Cells[:])
}

func pick[T any](b *builder, from []T) T { return from[b.r.IntN(len(from))] }

func (b *builder) vertex() *vertex { return pick(b, b.all) }

func (b *builder) window() []int32 {
	array := pick(b, b.arrays)
	if b.r.IntN(2) == 0 {
		array = pick(b, b.arrays[len(b.arrays)-2:])
	}
	from := b.r.IntN(len(array) + 1)
	return array[from : from+b.r.IntN(len(array)-from+1)]
}

func (b *builder) value(depth int) any {
	switch b.r.IntN(12) {
	case 0:
		return b.r.IntN(1000)
	case 1:
		return "constant"
	case 2:
		return &b.vertex().inner
	case 3:
		return b.window()
	case 4:
		return pick(b, b.bags)
	case 5:
		return single{b.vertex()}
	case 6:
		return struct{}{}
	case 7:
		return [2]string{"a", fmt.Sprint(b.r.IntN(9))}
	case 8:
		if depth < 3 {
			return boxed{b.r.IntN(9), b.vertex(), b.value(depth + 1)}
		}
	case 9:
		return nil
	}
	return b.vertex()
}

func (b *builder) change(times int) {
	changes := []func(v *vertex){
		func(v *vertex) { v.Score = b.r.Int32() },
		func(v *vertex) { v.Name = strings.Repeat("n", b.r.IntN(5)) },
		func(v *vertex) { v.Next = b.vertex() },
		func(v *vertex) { v.Next = nil },
		func(v *vertex) { v.Inner = &b.vertex().inner },
		func(v *vertex) { v.inner.Owner = b.vertex() },
		func(v *vertex) { v.Any = b.value(0) },
		func(v *vertex) { v.Bag = pick(b, b.bags) },
		func(v *vertex) { v.Window = b.window() },
		func(v *vertex) { v.Kids = append(slices.Clip(v.Kids), b.vertex()) },
		func(v *vertex) { v.Kids = b.Nodes[b.r.IntN(len(b.Nodes)+1):] },
		func(v *vertex) { v.Empty = pick(b, []*struct{}{nil, {}}) },
		func(v *vertex) { b.Hot = pick(b, []*int32{&v.Score, &v.inner.Cells[0], &pick(b, b.arrays)[2]}) },
		func(v *vertex) { b.Nodes = append(b.Nodes, v) },
		func(v *vertex) { b.ByNode[v] = b.vertex() },
		func(v *vertex) { delete(b.ByNode, v) },
		func(v *vertex) { b.ByAny[pick(b, []any{v, v.id, v.Name, single{v}, &v.inner})] = v.id },
		func(v *vertex) { b.Queue.PushBack(v) },
		func(*vertex) { pick(b, b.arrays)[b.r.IntN(4)]++ },
		func(*vertex) { pick(b, b.bags[:2])[fmt.Sprint(b.r.IntN(4))] = b.value(0) },
		func(*vertex) { delete(b.bags[0], fmt.Sprint(b.r.IntN(4))) },
		func(*vertex) { b.Ints = append(b.Ints, b.window()) },
		func(*vertex) {
			if b.Big != nil {
				b.Big[b.r.IntN(len(b.Big))].B++
				b.Tiles[b.r.IntN(len(b.Tiles))]++
			}
		},
	}
	for range times {
		pick(b, changes)(b.vertex())
	}
}

// dump is the test's own view of all that a value reaches, by reflection alone: each value with its
// address, in no order.
func dump(root any) map[string]string {
	seen := map[string]string{}
	var text func(v reflect.Value) string
	visit := func(v reflect.Value, key string, contents func() string) string {
		key = fmt.Sprint(v.Type(), " ", key)
		if _, done := seen[key]; !done {
			seen[key] = ""
			seen[key] = contents()
		}
		return key
	}
	each := func(count int, part func(int) reflect.Value) string {
		var parts []string
		for i := range count {
			parts = append(parts, text(part(i)))
		}
		return fmt.Sprint(parts)
	}
	text = func(v reflect.Value) string {
		switch v.Kind() {
		case reflect.Invalid:
			return "nil"
		case reflect.Pointer:
			return visit(v, fmt.Sprint(v.Pointer()), func() string { return text(v.Elem()) })
		case reflect.Slice:
			return visit(v, fmt.Sprint(v.Pointer(), v.Len(), v.Cap()), func() string { return each(v.Len(), v.Index) })
		case reflect.Map:
			return visit(v, fmt.Sprint(v.Pointer()), func() string {
				var entries []string
				for key, value := range v.Seq2() {
					entries = append(entries, text(key)+":"+text(value))
				}
				slices.Sort(entries)
				return fmt.Sprint(entries)
			})
		case reflect.Interface:
			return text(v.Elem())
		case reflect.Struct:
			return each(v.NumField(), v.Field)
		case reflect.Array:
			return each(v.Len(), v.Index)
		}
		return fmt.Sprint(v)
	}
	text(reflect.ValueOf(root))
	return seen
}
