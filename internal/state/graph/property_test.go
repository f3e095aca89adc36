package graph

import (
	"bufio"
	"bytes"
	"encoding/json"
	"flag"
	"reflect"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/state/shape"
)

var (
	seeds  = flag.Uint64("seeds", 30, "how many random graphs each property test builds")
	length = flag.Int("length", 100_000, "the nodes of the long list")
)

func codecOf[S any](t testing.TB, list ...Rule) *Codec {
	t.Helper()
	rules, err := NewRules(list)
	require.NoError(t, err)
	c, err := Compile(reflect.TypeFor[S](), rules)
	require.NoError(t, err)
	return c
}

// shot is a snapshot with its hashed bytes.
type shot struct {
	Image
	hashed []byte
}

func take(t testing.TB, c *Codec, state any) *shot {
	t.Helper()
	s := new(shot)
	pieces, err := c.Capture(state, &s.Image, ToRestore)
	require.NoError(t, err)
	s.hashed = bytes.Join(pieces, nil)
	return s
}

func (s *shot) all() []byte { return s.AppendRest(bytes.Clone(s.hashed)) }

func (s *shot) restore(t testing.TB, c *Codec) {
	t.Helper()
	require.NoError(t, c.Restore(&s.Image, Bytes(s.hashed)))
}

// collectHard keeps the collector running until the test ends, so that a pointer which it is not told
// of loses its object.
func collectHard(t *testing.T) {
	before := debug.SetGCPercent(1)
	var stop atomic.Bool
	var group sync.WaitGroup
	group.Go(func() {
		for !stop.Load() {
			runtime.GC()
			runtime.Gosched()
		}
	})
	t.Cleanup(func() {
		stop.Store(true)
		group.Wait()
		debug.SetGCPercent(before)
	})
}

func TestARestorePutsEveryValueBackAtItsAddress(t *testing.T) {
	collectHard(t)
	c := codecOf[world](t)
	for seed := range *seeds {
		b := build(seed)
		var shots []*shot
		var dumps []map[string]string
		for range 4 {
			shots, dumps = append(shots, take(t, c, b.world)), append(dumps, dump(b.world))
			b.change(15)
		}
		state := b.world
		*b = builder{} // from here on, only the snapshots keep the old objects alive
		*state = world{}
		runtime.GC()
		for _, i := range []int{2, 0, 3, 1} {
			shots[i].restore(t, c)
			require.Equal(t, dumps[i], dump(state), "seed %d", seed)
			require.Equal(t, shots[i].all(), take(t, c, state).all(), "seed %d", seed)
		}
	}
}

func TestEqualShapesAtOtherAddressesHaveEqualBytes(t *testing.T) {
	for seed := range *seeds {
		a, b := build(seed), build(seed)
		used := codecOf[world](t) // it builds on its last survey, and a new one cannot
		for range 12 {
			require.Equal(t, take(t, used, a.world).all(), take(t, codecOf[world](t, worldRules...), b.world).all(), "seed %d", seed)
			a.change(1 + int(seed%3))
			b.change(1 + int(seed%3))
		}
	}
}

func TestAChangeShowsInTheBytesAndInTheDiffOrInNeither(t *testing.T) {
	c := codecOf[world](t)
	changes := 0
	for seed := range *seeds {
		b := build(seed)
		for range 10 {
			before, valuesBefore := take(t, c, b.world), dump(b.world)
			b.change(1)
			after := take(t, c, b.world)
			found, err := c.Layout().Diff(before.all(), after.all(), 0)
			require.NoError(t, err, "seed %d", seed)
			require.Equal(t, bytes.Equal(before.hashed, after.hashed), len(found) == 0, "seed %d", seed)
			if len(found) > 0 {
				changes++
				require.NotEqual(t, "value", found[0].Path, "seed %d", seed)
				require.NotEqual(t, valuesBefore, dump(b.world), "seed %d", seed)
			}
		}
	}
	require.Greater(t, changes, int(*seeds)*5)
}

func TestLoadsAndCopiesRebuildTheShapeInOtherMemory(t *testing.T) {
	collectHard(t)
	sender, receiver := codecOf[world](t), codecOf[world](t, worldRules...)
	for seed := range *seeds {
		b := build(seed)
		sent := take(t, sender, b.world)

		loaded := build(seed + 1).world
		origin, err := receiver.NewOrigin(loaded, Shared{})
		require.NoError(t, err, "seed %d", seed)
		require.NoError(t, receiver.Load(origin, sent.all()), "seed %d", seed)

		copied := new(world)
		origin, err = sender.NewSpare(copied, Shared{})
		require.NoError(t, err, "seed %d", seed)
		require.NoError(t, sender.Copy(origin, &sent.Image, sent.AppendLocal(bytes.Clone(sent.hashed)), false), "seed %d", seed)

		b.change(40)
		require.Equal(t, sent.hashed, take(t, receiver, loaded).hashed, "seed %d", seed)
		require.Equal(t, sent.hashed, take(t, sender, copied).hashed, "seed %d", seed)
	}
}

func toJSON(layout shape.Layout, data []byte) []byte {
	var text bytes.Buffer
	out := bufio.NewWriter(&text)
	layout.WriteJSON(out, data, true)
	_ = out.Flush() // a buffer takes all
	return text.Bytes()
}

func TestAnyGraphPrintsAsJSON(t *testing.T) {
	c := codecOf[world](t)
	for seed := range *seeds {
		require.True(t, json.Valid(toJSON(c.Layout(), take(t, c, build(seed).world).all())), "seed %d", seed)
	}
}

func TestALongListTakesNoStack(t *testing.T) {
	type link struct {
		Next  *link
		Value int32
	}
	defer debug.SetMaxStack(debug.SetMaxStack(1 << 20))
	var head link
	last := &head
	for range *length {
		last.Next = &link{Value: 7}
		last = last.Next
	}
	c := codecOf[link](t)
	before := take(t, c, &head)
	last.Value, head.Next.Next.Value = 8, 9
	found, err := c.Layout().Diff(before.all(), take(t, c, &head).all(), 0)
	require.NoError(t, err)
	require.Len(t, found, 2)
	require.Equal(t, "Next.Next.Value", found[0].Path)
	require.Regexp(t, `^Next\.Next\.Next\.\(999\d+ more\)(\.Next)+\.Value$`, found[1].Path)

	head.Next = nil
	before.restore(t, c)
	require.EqualValues(t, 7, last.Value)
	var loaded link
	require.NoError(t, c.Decode(&loaded, before.all()))
	require.True(t, bytes.Equal(before.hashed, take(t, c, &loaded).hashed))
}
