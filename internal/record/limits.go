package record

import (
	"github.com/framelock-go/framelock/internal/state/codec"
	"github.com/framelock-go/framelock/internal/state/plan"
	"github.com/framelock-go/framelock/match"
)

// The limits of a file. Below them, reading takes time and memory in proportion to what it holds.
const (
	// MaxBlock is the longest body of a block: room for a state of match.MaxState without zeros.
	MaxBlock = match.MaxState + match.MaxState/4

	// MaxEvents is how many of a file's events Open lists.
	MaxEvents = 1 << 16

	// maxHeader is the most bytes in a header, the set-up aside. Its layouts take far more memory
	// than their text.
	maxHeader = 2 << 20

	// maxHashEvery is the most frames between two hashes.
	maxHashEvery = 600

	// maxItems is the most items in one frame: twice what the engine lets a full match send.
	maxItems = 1 << 16

	// maxPacking is how many bytes of frames one byte of a compressed block may stand for.
	maxPacking = 16

	// maxInflation is how many bytes one byte of DEFLATE can stand for.
	maxInflation = 1032

	// A layout such as [][1][1][1]bool has many parts for each byte, and a walk visits them all. Up to
	// usualDensity parts a byte, a state may have its full size. Above, it may have maxDenseParts.
	usualDensity  = 8
	maxDenseParts = 1 << 24
)

// stateLimit returns the most bytes that a state of this layout may have in a file.
func stateLimit(state codec.Layout) int {
	layout, plain := state.(plan.Layout)
	if !plain {
		return match.MaxState
	}
	d := densities{seen: map[plan.Type]bool{}}
	d.parts(layout.Root())
	if d.most <= usualDensity {
		return match.MaxState
	}
	return int(maxDenseParts / d.most)
}

// densities finds the most parts for each byte that an element of an array or a slice has.
type densities struct {
	seen map[plan.Type]bool // slices, which may recur
	most int64
}

// parts returns how many parts a head of this type has.
func (d *densities) parts(t plan.Type) int64 {
	count := int64(1)
	switch t.Class() {
	case plan.Struct:
		for _, field := range t.Fields() {
			count += d.parts(field.Type)
		}
	case plan.Array:
		count += int64(t.Len()) * d.element(t.Elem())
	case plan.Slice:
		if !d.seen[t] {
			d.seen[t] = true
			d.element(t.Elem())
		}
	}
	return count
}

func (d *densities) element(t plan.Type) (parts int64) {
	if t.Head() == 0 {
		return 0 // no walk visits them one by one
	}
	parts = d.parts(t)
	d.most = max(d.most, parts/int64(t.Head()))
	return parts
}
