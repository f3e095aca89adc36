package snapshot_test

import (
	"container/list"
	"errors"
	"math"
	"math/big"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/snapshot"
)

type (
	party struct {
		Leader *actor
		Actors []*actor
		Seen   map[*actor]int
		Any    any
	}
	actor struct {
		Name   string
		Bag    map[string]int
		Weapon weapon
		Friend *actor
	}
	weapon interface{ damage() int }
	sword  struct{ Edge int }
	bow    struct{ Edge int }
)

func (s *sword) damage() int { return s.Edge }
func (b bow) damage() int    { return b.Edge }

func newParty() *party {
	p := &party{Seen: map[*actor]int{}}
	for _, name := range []string{"ann", "bo", "cy", "di"} {
		a := &actor{Name: name, Bag: map[string]int{"gold": 5, "rope": 1}, Weapon: &sword{3}}
		p.Actors, p.Seen[a] = append(p.Actors, a), len(name)
	}
	p.Leader = p.Actors[0]
	return p
}

func with[S any](t testing.TB, rules ...snapshot.Rule) *snapshot.Codec[S] {
	t.Helper()
	codec, err := snapshot.NewCodecWith[S](rules...)
	require.NoError(t, err)
	return codec
}

// sent returns what another process makes of a state, starting from a given one.
func sent[S any](t *testing.T, state, into *S, rules ...snapshot.Rule) *S {
	t.Helper()
	sender, receiver := with[S](t, rules...), with[S](t, rules...)
	require.NoError(t, receiver.Decode(into, sender.Append(nil, state)))
	require.Equal(t, sender.Hash(state), receiver.Hash(into))
	return into
}

func TestADifferenceInAGraphHasItsPath(t *testing.T) {
	for want, change := range map[[3]string]func(*party){
		{`Actors[3].Bag["gold"]`, "5", "6"}:      func(p *party) { p.Actors[3].Bag["gold"]++ },
		{`Actors[1].Bag["rope"]`, "1", "absent"}: func(p *party) { delete(p.Actors[1].Bag, "rope") },
		{`Leader.Bag["key"]`, "absent", "2"}:     func(p *party) { p.Leader.Bag["key"] = 2 },
		{"Actors[2].Weapon.Edge", "3", "4"}:      func(p *party) { p.Actors[2].Weapon.(*sword).Edge++ },
		{"Actors[2].Friend", "nil", "a pointer"}: func(p *party) { p.Actors[2].Friend = p.Leader },
		{"Seen[&Actors[2]]", "2", "9"}:           func(p *party) { p.Seen[p.Actors[2]] = 9 },
		{"Any", "nil", "of type int"}:            func(p *party) { p.Any = 1 },

		{"Actors[2].Weapon", "of type *snapshot_test.sword", "of type snapshot_test.bow"}: func(p *party) { p.Actors[2].Weapon = bow{3} },
		{"Actors[3].Bag", "its own", "the same as Actors[2].Bag"}:                         func(p *party) { p.Actors[3].Bag = p.Actors[2].Bag },
	} {
		changed := newParty()
		change(changed)
		assert.Equal(t, [][3]string{want}, diff(t, newParty(), changed))
	}
}

func TestSlicesThatOverlapAreShapeAndCapacityIsNot(t *testing.T) {
	type views struct {
		A, B []int
		P    *int
	}
	codec := with[views](t)
	array := make([]int, 8)
	apart := codec.Hash(&views{A: make([]int, 2), B: make([]int, 2, 50)})
	assert.Equal(t, apart, codec.Hash(&views{A: array[:2], B: array[2:4]}))
	assert.NotEqual(t, apart, codec.Hash(&views{A: array[:2], B: array[1:3]}))
	assert.NotEqual(t, codec.Hash(&views{A: array, P: &array[1]}), codec.Hash(&views{A: array, P: &array[2]}))
	assert.Equal(t, codec.Hash(&views{}), codec.Hash(&views{A: array[:0]}))

	other := make([]int, 8)
	other[6] = 1
	assert.Equal(t, [][3]string{{"B[4]", "0", "1"}}, diff(t, &views{A: array[:4], B: array[2:]}, &views{A: other[:4], B: other[2:]}))
}

