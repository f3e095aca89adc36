package shape

import (
	"bytes"
	"encoding/binary"

	"github.com/framelock-go/framelock/internal/state/plan"
)

// Mismatch is a way in which two values at the same path differ.
type Mismatch uint8

// The mismatches.
const (
	Contents Mismatch = iota // of scalars, strings or Customs; or one of two references is nil
	Length
	Dynamic // interfaces hold different types
	Sharing // references lead to different places
	OnlyInA // a map's entry; b is the other map
	OnlyInB // likewise; a is the other map
)

// Pairing walks two documents side by side, from their roots, and gives each object of the one the
// object at the same path in the other. Their layouts may differ.
type Pairing struct {
	// Differ is told of each difference. The walk ends when it returns false.
	Differ func(a, b Value, how Mismatch) bool
	// Follow, if set, is told of each two assets, each two funcs that are not nil, and each two references that agree.
	Follow func(a, b Value)
	// Unhashed makes the walk enter what the hash leaves out.
	Unhashed bool

	// Partner has the number in b of each object of a, or 0.
	Partner []int

	taken   []bool // by b's number
	fields  map[[2]*Type][]int
	queue   []int
	partial [][2]Value // references that wait for their objects to be paired through whole ones
	keyed   []int      // maps that wait for the objects in their keys
	stopped bool
}

// Walk fills Partner.
func (p *Pairing) Walk(a, b *Document) {
	p.Partner, p.taken = make([]int, a.Len()+1), make([]bool, b.Len()+1)
	p.fields = map[[2]*Type][]int{}
	p.Partner[1], p.taken[1] = 1, true
	p.values(a.Root(), b.Root())
	for !p.stopped {
		switch {
		case len(p.queue) > 0:
			number := pop(&p.queue)
			p.objects(a.Whole(number), b.Whole(p.Partner[number]))
		case len(p.partial) > 0:
			references := pop(&p.partial)
			p.link(references[0], references[1])
		case len(p.keyed) > 0:
			number := pop(&p.keyed)
			p.entries(a.Whole(number), b.Whole(p.Partner[number]))
		default:
			return
		}
	}
}

func pop[T any](queue *[]T) T {
	first := (*queue)[0]
	*queue = (*queue)[1:]
	return first
}

func (p *Pairing) differ(a, b Value, how Mismatch) { p.stopped = p.stopped || !p.Differ(a, b, how) }

func (p *Pairing) objects(a, b Run) {
	if a.doc.objects[a.Object].Role != Entries {
		p.runs(a, b)
		return
	}
	if a.Type.Head > 0 && a.Type.Fields[0].Type.refers() {
		p.keyed = append(p.keyed, a.Object)
		return
	}
	p.entries(a, b)
}

// refers reports whether a value may hold a pointer.
func (t *Type) refers() bool {
	for _, s := range t.slots {
		if s.of.Kind >= Interface {
			return true
		}
	}
	return false
}

func (p *Pairing) runs(a, b Run) {
	a.Count = min(a.Count, b.Count)
	b.Count = a.Count
	if a.Type.Head == 0 || len(a.Type.slots) == 0 && bytes.Equal(a.Heads(), b.Heads()) {
		return
	}
	for i := 0; i < a.Count && !p.stopped; i++ {
		p.values(a.Index(i), b.Index(i))
	}
}

func (p *Pairing) values(a, b Value) {
	kind := a.Type.Kind
	if kind != b.Type.Kind {
		p.differ(a, b, Dynamic)
		return
	}
	switch kind {
	case Struct:
		p.structs(a, b)
	case Array:
		p.arrays(a, b)
	case String, Custom:
		if !bytes.Equal(a.Text(), b.Text()) {
			p.differ(a, b, Contents)
		}
	case Address, Opaque:
	case Asset:
		if p.Follow != nil {
			p.Follow(a, b)
		}
	case Unhashed:
		if p.Unhashed {
			p.link(a, b)
		}
	case Slice:
		if a.Len() != b.Len() {
			p.differ(a, b, Length)
		}
		p.references(a, b)
	case Pointer, Map, Func, Interface:
		p.nillable(a, b)
	default:
		if !bytes.Equal(a.Head(), b.Head()) {
			p.differ(a, b, Contents)
		}
	}
}

func (p *Pairing) arrays(a, b Value) {
	if a.Type.Count == b.Type.Count {
		p.runs(a.Elements(), b.Elements())
		return
	}
	p.differ(a, b, Length)
	for i := 0; i < min(a.Len(), b.Len()) && a.Type.Head > 0 && !p.stopped; i++ {
		p.values(a.Elem(i), b.Elem(i))
	}
}

func (p *Pairing) structs(a, b Value) {
	key := [2]*Type{a.Type, b.Type}
	partners, known := p.fields[key]
	if !known {
		partners = MatchFields(a.Type, b.Type)
		p.fields[key] = partners
	}
	for i, partner := range partners {
		if partner >= 0 && !p.stopped {
			p.values(a.Field(i), b.Field(partner))
		}
	}
}

