package codec

import (
	"reflect"

	"github.com/framelock-go/framelock/internal/state/graph"
	"github.com/framelock-go/framelock/internal/state/plan"
	"github.com/framelock-go/framelock/internal/state/shape"
)

// Converter loads the states of another layout by the names of their fields, where that layout or
// today's is a graph's. Package convert does it between plain ones.
type Converter[S any] struct {
	State *S // what was last converted

	from, to Layout
	graph    *graph.Codec
	origin   *graph.Origin
	old      *graph.Old
}

// NewConverter returns a converter into a state that Init has just made.
func (i *Instance[S]) NewConverter(from Layout) (_ *Converter[S], err error) {
	c := &Converter[S]{State: i.State, from: from, to: i.codec.layout, graph: i.codec.Graph, origin: i.origin}
	if c.graph != nil {
		return c, nil
	}
	c.graph, err = graph.Compile(reflect.TypeFor[S](), i.codec.rules)
	if err != nil {
		return nil, err
	}
	c.origin = c.graph.NewBareOrigin(i.State)
	return c, nil
}

// Convert overwrites State, and returns the old one for a migration to read. game is the name that it
// was stored under.
func (c *Converter[S]) Convert(data []byte, game string) (*graph.Old, error) {
	doc, err := documentOf(c.from, data)
	if err != nil {
		return nil, err
	}
	c.old, err = c.graph.Convert(c.origin, doc, game)
	return c.old, err
}

// Common overwrites State from today's bytes, with zeros in the fields that the last one converted lacked.
func (c *Converter[S]) Common(data []byte) error {
	doc, err := documentOf(c.to, data)
	if err != nil {
		return err
	}
	return c.graph.Common(c.origin, doc, c.old)
}

func documentOf(layout Layout, data []byte) (*shape.Document, error) {
	if plain, ok := layout.(plan.Layout); ok {
		return shape.Lift(plain, data)
	}
	return layout.(shape.Layout).Parse(data)
}

// Changes says how two layouts differ, of which at least one is a graph's.
func Changes(from, to Layout, root string) []string {
	var graphs [2]shape.Layout
	for i, layout := range []Layout{from, to} {
		var err error
		if plain, ok := layout.(plan.Layout); ok {
			graphs[i], err = shape.LiftLayout(plain)
		} else {
			graphs[i] = layout.(shape.Layout)
		}
		if err != nil {
			return []string{root + " has another type"}
		}
	}
	return shape.Changes(graphs[0], graphs[1], root)
}
