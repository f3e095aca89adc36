package codec

import "github.com/framelock-go/framelock/internal/state/graph"

// Instance is a state that Init made, with what it takes to overwrite it from bytes.
type Instance[S any] struct {
	State *S

	codec  *Codec[S]
	origin *graph.Origin // nil if the state is plain
}

// NewInstance takes a state that Init has just made. shared is for a graph alone.
func (c *Codec[S]) NewInstance(state *S, shared graph.Shared) (_ *Instance[S], err error) {
	i := &Instance[S]{State: state, codec: c}
	if c.Graph != nil {
		i.origin, err = c.Graph.NewOrigin(state, shared)
	}
	return i, err
}

// NewSpare is NewInstance for a state that will only take copies of snapshots. Until then, it keeps
// nothing but what only Init can make.
func (c *Codec[S]) NewSpare(state *S, shared graph.Shared) (_ *Instance[S], err error) {
	i := &Instance[S]{State: state, codec: c}
	if c.Graph != nil {
		i.origin, err = c.Graph.NewSpare(state, shared)
	} else if _, fixed := c.FixedSize(); !fixed {
		c.Plain.Restore(state, c.Plain.Append(nil, new(S)), nil)
	}
	return i, err
}

// Origin returns a graph as Init left it.
func (i *Instance[S]) Origin() *graph.Origin { return i.origin }

// Load overwrites the state from bytes that nobody vouches for. On an error it is unchanged, unless a
// Custom's load failed.
func (i *Instance[S]) Load(data []byte) error {
	if i.origin == nil {
		return i.codec.Plain.Decode(i.State, data)
	}
	return i.codec.Graph.Load(i.origin, data)
}

// Loadable returns an error, with the field and the rule that mends it, if a state's bytes are not
// enough to rebuild it in another process.
func (i *Instance[S]) Loadable(data []byte) error {
	if i.origin == nil {
		return nil
	}
	return i.codec.Graph.Loadable(i.origin, data)
}
