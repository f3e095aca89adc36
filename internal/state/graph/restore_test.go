package graph

import (
	"bytes"
	"io"
	"math/big"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestARestoreWritesNothingThatIsUnchanged(t *testing.T) {
	type lookup struct {
		Damage [2000]int32
		ByName map[string]int
		Name   string
	}
	type state struct {
		N        int
		Table    *lookup
		Constant any // its value lies in read-only memory
		Err      error
	}
	table := &lookup{ByName: map[string]int{"a": 1}, Name: "shared"}
	var group sync.WaitGroup
	for range 2 { // the race detector is the judge
		group.Go(func() {
			c, s := codecOf[state](t), &state{Table: table, Constant: [3]string{"a", "b", "c"}, Err: io.EOF}
			for range 20 {
				before := take(t, c, s)
				s.N, s.Constant, s.Err = s.N+table.ByName["a"]+int(table.Damage[9]), nil, nil
				before.restore(t, c)
				assert.Equal(t, state{Table: table, Constant: [3]string{"a", "b", "c"}, Err: io.EOF}, *s)
			}
		})
	}
	group.Wait()
}

func TestARestorePassesOverLocksAndLeftOutFieldsAndEmptiesPools(t *testing.T) {
	type entity struct {
		HP    int
		Lock  sync.Mutex
		Drawn int `snapshot:"-"`
	}
	type state struct {
		Hero *entity
		Free sync.Pool
	}
	c, s := codecOf[state](t), &state{Hero: &entity{HP: 1}, Free: sync.Pool{New: func() any { return "new" }}}
	before := take(t, c, s)
	s.Hero.HP, s.Hero.Drawn = 2, 9
	s.Hero.Lock.Lock()
	for range 10 {
		s.Free.Put(s.Hero)
	}
	before.restore(t, c)
	assert.Equal(t, []int{1, 9}, []int{s.Hero.HP, s.Hero.Drawn})
	assert.False(t, s.Hero.Lock.TryLock())
	assert.Equal(t, "new", s.Free.Get())
}

func TestCustomValuesThatHaveChangedPlacesAreRestored(t *testing.T) {
	type state struct {
		List  []big.Int
		ByKey map[int]big.Int
		Any   any
	}
	c := codecOf[state](t, Custom(
		func(dst []byte, n *big.Int) []byte { return n.Append(dst, 10) },
		func(n *big.Int, data []byte) error { return n.UnmarshalText(data) }))
	s := &state{[]big.Int{*big.NewInt(1), *big.NewInt(2)}, map[int]big.Int{1: *big.NewInt(3)}, *big.NewInt(4)}
	before := take(t, c, s)
	s.List, s.ByKey[1], s.Any = append(s.List[:0], s.List[1:]...), *big.NewInt(5), nil
	before.restore(t, c)
	assert.Equal(t, before.hashed, take(t, c, s).hashed)
}

func TestLongPlainPartsAreNotCopied(t *testing.T) {
	type state struct {
		Next   *state
		Tiles  [1 << 16]byte
		Padded []padded
		Name   string
	}
	c, s := codecOf[state](t), &state{Padded: make([]padded, 1<<12)}
	before := take(t, c, s)
	assert.Less(t, before.Size(), 2048)

	s.Next, s.Tiles[50_000], s.Padded[3000].B, s.Name = &state{}, 1, 2, "changed"
	assert.Equal(t, before.hashed[100:50_000], take(t, c, s).hashed[100:50_000], "a new object moves no large one")
	before.restore(t, c)
	assert.Equal(t, &state{Padded: make([]padded, 1<<12)}, s)
}

func TestManySlicesOfOneArrayAreScannedOnce(t *testing.T) {
	type state struct{ Tails [][]*int }
	array := make([]*int, 3000)
	s := new(state)
	for i := range array {
		array[i] = new(int)
		s.Tails = append(s.Tails, array[i:])
	}
	c := codecOf[state](t)
	assert.Less(t, len(take(t, c, s).hashed), 60*len(array))
	assert.Less(t, len(c.writer.links), 3*len(array))
}

type (
	stats struct {
		Damage int
		Sound  *string
	}
	fighter struct {
		Weapon, Shield *stats
		Own            *int
	}
)

var clang, twang = "clang", "twang"

var swordStats, bowStats, shieldStats = stats{5, &clang}, stats{5, &twang}, stats{0, new("thud")}

func TestLoadingNeverWritesToWhatInitOnlyFound(t *testing.T) {
	start := func() *fighter { return &fighter{&swordStats, &shieldStats, new(int)} }
	c, loaded := codecOf[fighter](t), start()
	own := loaded.Own
	shared, err := c.Shared(start(), loaded)
	require.NoError(t, err)
	origin, err := c.NewOrigin(loaded, shared)
	require.NoError(t, err)

	loaded.Own = nil
	require.NoError(t, c.Load(origin, take(t, c, &fighter{&bowStats, &shieldStats, new(7)}).all()))
	assert.Equal(t, "clang", *swordStats.Sound)
	assert.Equal(t, bowStats, *loaded.Weapon)
	assert.Same(t, &shieldStats, loaded.Shield)
	assert.Same(t, own, loaded.Own)
	assert.Equal(t, 7, *own)
}

func TestACopyFindsAFieldBehindOneThatIsLeftOut(t *testing.T) {
	type entity struct {
		Drawn int `snapshot:"-"`
		HP    int
	}
	type state struct {
		Hero *entity
		Bar  []*int
	}
	c, live, copied := codecOf[state](t), &state{Hero: &entity{}}, new(state)
	live.Bar = []*int{&live.Hero.HP}
	shot := take(t, c, live)
	origin, err := c.NewSpare(copied, Shared{})
	require.NoError(t, err)
	require.NoError(t, c.Copy(origin, &shot.Image, shot.AppendLocal(slices.Clone(shot.hashed)), false))
	assert.Same(t, &copied.Hero.HP, copied.Bar[0])
}

func TestASpareKeepsOnlyWhatInitAloneCanMake(t *testing.T) {
	type state struct {
		Units []*padded
		Level *int `snapshot:"-"`
	}
	level := new(int)
	spare := &state{[]*padded{{}}, level}
	_, err := codecOf[state](t).NewSpare(spare, Shared{})
	require.NoError(t, err)
	assert.Equal(t, &state{Level: level}, spare)
}

func TestACopyNeedsNoRuleForSending(t *testing.T) {
	type handle struct{ Address uintptr }
	type entity struct {
		Look   *bytes.Buffer
		Image  *int `snapshot:"-"`
		Handle handle
		Any    any
		Call   func(int) string
	}
	c := codecOf[[]*entity](t, Asset[bytes.Buffer](nil, nil), Unhashed[handle]())
	live := []*entity{{new(bytes.Buffer), new(int), handle{9}, &padded{A: 1}, strconv.Itoa}}
	shot := take(t, c, &live)
	var copied []*entity
	origin, err := c.NewSpare(&copied, Shared{})
	require.NoError(t, err)
	require.NoError(t, c.Copy(origin, &shot.Image, shot.AppendLocal(slices.Clone(shot.hashed)), true))

	assert.Same(t, live[0].Look, copied[0].Look)
	assert.Same(t, live[0].Image, copied[0].Image)
	assert.NotSame(t, live[0].Any, copied[0].Any)
	assert.Equal(t, handle{9}, copied[0].Handle)
	assert.Equal(t, shot.hashed, take(t, c, &copied).hashed)
}
