package convert

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/framelock-go/framelock/internal/state/plan"
	"github.com/framelock-go/framelock/match"
)

var errTooLarge = fmt.Errorf("in today's types it is over the limit of %d bytes", match.MaxState)

// Convert returns an old value's bytes in the new layout. A value that does not fit its new type is an
// error that names the field.
func (m *Mapping) Convert(data []byte) ([]byte, error) {
	converted, old, err := m.Begin(data, "")
	if err != nil {
		return nil, err
	}
	return converted, old.Unsettled()
}

// Begin is Convert for a game that has a migration. It leaves zero what does not fit, and returns the
// old value for the migration to read. game is the name that the value was stored under.
func (m *Mapping) Begin(data []byte, game string) ([]byte, *Old, error) {
	if err := m.from.Check(data); err != nil {
		return nil, nil, err
	}
	old := &Old{game: game, root: m.from.Root(), source: newSource(m.from.Root(), data)}
	c := converter{source: old.source}
	if err := c.run(m.root, 0); err != nil {
		return nil, nil, err
	}
	old.misfits = c.misfits
	return c.out, old, nil
}

// Common returns a value of the new layout with zeros in all that the old layout has no place for.
// Two such values differ only in the fields that both layouts have.
func (m *Mapping) Common(data []byte) ([]byte, error) {
	if err := m.to.Check(data); err != nil {
		return nil, err
	}
	c := converter{source: newSource(m.to.Root(), data), filtering: true}
	err := c.run(m.root, 0)
	return c.out, err
}

// converter writes a new value. Its methods take the place of a head in the source, and the place in
// out of the head that it becomes, which is there already and zero. They append its tail.
type converter struct {
	source
	filtering bool // the source has the new layout too

	out      []byte
	tooLarge bool
	path     []pathStep
	misfits  []misfit
	reported map[*pair]bool
}

// pathStep is a field's name, or an index if the name is empty.
type pathStep struct {
	name  string
	index int
}

// misfit is the first value at one place of the old layout that does not fit its new type.
type misfit struct {
	from plan.Type
	err  error
}

func (c *converter) run(root *pair, at int) error {
	if dst, ok := c.grow(1, root.to.Head()); ok {
		c.value(root, at, dst)
	}
	if c.tooLarge {
		return errTooLarge
	}
	return nil
}

// grow appends zeros for count heads, and returns the place of the first.
func (c *converter) grow(count, head int) (first int, ok bool) {
	first = len(c.out)
	if c.tooLarge || int64(count)*int64(head) > int64(match.MaxState-first) {
		c.tooLarge = true
		return 0, false
	}
	c.out = append(c.out, make([]byte, count*head)...)
	return first, true
}

// typeOf returns the type that the source has at a pair.
func (c *converter) typeOf(p *pair) plan.Type {
	if c.filtering {
		return p.to
	}
	return p.from
}

func (c *converter) value(p *pair, at, dst int) {
	switch {
	case p.clash:
		c.misfit(p, func() string { return fmt.Sprintf("was %v and is now %v", p.from, p.to) })
	case p.same, c.filtering && isNumber(p.to):
		copy(c.out[dst:], c.data[at:at+p.to.Head()])
	case p.elem != nil:
		c.sequence(p, at, dst)
	case p.to.Class() == plan.Struct:
		c.structure(p, at, dst)
	case p.to.Class() == plan.String:
		c.text(p, at, dst)
	case !convertNumber(c.out[dst:], p.to, c.data[at:], p.from):
		c.misfit(p, func() string { return fmt.Sprintf("is %s, which does not fit %v", p.from.Format(c.data[at:]), p.to) })
	}
}

func (c *converter) structure(p *pair, at, dst int) {
	for i := range p.fields {
		field := &p.fields[i]
		offset := field.from.At
		if c.filtering {
			offset = field.to.At
		}
		c.path = append(c.path, pathStep{name: field.to.Name})
		c.value(field.pair, at+offset, dst+field.to.At)
		c.path = c.path[:len(c.path)-1]
	}
}

func (c *converter) text(p *pair, at, dst int) {
	size, first := c.contents(p.to, at)
	if start, ok := c.grow(size, 1); ok {
		binary.LittleEndian.PutUint32(c.out[dst:], uint32(size))
		copy(c.out[start:], c.data[first:first+size])
	}
}

func (c *converter) sequence(p *pair, at, dst int) {
	from := c.typeOf(p)
	count, first := c.contents(from, at)
	fromHead, toHead := from.Elem().Head(), p.to.Elem().Head()
	if c.filtering && p.from.Class() == plan.Array {
		count = min(count, p.from.Len())
	}
	switch {
	case p.to.Class() == plan.Slice:
		start, ok := c.grow(count, toHead)
		if !ok {
			return
		}
		binary.LittleEndian.PutUint32(c.out[dst:], uint32(count))
		dst = start
	case count <= p.to.Len():
	case from.Class() == plan.Array && allZero(c.data[first+p.to.Len()*fromHead:first+count*fromHead]):
		count = p.to.Len() // an array may lose the elements that it never used
	default:
		c.misfit(p, func() string { return fmt.Sprintf("has %d elements, which do not fit %v", count, p.to) })
		return
	}
	if p.elem.same {
		copy(c.out[dst:], c.data[first:first+count*fromHead])
		return
	}
	if fromHead == 0 && toHead == 0 {
		count = min(count, 1) // they may clash, but all are alike, and there may be billions
	}
	for i := 0; i < count && !c.tooLarge; i++ {
		c.path = append(c.path, pathStep{index: i})
		c.value(p.elem, first+i*fromHead, dst+i*toHead)
		c.path = c.path[:len(c.path)-1]
	}
}

func allZero(data []byte) bool {
	return !slices.ContainsFunc(data, func(b byte) bool { return b != 0 })
}

func (c *converter) misfit(p *pair, why func() string) {
	if c.reported[p] {
		return
	}
	if c.reported == nil {
		c.reported = map[*pair]bool{}
	}
	c.reported[p] = true
	c.misfits = append(c.misfits, misfit{from: p.from, err: errors.New(spell(c.path) + " " + why())})
}

func spell(path []pathStep) string {
	if len(path) == 0 {
		return "the value"
	}
	var b strings.Builder
	for _, step := range path {
		if step.name == "" {
			fmt.Fprintf(&b, "[%d]", step.index)
		} else {
			b.WriteString("." + step.name)
		}
	}
	return strings.TrimPrefix(b.String(), ".")
}
