// Package graph takes snapshots of a state that is not plain: one with pointers, maps, interfaces or
// funcs, or with a rule for one of its parts. docs/formats.md specifies its bytes, and package shape
// reads them.
//
// A capture surveys what the state reaches (survey.go, merge.go), writes it by shape and never by
// address (write.go, heads.go, order.go), and keeps a copy of each object (image.go). A restore writes the copies
// back where they were, so nothing is rebuilt and every pointer stays valid (restore.go). Loading does
// rebuild a state from bytes, in the objects that Init made where it can (load.go, place.go, origin.go).
//
// Recursion follows types and never the data, so a list of any length is safe.
package graph

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/framelock-go/framelock/internal/state/plan"
	"github.com/framelock-go/framelock/internal/state/shape"
)

// Codec captures, restores and loads the states of one type. It is for one goroutine at a time. Each
// state that its methods take is a pointer to that type.
type Codec struct {
	types  *compiler
	root   *node
	layout shape.Layout

	writer writer
	frame  []byte // the lengths and the names that go between the writer's buffers
	pieces [][]byte
	tile   []byte
}

// Compile returns the codec of a type, or one error that lists every field in the way.
func Compile(t reflect.Type, rules *Rules) (*Codec, error) {
	types := newCompiler(rules)
	root := types.compile(t)
	faults := types.faults(root, plan.RootName(t), false)
	for _, listed := range rules.listed {
		// It may be meant for a place that is not hashed. If not, that shows when it is met.
		for _, fault := range types.faults(types.dynamic(listed), "("+listed.String()+")", true) {
			if !slices.Contains(faults, fault) {
				faults = append(faults, fault)
			}
		}
	}
	if err := inTheWay(faults); err != nil {
		return nil, err
	}
	c := &Codec{types: types, root: root, layout: shape.LayoutOf(&root.Type)}
	c.writer.types = types
	if _, err := shape.ParseLayout(c.layout.String()); err != nil {
		return nil, fmt.Errorf("snapshot: %v is too large a type: %w", t, err)
	}
	return c, nil
}

// Layout describes the type without its Go code.
func (c *Codec) Layout() shape.Layout { return c.layout }

// NeedsInit reports whether a copy of a state may have parts that only Init can make.
func (c *Codec) NeedsInit() bool {
	for _, n := range c.types.nodes {
		if n.kept {
			return true
		}
	}
	return len(c.types.rules.customs) > 0
}

// NeverSendable returns an error if the type alone shows that its states cannot be loaded elsewhere.
func (c *Codec) NeverSendable() error {
	return unsendable(obstacles(c.root, plan.RootName(c.root.goType)))
}

// Purpose is what a capture is for.
type Purpose uint8

// The purposes.
const (
	ToEncode  Purpose = iota
	ToRestore         // also to encode
	toReuse           // only its objects count, and the game's own save is not run
)

// Capture takes a snapshot of a state into an image. It returns the hashed bytes in pieces, which are
// valid until the state changes or the codec is used again.
func (c *Codec) Capture(state any, im *Image, purpose Purpose) ([][]byte, error) {
	w := &c.writer
	root := c.root.runAt(reflect.ValueOf(state).UnsafePointer())
	im.root, im.byteType = c.root, c.types.compile(reflect.TypeFor[byte]())
	w.image, w.keeps, w.noCustoms, w.shuffle, w.trying = im, purpose == ToRestore, purpose == toReuse, nil, false
	defer func() { // also if the game's own save panics
		im.freeTypeIndexes(mark{})
		w.image = nil
	}()

	w.take(root)
	if w.extents[w.spots[0].region].region() != root {
		return nil, errors.New("snapshot: the state is part of a larger value that it points at; pass that value")
	}
	w.write()
	if w.guessed && w.faults == nil {
		c.tryOtherOrders()
	}
	if w.total > mostBytes {
		return nil, errors.New("snapshot: the state takes more than 1 GiB; give what is no state a snapshot.Asset rule")
	}
	im.annex = append(appendWord(im.annex, len(w.annexed)), w.annexed...)
	im.annex = append(appendWord(im.annex, len(w.texts[1])), w.texts[1]...)
	if w.faults != nil {
		return nil, c.explain(im)
	}
	return c.gather(), nil
}

// tryOtherOrders writes the state again with its tied entries swapped, and again with them rotated.
// Those two make every order, so if neither changes the bytes, none does.
func (c *Codec) tryOtherOrders() {
	w := &c.writer
	first := bytes.Join(c.gather(), nil)
	swap := func(tied []int) { tied[0], tied[1] = tied[1], tied[0] }
	rotate := func(tied []int) { copy(tied, append(slices.Clone(tied[1:]), tied[0])) }
	for _, shuffle := range []func([]int){swap, rotate} {
		w.takeBack(mark{objects: 1})
		w.shuffle = shuffle
		w.write()
		if !bytes.Equal(first, bytes.Join(c.gather(), nil)) {
			w.faults = append(w.faults, fault{object: w.guess, at: wholeObject, what: " has pointer keys with equal contents, and " +
				"their order matters; give each a field that tells it from the others, or keep them in a slice too"})
			return
		}
	}
}

// wholeObject is the offset of a fault that lies in an object as a whole.
const wholeObject = -1

// gather returns the hashed bytes in pieces.
func (c *Codec) gather() [][]byte {
	w := &c.writer
	c.frame = appendWord(appendWord(c.frame[:0], len(w.large)+w.lent+len(w.small)), len(w.texts[0]))
	c.frame = appendNames(c.frame, w.image.dynamics[:w.image.hashedNames])
	c.pieces = append(c.pieces[:0], c.frame[:shape.Word])
	from := 0
	for _, loan := range w.loans {
		c.pieces = append(c.pieces, w.large[from:loan.at], loan.bytes)
		from = loan.at
	}
	c.pieces = append(c.pieces, w.large[from:], w.small, c.frame[shape.Word:2*shape.Word], w.texts[0], c.frame[2*shape.Word:])
	return c.pieces
}

// explain names the writer's faults by their paths. Of a type that is refused, it names one place.
func (c *Codec) explain(im *Image) error {
	const mostPlaces = 32
	doc, err := im.document(im.AppendLocal(bytes.Join(c.gather(), nil)))
	if err != nil {
		return err
	}
	var faults []string
	places := map[*node]bool{}
	for _, f := range c.writer.faults {
		if places[f.held] || len(places) == mostPlaces {
			continue
		}
		places[f.held] = true
		switch {
		case f.held != nil:
			path := doc.Place(f.object, f.at) + ".(" + f.held.goType.String() + ")"
			faults = append(faults, c.types.faults(f.held, path, f.unhashed)...)
		case f.at == wholeObject:
			faults = append(faults, doc.Home(f.object).Path()+f.what)
		default:
			faults = append(faults, doc.Place(f.object, f.at)+f.what)
		}
	}
	return inTheWay(faults)
}