func TestAnAppendMovesALoadedSliceOnlyIfItMovesTheOriginal(t *testing.T) {
	type stack struct {
		Top, Spare []int
		First      *int
		Buffer     [4]int
	}
	s := &stack{Top: make([]int, 1, 3)}
	s.First, s.Spare = &s.Top[0], s.Buffer[1:1:3]
	loaded := sent(t, s, new(stack))
	for _, s := range []*stack{s, loaded} {
		s.Top, s.Spare = append(s.Top, 1, 2), append(s.Spare, 7)
		assert.Same(t, s.First, &s.Top[0])
		assert.Equal(t, [4]int{1: 7}, s.Buffer)
		assert.Equal(t, 2, cap(s.Spare))
	}
}

func TestFuncsAndPointersToNothingGiveWhetherTheyAreNil(t *testing.T) {
	type marks struct {
		F    func() int
		A, B *struct{}
	}
	codec, nothing := with[marks](t), new(struct{})
	one := codec.Hash(&marks{F: func() int { return 1 }, A: nothing, B: nothing})
	assert.Equal(t, one, codec.Hash(&marks{F: func() int { return 2 }, A: nothing, B: &new(struct{ n, _ struct{} }).n}))
	assert.NotEqual(t, one, codec.Hash(&marks{A: nothing, B: nothing}))
	assert.NotEqual(t, one, codec.Hash(&marks{F: func() int { return 1 }, A: nothing}))
}

type key struct {
	N    int
	Next *key
}

type sets struct{ A, B map[*key]int }

func TestPointerKeysGoByTheirContentsUnlessATieMatters(t *testing.T) {
	chain := func(length, last int) *key {
		k := &key{N: last}
		for range length {
			k = &key{Next: k}
		}
		return k
	}
	for name, build := range map[string]func() *sets{
		"contents":       func() *sets { return &sets{A: map[*key]int{{N: 1}: 0, {N: 2}: 0, {N: 3}: 0}} },
		"values":         func() *sets { return &sets{A: map[*key]int{{}: 1, {}: 2, {}: 3}} },
		"far contents":   func() *sets { return &sets{A: map[*key]int{chain(300, 1): 0, chain(300, 2): 0, chain(300, 3): 0}} },
		"a harmless tie": func() *sets { return &sets{A: map[*key]int{{}: 0, {}: 0, {}: 0, {N: 1}: 0}} },
		"a tie in two": func() *sets {
			a, b := new(key), new(key)
			return &sets{map[*key]int{a: 0, b: 0}, map[*key]int{a: 1, b: 1}}
		},
		"the other map": func() *sets {
			a, b := new(key), new(key)
			return &sets{map[*key]int{a: 0, b: 0}, map[*key]int{a: 1, b: 2}}
		},
		"a common pointer": func() *sets { c := new(key); return &sets{A: map[*key]int{{Next: c}: 0, {Next: c}: 0}} },
	} {
		codec := with[sets](t)
		want := codec.Hash(build())
		for range 20 {
			require.Equal(t, want, codec.Hash(build()), name)
		}
		sent(t, build(), new(sets))
	}
	for range 20 {
		a, b, c, d := new(key), new(key), new(key), new(key)
		a.Next, b.Next, c.Next, d.Next = b, a, d, c
		err := with[sets](t).Check(&sets{B: map[*key]int{a: 0, b: 0, c: 0, d: 0}})
		require.ErrorContains(t, err, "snapshot: B has pointer keys with equal contents")
	}
}

