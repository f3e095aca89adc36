package graph

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/framelock-go/framelock/internal/state/digest"
	"github.com/framelock-go/framelock/internal/state/shape"
)

// This file puts a map's entries in an order that depends on neither addresses nor Go's own order.

// firstTrial is how many bytes of what an entry leads to are tried at first, to tell it from others.
const firstTrial = 512

// ties is what the writer keeps for ordering maps.
type ties struct {
	waiting []*openMap
	keys    []byte
	ranks   []rank

	// Entries that nothing tells apart are written in an arbitrary order. Whether that matters shows
	// when the state is written again in other orders.
	guessed bool
	guess   int // the map that was first written so
	shuffle func(tied []int)
}

// openMap is a map of which some entries are still to be written.
type openMap struct {
	number  int
	entries run
	left    []int
	heads   []byte
}

// rank is an entry with its sort key, which lies in keys.
type rank struct {
	prefix     uint64 // the key's first bytes
	start, end int
	entry      int
}

// entries writes a map whose keys hold no references at once, and makes any other wait.
func (w *writer) entries(number int) {
	o := &w.image.objects[number]
	m := &openMap{number: number, entries: o.run, left: make([]int, o.count), heads: make([]byte, 0, o.count*o.of.Head)}
	for i := range m.left {
		m.left[i] = i
	}
	if w.keeps && !w.trying {
		w.image.maps = append(w.image.maps, w.maps[w.extents[o.region].copied])
	}
	if key := o.of.key(); key == nil || len(key.base.refs) == 0 || o.count == 0 {
		w.writeByKey(m)
	}
	switch {
	case len(m.left) == 0:
		w.close(m)
	case w.trying:
		w.record(number)
	default:
		w.waiting = append(w.waiting, m)
	}
}

// key returns the type of an entry's key, or nil if that has no bytes.
func (n *node) key() *node {
	if len(n.fields) == 0 || n.Fields[0].Name != "Key" {
		return nil
	}
	return n.fields[0].node
}

func (w *writer) writeEntry(m *openMap, entry int) {
	w.enter(m.number)
	at := len(m.heads)
	w.run(extend(&m.heads, m.entries.of.Head), run{m.entries.index(entry), m.entries.of, 1}, at)
}

func (w *writer) close(m *openMap) {
	records := w.record(m.number)
	*records = append(*records, m.heads...)
}

// writeWaiting writes the maps that wait, and all that they lead to. Each way of ordering is used up
// on all the maps before the next is tried, since an entry of one may number the keys of another.
func (w *writer) writeWaiting() {
	for len(w.waiting) > 0 && w.total <= mostBytes {
		byKey := w.eachWaiting(w.writeByKey)
		byContents := w.eachWaiting(func(m *openMap) {
			w.writeByKey(m)
			w.writeByContents(m)
		})
		if !byKey && !byContents {
			w.writeTied(w.waiting[0])
			w.writeNumbered()
		}
	}
}

// eachWaiting reports whether write took any entry.
func (w *writer) eachWaiting(write func(*openMap)) (progress bool) {
	for i := 0; i < len(w.waiting); i++ {
		m := w.waiting[i]
		before := len(m.left)
		write(m)
		if len(m.left) == 0 {
			w.close(m)
		}
		progress = progress || len(m.left) < before || before == 0
		w.writeNumbered()
	}
	w.waiting = slices.DeleteFunc(w.waiting, func(m *openMap) bool { return len(m.left) == 0 })
	return progress
}

// writeByKey writes, in the order of their keys, the entries whose keys lead only to numbered objects
// and differ from all the others.
func (w *writer) writeByKey(m *openMap) {
	key := m.entries.of.key()
	w.keys, w.ranks = w.keys[:0], w.ranks[:0]
	left := m.left[:0]
	for _, entry := range m.left {
		start := len(w.keys)
		if key != nil && !w.appendKey(key, m.entries.index(entry), 0) {
			left = append(left, entry)
			continue
		}
		var prefix [8]byte
		copy(prefix[:], w.keys[start:])
		w.ranks = append(w.ranks, rank{binary.BigEndian.Uint64(prefix[:]), start, len(w.keys), entry})
	}
	compare := func(a, b rank) int {
		if a.prefix != b.prefix {
			return cmp.Compare(a.prefix, b.prefix)
		}
		return bytes.Compare(w.keys[a.start:a.end], w.keys[b.start:b.end])
	}
	slices.SortFunc(w.ranks, compare)
	for i, r := range w.ranks {
		if i > 0 && compare(w.ranks[i-1], r) == 0 || i+1 < len(w.ranks) && compare(r, w.ranks[i+1]) == 0 {
			left = append(left, r.entry)
		} else {
			w.writeEntry(m, r.entry)
		}
	}
	m.left = left
}

// appendKey appends bytes that sort as the key at p does. It returns false if the key leads to an
// object that has no number yet.
func (w *writer) appendKey(n *node, p pointer, depth int) bool {
	switch n.Kind {
	case shape.Struct:
		for _, f := range n.fields {
			if !w.appendKey(f.node, advance(p, f.mem), depth) {
				return false
			}
		}
	case shape.Array:
		for i := range n.Len {
			if !w.appendKey(n.elem, advance(p, i*n.elem.size), depth) {
				return false
			}
		}
	case shape.String:
		w.keys = appendText(w.keys, *as[string](p))
	case shape.Interface:
		held := w.types.heldBy(n, p)
		if held == nil || held.isFaulted(w.annex) {
			w.keys = appendText(w.keys, "")
			return true
		}
		w.keys = appendText(w.keys, held.name)
		return depth < shape.MaxDepth && w.appendKey(held, held.heldAt(p), depth+1)
	case shape.Asset:
		w.keys = appendText(w.keys, external{of: n, pointer: *as[pointer](p)}.label())
	case shape.Pointer:
		return w.appendPointer(n, *as[pointer](p))
	default:
		if n.Kind.Scalar() {
			w.keys = binary.BigEndian.AppendUint64(w.keys, n.sortable(p)<<(64-8*n.Head))[:len(w.keys)+n.Head]
		}
	}
	return true
}

