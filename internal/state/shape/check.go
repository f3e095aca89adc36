package shape

import (
	"errors"
	"math"
)

// A type such as [1][1][1]bool has many values in few bytes. These bound how many a state may have.
const (
	stepsForEachByte = 4
	spareSteps       = 1 << 24
)

var (
	errDense     = errors.New("their types nest too deeply for their size")
	errBool      = errors.New("a bool is neither 0 nor 1")
	errText      = errors.New("a string lies outside the texts")
	errLabel     = errors.New("a func or an asset has no label")
	errReference = errors.New("a reference leads to no object of its type")
	errUnreached = errors.New("no earlier object refers to an object")
)

// checker holds each value against the objects that it refers to.
type checker struct {
	*Document

	// What is left of each bounds the work of every later walk.
	textBytes, labelBytes int64
	steps                 int64 // a value takes one, and a reference one for each level that it leads into
}

func (d *Document) check() error {
	if d.Len() == 0 {
		return errRecord
	}
	root := &d.objects[1]
	if root.Type != d.root.Base || root.Count != d.root.Count || root.Unhashed {
		return errRecord
	}
	root.Role = Memory
	c := checker{Document: d, textBytes: int64(len(d.texts[0]) + len(d.texts[1])), steps: spareSteps}
	for _, label := range d.Labels {
		c.labelBytes += int64(len(label))
	}
	for _, o := range d.objects[1:] {
		c.steps += stepsForEachByte*int64(len(o.heads)) - int64(o.Count)*o.Type.parts
	}
	for number := 1; number <= d.Len(); number++ {
		if d.objects[number].Role == unreached {
			return errUnreached
		}
		if err := d.Whole(number).eachSlot(c.value); err != nil {
			return err
		}
	}
	if c.steps < 0 {
		return errDense
	}
	return nil
}

// eachSlot visits the values of a run that are more than any number, until visit fails.
func (r Run) eachSlot(visit func(Value) error) error {
	slots := r.Type.slots
	for i := 0; i < r.Count && len(slots) > 0; i++ {
		for _, s := range slots {
			var err error
			v := Value{r.doc, s.of, r.Object, r.At + i*r.Type.Head + s.at}
			if s.count > 1 || s.of.Kind == Struct {
				err = Run{v, s.count}.eachSlot(visit)
			} else {
				err = visit(v)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *checker) value(v Value) error {
	head := v.Head()
	switch v.Type.Kind {
	case Bool:
		if head[0] > 1 {
			return errBool
		}
	case String, Custom:
		at, length := int64(word(head)), int64(word(head[Word:]))
		c.textBytes -= length
		if at+length > int64(len(v.texts())) || c.textBytes < 0 {
			return errText
		}
	case Func, Asset, Address:
		return c.label(v)
	case Pointer, Slice:
		return c.memory(v)
	case Map:
		return c.entries(v)
	case Unhashed:
		return c.embedded(v)
	case Interface:
		return c.held(v)
	}
	return nil
}

func (c *checker) label(v Value) error {
	if v.IsNil() && v.Type.Kind == Func {
		return nil
	}
	if v.IsNil() || v.Label() >= len(c.Labels) {
		return errLabel
	}
	c.labelBytes -= int64(len(c.Labels[v.Label()]))
	if c.labelBytes < 0 {
		return errLabel
	}
	return nil
}

func (c *checker) memory(v Value) error {
	if v.Len() == 0 || v.Type.Elem.Head == 0 {
		return nil
	}
	if int64(v.Len())*int64(v.Type.Elem.Head) > math.MaxInt32 {
		return errReference
	}
	target, found := v.target()
	if !found {
		return errReference
	}
	if of := c.objects[target.Object].Type; of != target.Type {
		c.steps -= int64(of.Depth)
	}
	if c.steps < 0 {
		return errDense
	}
	return c.reach(v, target.Object, Memory)
}

func (c *checker) entries(v Value) error {
	number := word(v.Head())
	if number == 0 {
		return nil
	}
	if number > c.Len() || c.objects[number].Type != v.Type.Elem {
		return errReference
	}
	o := &c.objects[number]
	if o.Type.Head == 0 && o.Count > 1 {
		return errReference
	}
	return c.reach(v, number, Entries)
}

func (c *checker) embedded(v Value) error {
	number := word(v.Head())
	if !c.isExactly(number, v.Type.Elem) || c.objects[number].Embedded || !c.objects[number].Unhashed {
		return errReference
	}
	c.objects[number].Embedded = true
	return c.reach(v, number, Memory)
}

func (c *checker) held(v Value) error {
	index := word(v.Head())
	if index == 0 {
		return nil
	}
	if index > len(c.dynamic) {
		return errReference
	}
	t := c.dynamic[index-1]
	if t.Kind == Pointer {
		return c.memory(v.Held())
	}
	if t.Head == 0 {
		return nil
	}
	number := word(v.Head()[Word:])
	if !c.isExactly(number, t) || c.objects[number].Role != unreached {
		return errReference
	}
	return c.reach(v, number, Box)
}

// isExactly reports whether an object is one value of a type.
func (c *checker) isExactly(number int, t *Type) bool {
	return number >= 1 && number <= c.Len() && c.objects[number].Type == t.Base && c.objects[number].Count == t.Count
}

// reach gives an object its role. What is hashed leads to what is not only through an Unhashed.
func (c *checker) reach(from Value, number int, role Role) error {
	o := &c.objects[number]
	hidden := o.Unhashed && !c.objects[from.Object].Unhashed && from.Type.Kind != Unhashed
	if hidden || o.Role != unreached && o.Role != role {
		return errReference
	}
	o.Role = role
	return nil
}