func TestOneErrorListsEveryFieldInTheWay(t *testing.T) {
	type vector struct{ X float32 }
	type inner struct {
		Done chan int
		Ends map[uintptr]unsafe.Pointer
	}
	type hidden struct{ Wake chan int }
	type World struct {
		Pos, Vel vector
		Inner    []*inner
		Value    reflect.Value
		Lock     sync.RWMutex
	}
	_, err := snapshot.NewCodecWith[World](snapshot.Types(hidden{}))
	require.Error(t, err)
	lines := strings.Split(err.Error(), "\n\t")
	require.Len(t, lines, 8)
	for i, want := range []string{
		"^snapshot: 7 fields are in the way:$", `^World.Pos.X is a float32.*fixedpoint.Fixed.*snapshot.Floats`, `^World.Vel.X is a float32`,
		`^World.Value is a reflect.Value.*Custom.*Asset`, `^World.Inner\[\].Done is a channel.*Custom.*Asset`,
		`^World.Inner\[\].Ends.\(key\) is a uintptr.*Unhashed`, `^World.Inner\[\].Ends\[\] is an unsafe.Pointer.*Custom.*Asset`,
		`^\(snapshot_test.hidden\).Wake is a channel`,
	} {
		assert.Regexp(t, want, lines[i])
	}
}

func TestWhatShowsOnlyInAValueIsRefusedWithItsPath(t *testing.T) {
	type timer struct{ C chan int }
	p := newParty()
	p.Any = map[string]any{"bell": &timer{}, "speed": 1.5}
	err := with[party](t).Check(p)
	require.ErrorContains(t, err, `Any["bell"].(*snapshot_test.timer).C is a channel`)
	require.ErrorContains(t, err, `Any["speed"].(float64) is a float64`)
	assert.PanicsWithError(t, err.Error(), func() { with[party](t).Append(nil, p) })
}

func TestTypesMayRecurInAnyWay(t *testing.T) {
	type (
		pairs  struct{ Next *[2]pairs }
		trace  struct{ Next *trace }
		nested map[int][]nested
		ring   *ring
		state  struct {
			Pairs  pairs
			Trace  *trace
			Nested nested
			Ring   ring
		}
	)
	s := &state{pairs{new([2]pairs)}, &trace{new(trace)}, nested{}, nil}
	s.Pairs.Next[1].Next, s.Trace.Next.Next, s.Nested[1], s.Ring = s.Pairs.Next, s.Trace, []nested{s.Nested}, &s.Ring
	loaded := sent(t, s, new(state), snapshot.Unhashed[trace]())
	assert.Same(t, loaded.Trace, loaded.Trace.Next.Next)
}

func TestWrongRulesAreRefused(t *testing.T) {
	for want, rules := range map[string][]snapshot.Rule{
		"a zero Rule":              {{}},
		"value 1 of Types is nil":  {snapshot.Types(1, nil)},
		"needs both save and load": {snapshot.Custom[actor](nil, nil)},
		"two Asset rules":          {snapshot.Asset[actor](nil, nil), snapshot.Asset[actor](nil, nil)},
		"write Asset[":             {snapshot.Asset[*actor](nil, nil)},
	} {
		_, err := snapshot.NewCodecWith[party](rules...)
		assert.ErrorContains(t, err, want)
	}
}

func TestFloatsAreHashedBitForBit(t *testing.T) {
	type body struct {
		X float64
		Y float32
	}
	type graph struct {
		Body *body
		ByX  map[float64]int
		Z    complex64
	}
	plain := with[body](t, snapshot.Floats())
	assert.Len(t, plain.Append(nil, &body{}), 12)
	assert.Equal(t, []snapshot.Difference{{Path: "X", A: "0", B: "-0"}, {Path: "Y", A: "0.1", B: "+Inf"}},
		plain.Diff(&body{Y: 0.1}, &body{X: math.Copysign(0, -1), Y: float32(math.Inf(1))}))
	loaded := sent(t, &graph{&body{1.5, 2}, map[float64]int{math.NaN(): 1, math.NaN(): 2, -1: 3}, 1 + 2i}, new(graph), snapshot.Floats())
	assert.Equal(t, complex64(1+2i), loaded.Z)
	assert.Len(t, loaded.ByX, 3)
}

