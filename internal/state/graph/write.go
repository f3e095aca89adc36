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