// MatchFields returns for each field of an old struct the index of the field that takes its value in
// a new one, or -1.
func MatchFields(old, now *Type) []int {
	from, to := make([]plan.Field, len(old.Fields)), make([]plan.Field, len(now.Fields))
	partners := make([]int, len(from))
	for i, f := range old.Fields {
		from[i].Name, partners[i] = f.Name, -1
	}
	for i, f := range now.Fields {
		to[i].Name, to[i].Was = f.Name, f.Was
	}
	for i, source := range plan.Sources(from, to) {
		if source >= 0 {
			partners[source] = i
		}
	}
	return partners
}

func (p *Pairing) nillable(a, b Value) {
	switch kind := a.Type.Kind; {
	case a.IsNil() && b.IsNil():
	case kind == Interface && (a.IsNil() || b.IsNil() || a.doc.Names[a.Dynamic()] != b.doc.Names[b.Dynamic()]):
		p.differ(a, b, Dynamic)
	case a.IsNil() || b.IsNil():
		p.differ(a, b, Contents)
	case kind == Func && p.Follow != nil:
		p.Follow(a, b)
	case kind == Interface && a.Held().Type.Kind == Pointer:
		p.values(a.Held(), b.Held())
	default:
		p.references(a, b)
	}
}

func (p *Pairing) references(a, b Value) {
	switch targetA, targetB := a.Target(), b.Target(); {
	case targetA.Object == 0 || targetB.Object == 0:
	case targetA.whole() && targetB.whole():
		p.link(a, b)
	default:
		p.partial = append(p.partial, [2]Value{a, b})
	}
}

// link pairs the objects of two references, unless either has a partner.
func (p *Pairing) link(a, b Value) {
	targetA, targetB := a.Target(), b.Target()
	wholeA, wholeB := a.doc.Whole(targetA.Object), b.doc.Whole(targetB.Object)
	alike := wholeA.Type.Kind == wholeB.Type.Kind && (targetA.Type == wholeA.Type) == (targetB.Type == wholeB.Type)
	if p.Partner[targetA.Object] == 0 && !p.taken[targetB.Object] && alike {
		p.Partner[targetA.Object], p.taken[targetB.Object] = targetB.Object, true
		p.queue = append(p.queue, targetA.Object)
	}
	if p.Partner[targetA.Object] != targetB.Object || targetA.At != targetB.At {
		p.differ(a, b, Sharing)
	} else if p.Follow != nil {
		p.Follow(a, b)
	}
}

// entries pairs two maps' entries by key. Those whose keys lead to objects without partners go by order.
func (p *Pairing) entries(a, b Run) {
	inB := map[string][]int{}
	for i := range b.Count {
		key := p.identity(b.Index(i), false)
		inB[key] = append(inB[key], i)
	}
	keys := make([]string, a.Count)
	for i := range keys {
		keys[i] = p.identity(a.Index(i), true)
	}
	matched := make([]bool, b.Count)
	for i, key := range keys {
		list := inB[key]
		if len(list) == 0 {
			p.differ(a.Index(i), b.Value, OnlyInA)
			continue
		}
		matched[list[0]], inB[key] = true, list[1:]
		p.values(a.Index(i), b.Index(list[0]))
	}
	for i := range matched {
		if !matched[i] {
			p.differ(a.Value, b.Index(i), OnlyInB)
		}
	}
}

func (p *Pairing) identity(entry Value, inA bool) string {
	key, found := entry.Named("Key")
	if !found {
		return ""
	}
	return string(p.appendKey(nil, key, inA, 0))
}

func (p *Pairing) appendKey(dst []byte, v Value, inA bool, depth int) []byte {
	switch kind := v.Type.Kind; {
	case depth > MaxDepth || v.Type.Head == 0:
	case kind.Scalar():
		dst = binary.AppendUvarint(dst, v.Bits())
	case kind == String || kind == Custom:
		dst = append(binary.AppendUvarint(dst, uint64(len(v.Text()))), v.Text()...)
	case kind == Struct:
		for i := range v.Type.Fields {
			dst = p.appendKey(dst, v.Field(i), inA, depth+1)
		}
	case kind == Array:
		for i := range v.Len() {
			dst = p.appendKey(dst, v.Elem(i), inA, depth+1)
		}
	case kind == Interface && !v.IsNil():
		name := v.doc.Names[v.Dynamic()]
		dst = p.appendKey(append(dst, name[max(0, len(name)-64):]...), v.Held(), inA, depth+1)
	case kind == Pointer && !v.IsNil():
		dst = p.appendPointer(append(dst, '&'), v.Target(), inA)
	default:
		dst = append(dst, 0)
	}
	return dst
}

// appendPointer names an object by its number in b.
func (p *Pairing) appendPointer(dst []byte, target Run, inA bool) []byte {
	number := 0
	if inA {
		number = p.Partner[target.Object]
	} else if p.taken[target.Object] {
		number = target.Object
	}
	return binary.AppendUvarint(binary.AppendUvarint(dst, uint64(number)), uint64(target.At))
}