func TestWhatOnlyAnUnhashedValueLeadsToIsSentButNotCompared(t *testing.T) {
	type notes struct {
		Count int
		Seen  []*actor
		Log   list.List
		Any   any
	}
	type state struct {
		Notes notes
		Hero  *actor
		Each  []notes
	}
	rules := []snapshot.Rule{snapshot.Unhashed[notes](), snapshot.Types(bow{})}
	codec := with[state](t, rules...)
	bare, noted := &state{Hero: &actor{}, Each: make([]notes, 2)}, &state{Hero: &actor{}, Each: make([]notes, 2)}
	noted.Notes = notes{Count: 3, Seen: []*actor{{Name: "ghost"}, noted.Hero}, Any: bow{2}}
	noted.Notes.Log.PushBack("line")
	noted.Each[1].Count = 8
	assert.Equal(t, codec.Hash(bare), codec.Hash(noted))
	assert.Empty(t, codec.Diff(bare, noted))

	loaded := sent(t, noted, new(state), rules...)
	assert.Same(t, loaded.Hero, loaded.Notes.Seen[1])
	assert.Equal(t, "ghost", loaded.Notes.Seen[0].Name)
	assert.Equal(t, 8, loaded.Each[1].Count)
	assert.Equal(t, "line", loaded.Notes.Log.Remove(loaded.Notes.Log.Front()))
	assert.Zero(t, loaded.Notes.Log.Len())

	noted.Hero.Name = "seen by both"
	assert.NotEqual(t, codec.Hash(bare), codec.Hash(noted))
}

type sprite struct {
	name   string
	pixels chan byte
}

func spriteRule(sprites map[string]*sprite) snapshot.Rule {
	return snapshot.Asset(func(s *sprite) string { return s.name }, func(name string) *sprite { return sprites[name] })
}

func TestAnAssetGoesByItsName(t *testing.T) {
	type scene struct{ Things []struct{ Look *sprite } }
	ours, theirs := &sprite{name: "tree"}, &sprite{name: "tree", pixels: make(chan byte)}
	state := &scene{Things: []struct{ Look *sprite }{{ours}, {nil}}}
	data := with[scene](t, spriteRule(nil)).Append(nil, state)

	var loaded scene
	require.ErrorContains(t, with[scene](t, spriteRule(nil)).Decode(&loaded, data), `Things[0].Look is the asset "tree"; the find function`)
	require.Nil(t, loaded.Things)
	require.NoError(t, with[scene](t, spriteRule(map[string]*sprite{"tree": theirs})).Decode(&loaded, data))
	assert.Same(t, theirs, loaded.Things[0].Look)
	assert.Nil(t, loaded.Things[1].Look)
}

func TestAStateThatCannotBeSentNamesTheFieldAndTheRule(t *testing.T) {
	type handle struct{ Address uintptr }
	type state struct {
		Weapon weapon
		Look   *sprite
		Handle handle
		OnHit  func()
	}
	codec := with[state](t, snapshot.Asset[sprite](nil, nil), snapshot.Unhashed[handle]())
	err := codec.Decode(new(state), codec.Append(nil, &state{&sword{}, &sprite{}, handle{1}, func() {}}))
	for _, want := range []string{
		`Weapon holds a \*snapshot_test.sword; .*snapshot.Types`, `Look is an asset without a name; .*snapshot.Asset\[snapshot_test.sprite\]`,
		`Handle.Address is a uintptr.*snapshot.Custom`, `OnHit is a func, and Init leaves none at that path`,
	} {
		assert.Regexp(t, want, err)
	}
}

type machine struct {
	Counter *struct{ N int }
	Bump    func()
	Phase   func() int
}

func intro() int { return 1 }
func fight() int { return 2 }

func newMachine() *machine {
	counter := &struct{ N int }{}
	return &machine{Counter: counter, Bump: func() { counter.N++ }, Phase: intro}
}

