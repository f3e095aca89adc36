// Package codec picks the path that a game's state takes, and is the one face of both: package plan's
// for a plain type, and package graph's for any other.
package codec

import (
	"bufio"
	"bytes"
	"reflect"
	"strings"

	"github.com/framelock-go/framelock/internal/state/graph"
	"github.com/framelock-go/framelock/internal/state/plan"
	"github.com/framelock-go/framelock/internal/state/shape"
)

// Layout reads a state's canonical bytes without its Go code. It is a plan.Layout or a shape.Layout.
type Layout interface {
	// String returns a text that is equal exactly when layouts are.
	String() string
	// FixedSize returns the length of every state's bytes, if they have one.
	FixedSize() (int, bool)
	// Check returns an error unless data is the bytes of one state.
	Check(data []byte) error
	// Compared returns the part of a state's bytes that peers compare, and Hash its BLAKE3 hash.
	Compared(data []byte) []byte
	Hash(data []byte) [32]byte
	// Diff returns the first places, up to limit, where two states differ; all if limit is 0.
	Diff(a, b []byte, limit int) ([]plan.Difference, error)
	// WriteJSON writes bytes that have passed Check.
	WriteJSON(out *bufio.Writer, data []byte, indented bool)
}

// ParseLayout reads what a layout's String gave, from a source that nobody vouches for.
func ParseLayout(text string) (Layout, error) {
	if strings.HasPrefix(text, shape.Prefix) {
		return shape.ParseLayout(text)
	}
	return plan.ParseLayout(text)
}

// ErrUnsendable marks an error which says that a state cannot be rebuilt from its bytes.
var ErrUnsendable = graph.ErrUnsendable

// Type is what a [Codec] knows without its type parameter.
type Type struct {
	plain  *plan.Plan
	graph  *graph.Codec
	rules  *graph.Rules
	layout Layout
}

// Layout describes the states' bytes.
func (t *Type) Layout() Layout { return t.layout }

// FixedSize is [Layout.FixedSize].
func (t *Type) FixedSize() (int, bool) { return t.layout.FixedSize() }

// Diff is [Layout.Diff].
func (t *Type) Diff(a, b []byte, limit int) ([]plan.Difference, error) {
	return t.layout.Diff(a, b, limit)
}

// Hash is [Layout.Hash].
func (t *Type) Hash(data []byte) [32]byte { return t.layout.Hash(data) }

// PartsHash returns the hash that peers compare, of bytes that are Valid. It is Hash, unless the state
// is plain and has large slices.
func (t *Type) PartsHash(data []byte) [32]byte {
	if t.plain != nil {
		return t.plain.PartsHash(data)
	}
	return t.Hash(data)
}

// Equal reports whether two states' bytes are equal in what peers compare.
func (t *Type) Equal(a, b []byte) bool {
	return bytes.Equal(t.layout.Compared(a), t.layout.Compared(b))
}

// Valid reports whether bytes are a state's. A graph's may still be unfit to load.
func (t *Type) Valid(data []byte) bool {
	if t.plain != nil {
		return t.plain.Valid(data)
	}
	return t.layout.Check(data) == nil
}

// Floats returns how this process computes with floats, or "" if the state may hold none.
func (t *Type) Floats() string {
	if !t.rules.Floats() {
		return ""
	}
	return graph.Fingerprint()
}

// ExplainFloats says in what two results of Floats differ, and what to do.
func ExplainFloats(a, b string) string { return graph.Explain(a, b) }

// NeverSendable returns an error if the type alone shows that its states cannot be loaded elsewhere.
func (t *Type) NeverSendable() error {
	if t.plain != nil {
		return nil
	}
	return t.graph.NeverSendable()
}

// NeedsInit reports whether a copy of a state has parts that only Init can make.
func (t *Type) NeedsInit() bool {
	if t.plain != nil {
		return t.plain.LeavesOut()
	}
	return t.graph.NeedsInit()
}

// Codec encodes the states of S. Exactly one of its paths is set. With Graph, it is for one goroutine
// at a time.
type Codec[S any] struct {
	*Type
	Plain *plan.Typed[S]
	Graph *graph.Codec

	image graph.Image
}

// New returns the codec of S under some snapshot.Rules, or one error that lists every field in the way.
func New[S any, R graph.AnyRule](list []R) (*Codec[S], error) {
	rules, err := graph.NewRules(list)
	if err != nil {
		return nil, err
	}
	t, compile := reflect.TypeFor[S](), plan.For
	if rules.Floats() {
		compile = plan.WithFloats
	}
	if p, err := compile(t); err == nil && !rules.Touch(t) {
		return &Codec[S]{Type: &Type{plain: p, rules: rules, layout: p.Layout()}, Plain: &plan.Typed[S]{Plan: p}}, nil
	}
	g, err := graph.Compile(t, rules)
	if err != nil {
		return nil, err
	}
	return &Codec[S]{Type: &Type{graph: g, rules: rules, layout: g.Layout()}, Graph: g}, nil
}

// Append appends a state's canonical bytes. It panics with a plan.Fault on what shows only in a value,
// such as a channel in an interface.
func (c *Codec[S]) Append(dst []byte, state *S) []byte {
	dst, err := c.AppendCompared(dst, state)
	if err != nil {
		panic(plan.Fault{Err: err})
	}
	if c.Graph != nil {
		return c.image.AppendRest(dst)
	}
	return dst
}

// Encode is Append with an error in place of the panic.
func (c *Codec[S]) Encode(dst []byte, state *S) (_ []byte, err error) {
	defer plan.Catch(&err)
	return c.Append(dst, state), nil
}

// AppendCompared appends the part of a state's bytes that peers compare.
func (c *Codec[S]) AppendCompared(dst []byte, state *S) (_ []byte, err error) {
	if c.Plain != nil {
		defer plan.Catch(&err)
		return c.Plain.Append(dst, state), nil
	}
	pieces, err := c.Graph.Capture(state, &c.image, graph.ToEncode)
	for _, piece := range pieces {
		dst = append(dst, piece...)
	}
	return dst, err
}