func (w *writer) appendPointer(n *node, target pointer) bool {
	var number, offset int
	if target != nil && n.elem.Head == 0 {
		number = 1
	} else if target != nil {
		at, found := w.find(n.elem.runAt(target))
		if !found || w.numbers[at.region] == 0 {
			return false
		}
		number, offset = int(w.numbers[at.region]), int(at.offset)
	}
	w.keys = binary.BigEndian.AppendUint64(w.keys, uint64(number)<<32|uint64(offset))
	return true
}

// appendText ends a text with two zeros, and follows each zero in it with a one.
func appendText(dst []byte, text string) []byte {
	for i := range len(text) {
		dst = append(dst, text[i])
		if text[i] == 0 {
			dst = append(dst, 1)
		}
	}
	return append(dst, 0, 0)
}

// sortable returns a scalar's bits such that, as unsigned numbers, they are in the scalars' order.
func (n *node) sortable(p pointer) uint64 {
	bits, sign := n.loadScalar(p), uint64(1)<<(8*n.Head-1)
	switch {
	case n.Kind == shape.Bool || n.Kind.Unsigned():
		return bits
	case n.Kind >= shape.Float32 && bits&sign != 0:
		return ^bits
	}
	return bits ^ sign
}

// writeByContents writes the entries that differ from all the others in what they hold or lead to.
func (w *writer) writeByContents(m *openMap) {
	groups := w.group(m, m.left, firstTrial)
	m.left = nil
	for _, group := range groups {
		if len(group) == 1 {
			w.writeEntry(m, group[0])
		} else {
			m.left = append(m.left, group...)
		}
	}
}

// writeTied writes the first group of a map's entries that nothing tells apart.
func (w *writer) writeTied(m *openMap) {
	slices.Sort(m.left) // so that each writing of the state shuffles the same order
	groups := w.group(m, m.left, firstTrial)
	if !w.annex && !w.guessed {
		w.guessed, w.guess = true, m.number
	}
	if w.shuffle != nil && len(groups[0]) > 1 {
		w.shuffle(groups[0])
	}
	for _, entry := range groups[0] {
		w.writeEntry(m, entry)
	}
	m.left = slices.Concat(groups[1:]...)
}

// group sorts entries by their trials, and returns those with equal ones together. Where trials of so
// many bytes are equal but were cut short, it tries more.
func (w *writer) group(m *openMap, entries []int, budget int) (groups [][]int) {
	type trial struct {
		sum   [32]byte
		cut   bool
		entry int
	}
	trials := make([]trial, len(entries))
	for i, entry := range entries {
		trials[i].entry = entry
		if len(entries) > 1 {
			trials[i].sum, trials[i].cut = w.try(m, entry, budget)
		}
	}
	slices.SortStableFunc(trials, func(a, b trial) int { return bytes.Compare(a.sum[:], b.sum[:]) })
	for len(trials) > 0 {
		first := trials[0]
		var equal []int
		for ; len(trials) > 0 && trials[0].sum == first.sum; trials = trials[1:] {
			equal = append(equal, trials[0].entry)
		}
		if len(equal) > 1 && first.cut && budget < mostBytes/8 {
			groups = append(groups, w.group(m, equal, 8*budget)...)
		} else {
			groups = append(groups, equal)
		}
	}
	return groups
}

// try returns the hash of what would be written if an entry came next: the entry, and the objects that
// it would number, as far as a budget of bytes goes. It leaves the writer as it was.
func (w *writer) try(m *openMap, entry, budget int) (sum [32]byte, cut bool) {
	texts := w.currentTexts()
	before, textBytes, total, faults, empties := w.image.mark(), len(*texts), w.total, len(w.faults), len(w.empties)
	w.trying, w.tried = true, w.tried[:0]
	w.enter(m.number)
	w.run(extend(&w.tried, m.entries.of.Head), run{m.entries.index(entry), m.entries.of, 1}, 0)
	for number := before.objects; number < len(w.image.objects) && !cut; number++ {
		if o := &w.image.objects[number]; o.unhashed == w.annex {
			cut = int64(len(w.tried))+int64(o.count)*int64(o.of.Head) > int64(budget)
			if !cut {
				w.object(number)
			}
		}
	}
	w.tried = append(w.tried, (*texts)[textBytes:]...)
	for _, held := range w.image.dynamics[before.dynamics:] {
		w.tried = appendText(w.tried, held.name)
	}
	if cut {
		w.tried = append(w.tried, 1)
	}
	w.takeBack(before)
	*texts, w.total, w.faults, w.empties, w.trying = (*texts)[:textBytes], total, w.faults[:faults], w.empties[:empties], false
	return digest.Sum(w.tried), cut
}

// takeBack frees the numbers that were given since a mark.
func (w *writer) takeBack(to mark) {
	im := w.image
	for _, o := range im.objects[to.objects:] {
		if o.region >= 0 {
			w.numbers[o.region] = 0
		}
	}
	im.freeTypeIndexes(to)
	im.truncate(to)
}
