// Package snapshot turns a Go value into canonical bytes, to copy, store, hash and compare it. Equal
// values have equal bytes on every processor. docs/state.md is the manual, and docs/formats.md specifies
// the bytes.
//
// A plain value is made of booleans, integers, strings, arrays, slices and structs, and takes the fast
// path. Unexported fields count, and int is 8 bytes. A nil slice equals an empty one, and neither a
// slice's capacity nor its sharing of memory is kept. Slices may nest 1,000 deep.
//
// A value with pointers, maps, interfaces or funcs is a graph. It is hashed by its shape: what points
// at what counts, and addresses do not. A [Rule] admits floats, and says what to do with the parts that
// are no state. Channels, unsafe.Pointer and reflect.Value are refused without one.
//
// The tag `snapshot:"-"` leaves out a field, such as a pointer to the level, and decoding keeps what
// it holds. Such a field inside a slice's element or a map's is refused.
package snapshot

import (
	"slices"
	"sync"

	"github.com/framelock-go/framelock/internal/state/codec"
	"github.com/framelock-go/framelock/internal/state/digest"
	"github.com/framelock-go/framelock/internal/state/plan"
)

// keptTargets is how many states a Codec remembers the slices of.
const keptTargets = 16

// Codec encodes, decodes, hashes and compares values of S, by a plan that is compiled once.
// Goroutines may share one, though they take turns in Hash and Decode, and with a graph in all.
//
// Append, Hash and Diff panic with an error on a value that [Codec.Check] refuses.
type Codec[S any] struct {
	codec *codec.Codec[S]
	plain *plan.Typed[S] // nil for a graph

	mu      sync.Mutex
	scratch []byte
	targets []target[S] // the latest first
}

type target[S any] struct {
	state  *S
	memory *plan.Memory
}

// NewCodec returns the codec of S, or an error that lists each field in the way and its remedy.
func NewCodec[S any]() (*Codec[S], error) { return NewCodecWith[S]() }

// NewCodecWith is NewCodec under rules, such as those of a game: NewCodecWith[World](game.Snapshot...).
func NewCodecWith[S any](rules ...Rule) (*Codec[S], error) {
	compiled, err := codec.New[S](rules)
	if err != nil {
		return nil, err
	}
	return &Codec[S]{codec: compiled, plain: compiled.Plain}, nil
}

// Check returns an error, with the path, if a state has no bytes for a reason that its type does not
// show: a channel inside an interface, say, or slices that nest too deeply.
func (c *Codec[S]) Check(state *S) (err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.scratch, err = c.codec.AppendCompared(c.scratch[:0], state)
	return err
}

// Append appends the state's canonical bytes to dst.
func (c *Codec[S]) Append(dst []byte, state *S) []byte {
	if c.plain != nil {
		return c.plain.Append(dst, state)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.codec.Append(dst, state)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Decode overwrites the state from canonical bytes, which may come from anywhere. On an error the
// state is unchanged, unless it came from a [Custom] rule's load. The state never shares memory with data.
//
// Into a plain state, Decode writes through a slice only if it made that slice itself, for the same
// place in the same state. So a table that the state points at is safe, and so is the state that this
// one is a shallow copy of, while decoding into one state again and again allocates nothing. For that the
// codec holds on to the last 16 states with strings or slices that it decoded into.
//
// A graph is built of new objects, but for those with a Custom part or a field that is left out, which are
// the state's own at the same path. If the bytes hold funcs, each is the state's at the same path, and all
// such objects are overwritten, so that closures stay true: pass a state as Init leaves it, and give
// its tables an [Asset] rule.
func (c *Codec[S]) Decode(state *S, data []byte) error {
	if _, fixed := c.codec.FixedSize(); fixed {
		return c.plain.Decode(state, data)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.plain == nil {
		return c.codec.Graph.Decode(state, data)
	}
	return c.plain.DecodeWith(state, data, c.memoryOf(state))
}

func (c *Codec[S]) memoryOf(state *S) *plan.Memory {
	i := slices.IndexFunc(c.targets, func(t target[S]) bool { return t.state == state })
	if i < 0 {
		i = min(len(c.targets), keptTargets-1)
		c.targets = append(c.targets[:i], target[S]{state, &plan.Memory{Cautious: true}})
	}
	found := c.targets[i]
	copy(c.targets[1:], c.targets[:i])
	c.targets[0] = found
	return found.memory
}

// Hash returns the BLAKE3-256 hash of the bytes that Append gives. Of a graph's it covers the first part,
// without what peers do not compare.
func (c *Codec[S]) Hash(state *S) Hash {
	if c.plain != nil {
		if view, ok := c.plain.View(state); ok {
			return digest.Sum(view)
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.scratch = must(c.codec.AppendCompared(c.scratch[:0], state))
	return digest.Sum(c.scratch)
}

// Diff returns every place where two states differ: in the order of their fields, and in a graph the
// nearest objects first. Of two slices it compares the lengths, as len(Units), and then the elements
// that both have.
func (c *Codec[S]) Diff(a, b *S) []Difference {
	found := must(c.codec.Diff(c.Append(nil, a), c.Append(nil, b), 0)) // what Append gives is always a value
	var differences []Difference
	for _, d := range found {
		differences = append(differences, Difference(d))
	}
	return differences
}
