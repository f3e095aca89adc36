// Package snapshot turns a plain Go value into canonical bytes, to copy, store, hash and compare it.
// Equal values have equal bytes on every processor. docs/formats.md specifies them.
//
// A plain value is made of booleans, integers, strings, arrays, slices and structs. Unexported
// fields count, and int is 8 bytes. A nil slice equals an empty one, and neither a slice's capacity
// nor its sharing of memory is kept. Slices may nest 1,000 deep. Floats, maps, pointers and
// interfaces are refused.
//
// The tag `snapshot:"-"` leaves out a field, such as a pointer to the level, and decoding keeps what
// it holds. Such a field inside a slice's element is refused.
package snapshot

import (
	"slices"
	"sync"

	"github.com/framelock-go/framelock/internal/state/digest"
	"github.com/framelock-go/framelock/internal/state/plan"
)

// keptTargets is how many states a Codec remembers the slices of.
const keptTargets = 16

// Codec encodes, decodes, hashes and compares values of S, by a plan that is compiled once.
// Goroutines may share one, though they take turns in Hash and Decode.
type Codec[S any] struct {
	plan *plan.Typed[S]

	mu      sync.Mutex
	scratch []byte
	targets []target[S] // the latest first
}

type target[S any] struct {
	state  *S
	memory *plan.Memory
}

// NewCodec returns the codec of S, or an error that names a field that is not plain and the remedy.
func NewCodec[S any]() (*Codec[S], error) {
	p, err := plan.Of[S]()
	if err != nil {
		return nil, err
	}
	return &Codec[S]{plan: p}, nil
}

// Append appends the state's canonical bytes to dst.
func (c *Codec[S]) Append(dst []byte, state *S) []byte { return c.plan.Append(dst, state) }

// Decode overwrites the state from canonical bytes, which may come from anywhere. On an error the
// state is unchanged. The state never shares memory with data.
//
// Decode writes through a slice only if it made that slice itself, for the same place in the same
// state. So a table that the state points at is safe, and so is the state that this one is a shallow
// copy of, while decoding into one state again and again allocates nothing. For that the codec holds
// on to the last 16 states with strings or slices that it decoded into.
func (c *Codec[S]) Decode(state *S, data []byte) error {
	if _, fixed := c.plan.FixedSize(); fixed {
		return c.plan.Decode(state, data)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.plan.DecodeWith(state, data, c.memoryOf(state))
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

// Hash returns the BLAKE3-256 hash of the bytes that Append gives.
func (c *Codec[S]) Hash(state *S) Hash {
	if view, ok := c.plan.View(state); ok {
		return digest.Sum(view)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.scratch = c.plan.Append(c.scratch[:0], state)
	return digest.Sum(c.scratch)
}

// Diff returns every place where two states differ, in the order of their fields. Of two slices it
// compares the lengths, as len(Units), and then the elements that both have.
func (c *Codec[S]) Diff(a, b *S) []Difference {
	found, err := c.plan.Diff(c.Append(nil, a), c.Append(nil, b), 0)
	if err != nil {
		panic(err) // what Append gives is always a value
	}
	var differences []Difference
	for _, d := range found {
		differences = append(differences, Difference(d))
	}
	return differences
}
