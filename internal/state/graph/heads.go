package graph

import (
	"encoding/binary"
	"math"

	"github.com/framelock-go/framelock/internal/state/shape"
)

// This file writes the head of each kind of value.

// run writes the heads of a run, which lie at an offset of the current object.
func (w *writer) run(dst []byte, r run, at int) {
	n := r.of
	switch {
	case n.flat:
		copy(dst, bytesAt(r.at, r.count*n.Head))
		return
	case n.plain && r.count >= worthPacking && n.plan() != nil:
		n.plan().Pack(dst, r.at, r.count)
		return
	}
	moving := w.moving
	w.moving = moving || r.count > 1
	moves := n.moves
	for i := range r.count {
		value, start := r.index(i), i*n.Head
		for j := range moves {
			m := &moves[j]
			offset := start + m.at
			head, p := dst[offset:], advance(value, m.mem)
			switch {
			case m.of == nil:
				copy(head[:m.count], bytesAt(p, m.count))
			case m.nested:
				w.run(head, run{p, m.of, m.count}, at+offset)
			case m.of.Kind == shape.Pointer:
				w.pointer(head, m.of, p, at+offset)
			case m.of.Kind == shape.Interface:
				w.held((*[3 * shape.Word]byte)(head), m.of, p, at+offset)
			default:
				w.leaf(head[:m.of.Head], m.of, p, at+offset)
			}
		}
	}
	w.moving = moving
}

func (w *writer) leaf(head []byte, n *node, p pointer, at int) {
	switch n.Kind {
	case shape.Slice:
		w.slice(head, n, as[sliceHeader](p), at)
	case shape.Map:
		w.mapReference(head, n, *as[pointer](p), at)
	case shape.Unhashed:
		putWord(head, w.embed(n.elem.runAt(p)))
	case shape.String:
		writeText(w, head, *as[string](p))
	case shape.Custom:
		w.custom(head, n, p)
	case shape.Func, shape.Asset, shape.Address:
		putWord(head, w.external(n, p))
	case shape.Opaque:
		head[0] = 0
	case shape.Struct:
		w.image.pools = append(w.image.pools, p)
		w.run(head, n.fields[0].runAt(advance(p, n.fields[0].mem)), at)
	default:
		var word [8]byte
		binary.LittleEndian.PutUint64(word[:], n.loadScalar(p))
		copy(head, word[:])
	}
}

func (w *writer) pointer(head []byte, n *node, p pointer, at int) {
	target := *as[pointer](p)
	if w.link < len(w.links) { // the usual case, without a call
		link := &w.links[w.link]
		if link.address == uintptr(target) && link.tag == n.pointee {
			w.link++
			spot := w.spots[link.extent-1]
			binary.LittleEndian.PutUint64(head, uint64(w.numberOf(spot.region))|uint64(spot.offset)<<32)
			return
		}
	}
	switch {
	case target == nil:
		binary.LittleEndian.PutUint64(head, 0)
	case n.elem.Head == 0:
		binary.LittleEndian.PutUint64(head, 1)
	default:
		w.refer(head, n.elem.runAt(target), at)
	}
}

// refer writes where a run lies: its object and its offset.
func (w *writer) refer(head []byte, r run, at int) (region int32, found bool) {
	target, found := w.follow(r)
	if !found {
		w.unsurveyed(head[:2*shape.Word], at)
		return 0, false
	}
	binary.LittleEndian.PutUint64(head, uint64(w.numberOf(target.region))|uint64(target.offset)<<32)
	return target.region, true
}

// follow is find for the current object's next reference. The survey has mostly met those in the same
// order, and reading on in its links spares a search.
func (w *writer) follow(r run) (at spot, found bool) {
	if w.link < len(w.links) && w.links[w.link].address == r.start() {
		link := &w.links[w.link]
		w.link++
		if link.tag == r.tag() && uint(r.count) < manyValues {
			return w.spots[link.extent-1], true
		}
	}
	return w.find(r)
}

// unsurveyed writes nil for a reference that was not there a moment ago.
func (w *writer) unsurveyed(head []byte, at int) {
	clear(head)
	w.faults = append(w.faults, fault{object: w.current, at: at, what: " changed while it was being saved; " +
		"if it belongs to another goroutine, give what leads to it a snapshot.Asset rule"})
}

func (w *writer) slice(head []byte, n *node, slice *sliceHeader, at int) {
	clear(head)
	if slice.data == nil {
		return
	}
	length, room := slice.len, slice.cap
	r := run{slice.data, n.elem.base, length * n.elem.Count}
	switch {
	case n.elem.Head == 0:
		length = min(length, math.MaxInt32)
		room = length
	case length == 0 && room > 0:
		w.empties = append(w.empties, emptySlice{len(w.image.capacities), run{r.at, r.of, n.elem.Count}})
	case length > 0:
		room = w.referToSlice(head, r, room*n.elem.Count, at) / n.elem.Count
		length = min(length, room)
	}
	putWord(head[2*shape.Word:], length)
	if room > length || length == 0 {
		w.image.capacities = append(w.image.capacities, capacity{object: w.current, at: at, room: min(room, math.MaxInt32)})
	}
}

