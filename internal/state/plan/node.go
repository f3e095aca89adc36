package plan

import "math"

type kind uint8

const (
	kindBool kind = iota
	kindInt8
	kindInt16
	kindInt32
	kindInt64
	kindInt
	kindFixed
	kindUint8
	kindUint16
	kindUint32
	kindUint64
	kindUint
	kindFloat32
	kindFloat64
	kindString
	kindSlice
	kindArray
	kindStruct
)

const (
	countSize = 4             // bytes of a string's or a slice's count
	maxCount  = math.MaxInt32 // also of a head's bytes, so that both fit an int everywhere
)

// leaves has the name in a layout, and the size of the head, of each kind that has no parts.
var leaves = [...]struct {
	name string
	head int
}{
	kindBool: {"bool", 1}, kindFixed: {"fixed", 8}, kindString: {"string", countSize},
	kindInt8: {"int8", 1}, kindInt16: {"int16", 2}, kindInt32: {"int32", 4}, kindInt64: {"int64", 8},
	kindUint8: {"uint8", 1}, kindUint16: {"uint16", 2}, kindUint32: {"uint32", 4}, kindUint64: {"uint64", 8},
	kindInt: {"int", 8}, kindUint: {"uint", 8}, kindFloat32: {"float32", 4}, kindFloat64: {"float64", 8},
}

// node is one place in a type. Nodes form a tree, except that a slice may be met again below itself.
type node struct {
	kind   kind
	length int     // of an array
	elem   *node   // of an array or a slice
	fields []field // of a struct
	head   int     // bytes of the head

	tailed  bool      // the head has counts
	checked bool      // the head has bytes that can be out of range
	scanned []scanned // of a struct or an array: its parts that are tailed or checked

	native // zero in a layout that was parsed
	naming // likewise
}

type field struct {
	name string
	at   int // in the struct's head
	*node
}

// scanned is values that lie side by side in a head, and that a scan must look at.
type scanned struct {
	at, count int
	*node
}

// addScanned goes past a type that has only one such part. Every level of a scan then has several, so
// it costs no more than the bytes that it covers, however deep the type is.
func (n *node) addScanned(at, count int, of *node) {
	switch {
	case count == 0 || !of.tailed && !of.checked:
	case count == 1 && len(of.scanned) == 1:
		only := of.scanned[0]
		n.scanned = append(n.scanned, scanned{at + only.at, only.count, only.node})
	default:
		n.scanned = append(n.scanned, scanned{at, count, of})
	}
}

func leaf(k kind) *node {
	narrow := math.MaxInt == math.MaxInt32 && (k == kindInt || k == kindUint)
	return &node{kind: k, head: leaves[k].head, tailed: k == kindString, checked: k == kindBool || narrow}
}

// newSlice returns a slice that still lacks its element, which may refer to it.
func newSlice() *node { return &node{kind: kindSlice, head: countSize, tailed: true} }

// newArray returns false if the array is too large.
func newArray(length int, elem *node) (*node, bool) {
	if length > maxCount || int64(length)*int64(elem.head) > maxCount {
		return nil, false
	}
	n := &node{
		kind: kindArray, length: length, elem: elem, head: length * elem.head,
		tailed: length > 0 && elem.tailed, checked: length > 0 && elem.checked,
	}
	n.addScanned(0, length, elem)
	return n, true
}

// addField returns false if the struct becomes too large.
func (n *node) addField(name string, of *node) bool {
	if of.head > maxCount-n.head {
		return false
	}
	n.addScanned(n.head, 1, of)
	n.fields = append(n.fields, field{name, n.head, of})
	n.head += of.head
	n.tailed = n.tailed || of.tailed
	n.checked = n.checked || of.checked
	return true
}
