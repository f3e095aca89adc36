package graph

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"

	"github.com/framelock-go/framelock/internal/state/shape"
)

// Old is a stored state of another layout, as a migration reads it. It implements match.Old, which
// documents it.
type Old struct {
	loader  *loader
	game    string
	misfits problems
	read    map[string]bool // paths, without their indexes and keys
}

// Convert is Load for a document of any layout. It leaves zero what does not fit its new type, and
// returns the old state for a migration to read. game is the name that it was stored under.
func (c *Codec) Convert(o *Origin, doc *shape.Document, game string) (*Old, error) {
	l := c.newLoader(doc)
	l.tolerant = true
	if err := l.into(o); err != nil {
		return nil, err
	}
	return &Old{loader: c.newLoader(doc), game: game, misfits: l.misfits, read: map[string]bool{}}, nil
}

// Common is Load with zeros in the fields that an old state had no place for.
func (c *Codec) Common(o *Origin, doc *shape.Document, old *Old) error {
	l := c.newLoader(doc)
	l.dropped, l.tolerant = old.loader.added(), true
	return l.into(o)
}

// Game returns the name that the state was stored under.
func (o *Old) Game() string { return o.game }

// Has reports whether there is a value at a path.
func (o *Old) Has(path string) bool {
	_, err := o.loader.doc.Find(path)
	return err == nil
}

// Read converts the value at a path into what a pointer points to. What that value refers to is built anew.
func (o *Old) Read(path string, into any) error {
	target := reflect.ValueOf(into)
	if target.Kind() != reflect.Pointer || target.IsNil() {
		return fmt.Errorf("reading the old %s: the target is a %T; pass a pointer to a variable", path, into)
	}
	v, err := o.loader.doc.Find(path)
	if err != nil {
		return fmt.Errorf("reading the old %s: %w", path, err)
	}
	n := o.loader.types.compile(target.Type().Elem())
	if n.Kind != shape.Pointer && n.Kind != shape.Interface && n.Kind != shape.Unhashed {
		v = v.Through()
	}
	value := n.allocate(1)
	o.loader.begin()
	o.loader.value(v, n, value)
	if err := o.loader.finish(); err != nil {
		return fmt.Errorf("reading the old %s: %w", path, err)
	}
	target.Elem().Set(valueAt(n.goType, value))
	if o.misfits.places != nil {
		o.read[general(path)], o.read[general(v.Path())] = true, true
	}
	return nil
}

var keys = regexp.MustCompile(`\[("(\\.|[^"])*"|[^]]*)]`)

// general returns a path without its indexes and keys, and with a dot after each step.
func general(path string) string {
	if path == "" || path == "value" {
		return ""
	}
	return keys.ReplaceAllString(path, "") + "."
}

// Unsettled returns the first value that did not fit its new type and that no Read has taken, or nil.
func (o *Old) Unsettled() error {
	for i, place := range o.misfits.places {
		path, settled := general(place.Path()), false
		for read := range o.read {
			settled = settled || strings.HasPrefix(path, read) || strings.HasPrefix(read, path)
		}
		if !settled {
			return errors.New(place.Path() + o.misfits.whats[i])
		}
	}
	return nil
}