// referToSlice is refer for a slice. It returns as much of its room as lies before the next region.
func (w *writer) referToSlice(head []byte, r run, room, at int) int {
	index, found := w.refer(head, r, at)
	if !found {
		return 0
	}
	region := &w.extents[index]
	if room == r.count || region.of != r.of {
		return room
	}
	size := uintptr(r.of.size)
	room = int(min(uintptr(room), (w.limit(region)-r.start())/size))
	o := &w.image.objects[w.numbers[index]]
	o.room = max(o.room, int((r.start()-region.start())/size)+room)
	return room
}

// placeEmpties notes which object each empty slice would grow into, as buffer[:0] does.
func (w *writer) placeEmpties() {
	for _, empty := range w.empties {
		e := extent{run: empty.run}
		var target spot
		if w.placeIn(w.merger.regions[0], &e, &target) || w.placeIn(w.merger.regions[1], &e, &target) {
			c := &w.image.capacities[empty.capacity]
			c.target, c.offset = int(w.numbers[target.region]), int(target.offset)
		}
	}
}

func (w *writer) mapReference(head []byte, n *node, identity pointer, at int) {
	clear(head)
	if identity == nil {
		return
	}
	if target, found := w.follow(run{identity, n.elem, aMap}); found {
		putWord(head, w.numberOf(target.region))
	} else {
		w.unsurveyed(head, at)
	}
}

// embed returns the number of the object that an Unhashed value is. That is its region's, so that
// pointers into it hold, unless the region is spoken for.
func (w *writer) embed(r run) int {
	o := object{run: r, role: shape.Memory, region: -1, unhashed: true, embedded: true, sliced: w.moving}
	o.boxed = w.image.objects[w.current].boxed
	target, found := w.find(r)
	if !found || !w.extents[target.region].unhashed || w.extents[target.region].region() != r {
		return w.newObject(o)
	}
	number := &w.numbers[target.region]
	switch {
	case *number == 0:
		o.region = target.region
		*number = int32(w.newObject(o))
	case w.image.objects[*number].embedded || w.trying:
		return w.newObject(o)
	}
	w.image.objects[*number].embedded = true
	return int(*number)
}

func (w *writer) held(head *[3 * shape.Word]byte, n *node, p pointer, at int) {
	clear(head[:])
	held := w.types.heldBy(n, p)
	if held == nil {
		return
	}
	if held.isFaulted(w.annex) {
		w.faults = append(w.faults, fault{object: w.current, at: at, held: held, unhashed: w.annex})
		return
	}
	if held.dynamicIndex == 0 {
		w.image.dynamics = append(w.image.dynamics, held)
		held.dynamicIndex = len(w.image.dynamics)
	}
	putWord(head[:], held.dynamicIndex)
	switch {
	case held.Kind == shape.Pointer:
		w.pointer(head[shape.Word:], held, held.heldAt(p), at)
	case held.Head > 0:
		box := object{run: held.runAt(held.heldAt(p)), role: shape.Box, region: -1, unhashed: w.annex, boxed: true}
		putWord(head[shape.Word:], w.newObject(box))
	}
}

func (w *writer) currentTexts() *[]byte {
	if w.annex {
		return &w.texts[1]
	}
	return &w.texts[0]
}

func writeText[Text string | []byte](w *writer, head []byte, text Text) {
	texts := w.currentTexts()
	clear(head)
	if len(text) > mostBytes-w.total {
		w.total = mostBytes + 1
	} else if len(text) > 0 {
		putWord(head, len(*texts))
		putWord(head[shape.Word:], len(text))
		*texts = append(*texts, text...)
		w.total += len(text)
	}
}

func (w *writer) custom(head []byte, n *node, p pointer) {
	if w.noCustoms {
		clear(head)
		return
	}
	data := n.custom.save(w.saved[:0], p)
	writeText(w, head, data)
	if w.keeps && !w.trying {
		w.image.keepCustom(n, p, data, w.moving, w.image.objects[w.current].boxed)
	}
	if len(data) > cap(w.saved) {
		w.saved = make([]byte, 0, len(data)+len(data)/4) // data itself may be the game's own memory
	}
}

// external returns the number of the label of a func, an asset or a uintptr; 0 for a nil func.
func (w *writer) external(n *node, p pointer) int {
	value := external{of: n}
	if n.Kind == shape.Address {
		value.address = *as[uintptr](p)
	} else {
		value.pointer = *as[pointer](p)
	}
	if n.Kind == shape.Func && value.pointer == nil {
		return 0
	}
	w.image.externals = append(w.image.externals, value)
	return len(w.image.externals)
}