func TestLoadingReusesObjectsSoThatClosuresStayTrue(t *testing.T) {
	played := newMachine()
	played.Bump()
	loaded := sent(t, played, newMachine())
	loaded.Bump()
	assert.Equal(t, 2, loaded.Counter.N)

	played.Phase = fight
	codec := with[machine](t)
	assert.Regexp(t, `Phase is the func ".*fight .*Init leaves ".*intro `, codec.Decode(loaded, codec.Append(nil, played)))
	assert.Equal(t, 2, loaded.Counter.N, "a refusal changes nothing")
}

func TestDecodingAGraphWithoutClosuresWritesThroughNoTable(t *testing.T) {
	table := &actor{Name: "template"}
	sent(t, &party{Leader: &actor{Name: "other"}}, &party{Leader: table})
	assert.Equal(t, "template", table.Name)
}

var bigRule = snapshot.Custom(
	func(dst []byte, n *big.Int) []byte { return n.Append(dst, 10) },
	func(n *big.Int, data []byte) error {
		if _, ok := n.SetString(string(data), 10); !ok {
			return errors.New("it is no number")
		}
		return nil
	})

func TestACustomValueIsItsOwnBytesWhereverItLies(t *testing.T) {
	type bank struct {
		Total    big.Int
		Pointer  *big.Int
		Accounts map[string]big.Int
		Any      any
	}
	build := func(total int64) *bank {
		return &bank{*big.NewInt(total), big.NewInt(2), map[string]big.Int{"a": *big.NewInt(3)}, *big.NewInt(4)}
	}
	rules := []snapshot.Rule{bigRule, snapshot.Types(big.Int{})}
	assert.Equal(t, build(1), sent(t, build(1), new(bank), rules...))
	assert.Equal(t, []snapshot.Difference{{Path: "Total", A: "2 bytes with [30] from byte 1", B: "2 bytes with [31] from byte 1"}},
		with[bank](t, rules...).Diff(build(10), build(11)))

	data := with[bank](t, rules...).Append(nil, build(777))
	err := with[bank](t, rules...).Decode(new(bank), []byte(strings.Replace(string(data), "777", "7x7", 1)))
	assert.EqualError(t, err, "snapshot: Total: Custom[big.Int] could not load it: it is no number")
}

func TestLocksArePassedOver(t *testing.T) {
	type plain struct {
		sync.Mutex
		N int16
	}
	type graph struct {
		Lock sync.RWMutex
		Via  *sync.RWMutex
		Once sync.Once
	}
	held := &plain{N: 5}
	held.Lock()
	assert.Equal(t, []byte{0, 0, 0, 0, 0, 0, 0, 0, 5, 0}, with[plain](t).Append(nil, held))
	assert.False(t, sent(t, &plain{N: 6}, held).TryLock())

	g := new(graph)
	g.Via = &g.Lock
	free := with[graph](t).Hash(g)
	g.Lock.Lock()
	g.Once.Do(func() {})
	assert.Equal(t, free, with[graph](t).Hash(g))
	loaded := sent(t, g, new(graph))
	assert.Same(t, &loaded.Lock, loaded.Via)
	assert.True(t, loaded.Lock.TryLock())
}

func TestComponentsMayBeKeptByTheirTypes(t *testing.T) {
	type entity map[reflect.Type]any
	e := entity{reflect.TypeFor[bow](): bow{1}, reflect.TypeFor[*sword](): &sword{2}, reflect.TypeFor[int](): nil}
	assert.Equal(t, &e, sent(t, &e, new(entity), snapshot.Types(bow{}, sword{})))
}

func TestATimeNeedsNoRule(t *testing.T) {
	type clock struct{ At time.Time }
	at := time.Unix(1e9, 0)
	assert.True(t, at.Equal(sent(t, &clock{at}, new(clock)).At))
}

func TestNewCodecIsStillAFunctionValueWithoutArguments(t *testing.T) {
	maker := snapshot.NewCodec[party]
	assert.Equal(t, reflect.TypeFor[func() (*snapshot.Codec[party], error)](), reflect.TypeOf(maker))
}
