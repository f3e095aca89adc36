package convert

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/framelock-go/framelock/internal/state/plan"
)

// Old is a stored value, as a migration reads it. It implements match.Old, which documents it.
type Old struct {
	source
	game    string
	root    plan.Type
	misfits []misfit

	visited map[plan.Type]bool // the places of the layout that the migration has read
	readers map[readerKey]*reader
}

// reader takes the values at one place into one Go type. A migration that loops reuses it.
type reader struct {
	plan *plan.Plan
	pair *pair
}

type readerKey struct {
	from plan.Type
	to   reflect.Type
}

// Game returns the name that the value was stored under.
func (o *Old) Game() string { return o.game }

// Has reports whether there is a value at a path.
func (o *Old) Has(path string) bool {
	_, _, err := o.find(path)
	return err == nil
}

// Read converts the value at a path into what a pointer points to.
func (o *Old) Read(path string, into any) error {
	target := reflect.ValueOf(into)
	if target.Kind() != reflect.Pointer || target.IsNil() {
		return fmt.Errorf("reading the old %s: the target is a %T; pass a pointer to a variable", path, into)
	}
	if err := o.read(path, target.Elem()); err != nil {
		return fmt.Errorf("reading the old %s: %w", path, err)
	}
	return nil
}

func (o *Old) read(path string, target reflect.Value) error {
	way, at, err := o.find(path)
	if err != nil {
		return err
	}
	r, err := o.readerFor(way[len(way)-1], target.Type())
	if err != nil {
		return err
	}
	c := converter{source: o.source}
	if err := c.run(r.pair, at); err != nil {
		return err
	}
	if len(c.misfits) > 0 {
		return c.misfits[0].err
	}
	value, err := r.plan.DecodeAny(c.out)
	if err != nil {
		return err
	}
	target.Set(reflect.ValueOf(value))
	o.noteRead(way, r.pair)
	return nil
}

func (o *Old) readerFor(from plan.Type, to reflect.Type) (*reader, error) {
	if r := o.readers[readerKey{from, to}]; r != nil {
		return r, nil
	}
	p, err := plan.For(to)
	if err != nil {
		return nil, err
	}
	if o.readers == nil {
		o.readers = map[readerKey]*reader{}
	}
	r := &reader{plan: p, pair: matcher{}.match(from, p.Layout().Root())}
	o.readers[readerKey{from, to}] = r
	return r, nil
}

// noteRead settles the misfits on the way to a value that was read, and those in what was read of it.
func (o *Old) noteRead(way []plan.Type, read *pair) {
	if len(o.misfits) == 0 {
		return
	}
	if o.visited == nil {
		o.visited = map[plan.Type]bool{}
	}
	for _, t := range way {
		o.visited[t] = true
	}
	read.walk("", map[*pair]bool{}, func(p *pair, _ string) { o.visited[p.from] = true })
}

// Unsettled returns the first value that did not fit its new type and that no Read has taken, or nil.
func (o *Old) Unsettled() error {
	for _, m := range o.misfits {
		if !o.visited[m.from] {
			return m.err
		}
	}
	return nil
}

// find returns the types along a path, from the root's on, and the place of the last one's head.
func (o *Old) find(path string) (way []plan.Type, at int, err error) {
	way = []plan.Type{o.root}
	for step := range strings.SplitSeq(strings.ReplaceAll(path, "[", ".["), ".") {
		if step == "" {
			continue
		}
		t := way[len(way)-1]
		if strings.HasPrefix(step, "[") {
			t, at, err = o.element(t, at, step)
		} else {
			t, at, err = field(t, at, step)
		}
		if err != nil {
			return nil, 0, err
		}
		way = append(way, t)
	}
	return way, at, nil
}

func field(t plan.Type, at int, name string) (plan.Type, int, error) {
	fields := t.Fields()
	i := slices.IndexFunc(fields, func(f plan.Field) bool { return f.Name == name })
	if i < 0 {
		return t, 0, fmt.Errorf("there is no field %s", name)
	}
	return fields[i].Type, at + fields[i].At, nil
}

func (o *Old) element(t plan.Type, at int, step string) (plan.Type, int, error) {
	digits, closed := strings.CutSuffix(step[1:], "]")
	index, err := strconv.Atoi(digits)
	if err != nil || !closed || !isSequence(t) {
		return t, 0, fmt.Errorf("%s is no index into a %v", step, t)
	}
	count, first := o.contents(t, at)
	if index < 0 || index >= count {
		return t, 0, fmt.Errorf("there is no element %d, of %d", index, count)
	}
	return t.Elem(), first + index*t.Elem().Head(), nil
}
