package graph

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/framelock-go/framelock/internal/state/shape"
)

// mostBytes bounds what one state takes, so that each offset fits a word. Values that interfaces
// share are written once for each, so a small state could otherwise fill the memory.
const mostBytes = math.MaxInt32 / 2

// writer turns a surveyed state into canonical bytes. Objects are numbered as references to them are
// met, and written in that order, so it needs no stack.
type writer struct {
	survey
	image *Image

	keeps     bool // the image is for restoring
	noCustoms bool // the state may not be fit to save
	trying    bool // what is written will be taken back
	ties

	next    int  // the first object that the walk has not come to
	link    int  // the next of the survey's links, if the current object was scanned whole
	current int  // the object that is being written
	annex   bool // the walk has come to the unhashed objects
	moving  bool // the values that are being written may change places with others
	total   int  // bytes
	faults  []fault

	large, small, annexed, tried []byte // records
	loans                        []loan
	lent                         int // bytes in loans
	texts                        [2][]byte
	saved                        []byte // for a Custom to write in
	empties                      []emptySlice
}

// loan is a run of the state's own memory that belongs before large[at].
type loan struct {
	at    int
	bytes []byte
}

// fault is a place whose value cannot be written. Its path is found from the bytes afterwards.
type fault struct {
	object, at int
	held       *node // the refused type that an interface holds, if that is the fault
	unhashed   bool
	what       string
}

// emptySlice is one that has room, which may lie in an object that has no number yet.
type emptySlice struct {
	capacity int // its index in the image
	run
}

func putWord(dst []byte, value int) { binary.LittleEndian.PutUint32(dst, uint32(value)) }

func appendWord(dst []byte, value int) []byte {
	return binary.LittleEndian.AppendUint32(dst, uint32(value))
}

// extend makes a buffer longer, and returns the new part, which holds anything.
func extend(buffer *[]byte, size int) []byte {
	start := len(*buffer)
	*buffer = slices.Grow(*buffer, size)[:start+size]
	return (*buffer)[start:]
}

// write writes the whole state, once.
func (w *writer) write() {
	before := w.image.reset()
	w.large, w.small, w.annexed = w.large[:0], w.small[:0], w.annexed[:0]
	w.texts[0], w.texts[1] = w.texts[0][:0], w.texts[1][:0]
	w.loans, w.empties, w.faults, w.waiting = w.loans[:0], w.empties[:0], nil, nil
	w.lent, w.total, w.annex, w.guessed = 0, 0, false, false

	w.numberOf(w.spots[0].region)
	w.walk()
	w.image.hashedNames = len(w.image.dynamics)
	w.annex = true
	w.walk()
	w.placeEmpties()
	w.image.forget(before)
}

// walk writes the hashed objects, or the others.
func (w *writer) walk() {
	w.next = 1
	w.writeNumbered()
	w.writeWaiting()
}

func (w *writer) writeNumbered() {
	for ; w.next < len(w.image.objects) && w.total <= mostBytes; w.next++ {
		if w.image.objects[w.next].unhashed == w.annex {
			w.object(w.next)
		}
	}
}

// numberOf returns the number of a region's object, which it makes if need be.
func (w *writer) numberOf(region int32) int {
	if w.numbers[region] == 0 {
		w.number(region)
	}
	return int(w.numbers[region])
}

func (w *writer) number(region int32) {
	r := &w.extents[region]
	w.numbers[region] = int32(len(w.image.objects))
	o := push(&w.image.objects)
	o.run, o.original, o.room, o.region, o.firstLink, o.role = r.region(), nil, r.length, region, r.firstLink, shape.Memory
	o.unhashed, o.sliced, o.embedded, o.boxed = w.annex, r.sliced, false, false
	if r.count == aMap {
		o.run, o.role, o.original = w.maps[r.copied].entries, shape.Entries, r.at
	}
}

func (w *writer) newObject(o object) int {
	w.image.objects = append(w.image.objects, o)
	return len(w.image.objects) - 1
}

// object writes one object's record, unless it is a map that has to wait.
func (w *writer) object(number int) {
	o := &w.image.objects[number]
	w.enter(number)
	if int64(o.count)*int64(o.of.Head+1) > mostBytes {
		w.total = mostBytes + 1
		return
	}
	if o.role == shape.Entries {
		w.entries(number)
		return
	}
	restored := o.role == shape.Memory && o.region >= 0 && !w.trying
	r, records := o.run, w.record(number)
	if restored && records == &w.large {
		w.bulk(r, 0)
		return
	}
	w.run(extend(records, r.count*r.of.Head), r, 0)
	if restored && w.keeps {
		w.image.keep(r)
	}
}

func (w *writer) enter(number int) {
	o := &w.image.objects[number]
	w.current, w.link = number, int(o.firstLink)
	w.moving = o.count > 1 || o.sliced
}

// record starts an object's record, and returns the buffer that its heads go to.
func (w *writer) record(number int) *[]byte {
	o := &w.image.objects[number]
	size := o.count * o.of.Head
	records := &w.small
	switch {
	case w.trying:
		records = &w.tried
	case w.annex:
		records = &w.annexed
	case size >= large:
		records = &w.large
	}
	if o.of.objectIndex == 0 {
		w.image.objectTypes = append(w.image.objectTypes, o.of)
		o.of.objectIndex = len(w.image.objectTypes)
	}
	header := extend(records, shape.RecordHeader)
	putWord(header, number)
	putWord(header[shape.Word:], o.of.objectIndex-1)
	putWord(header[2*shape.Word:], o.count)
	w.total += shape.RecordHeader + size
	return records
}

// bulk is run for a large object. Its long plain parts are restored from the canonical bytes, so they
// are not copied again, and those that are flat not at all.
func (w *writer) bulk(r run, at int) {
	size := r.count * r.of.Head
	switch {
	case r.of.plain && size >= large && (r.of.flat || r.of.plan() != nil):
		w.image.bulks = append(w.image.bulks, bulk{r, shape.Word + len(w.large) + w.lent})
		if r.of.flat {
			w.loans = append(w.loans, loan{len(w.large), bytesAt(r.at, size)})
			w.lent += size
		} else {
			w.run(extend(&w.large, size), r, at)
		}
	case r.of.bulky:
		for i := range r.count {
			for _, m := range r.of.moves {
				w.bulk(m.runAt(r.index(i), w.image.byteType), at+i*r.of.Head+m.at)
			}
		}
	default:
		w.run(extend(&w.large, size), r, at)
		if w.keeps {
			w.image.keep(r)
		}
	}
}

// runAt returns what a move carries of the value at p.
func (m *move) runAt(p pointer, byteType *node) run {
	if m.of == nil {
		return run{advance(p, m.mem), byteType, m.count}
	}
	return run{advance(p, m.mem), m.of, m.count}
}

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
