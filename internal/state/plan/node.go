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
	kindInt: {"int", 8}, kindUint: {"uint", 8},
}

// node is one place in a type. Nodes form a tree, except that a slice may be met again below itself.
type node struct {
	kind   kind
	length int     // of an array
	elem   *node   // of an array or a slice
	fields []field // of a struct
	head   int     // bytes of the head

	tailed  bool  // the head has counts
	checked bool  // the head has bytes that can be out of range
	scanned []int // the indexes of the fields that are tailed or checked

	native // zero in a layout that was parsed
	naming // likewise
}

type field struct {
	name string
	at   int // in the struct's head
	*node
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
	return &node{
		kind: kindArray, length: length, elem: elem, head: length * elem.head,
		tailed: length > 0 && elem.tailed, checked: length > 0 && elem.checked,
	}, true
}

// addField returns false if the struct becomes too large.
func (n *node) addField(name string, of *node) bool {
	if of.head > maxCount-n.head {
		return false
	}
	if of.tailed || of.checked {
		n.scanned = append(n.scanned, len(n.fields))
	}
	n.fields = append(n.fields, field{name, n.head, of})
	n.head += of.head
	n.tailed = n.tailed || of.tailed
	n.checked = n.checked || of.checked
	return true
}
