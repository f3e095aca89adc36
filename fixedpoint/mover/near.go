package mover

import (
	"iter"

	"github.com/framelock-go/framelock/fixedpoint"
)

// moment says where the moving solids are taken to be.
type moment uint8

const (
	afterMotion  moment = iota
	beforeMotion        // where they were in the last frame
	duringMotion        // nowhere: they are the ones that push
)

// shift returns what to add to the body's place, in order to test it against a solid at this moment.
func (m *move) shift(solid *Solid) (by vec, present bool) {
	if m.moment == afterMotion {
		return vec{}, true
	}
	return solid.Motion, m.moment == beforeMotion || solid.Motion == vec{}
}

// reach returns a box that overlaps all that the body can touch on its way.
func (m *move) reach(from, motion vec) fixedpoint.Box {
	bounds := m.Shape.Bounds().Move(from)
	return bounds.Union(bounds.Move(motion)).Grow(1)
}

// shortlist is the solids in an area round the body. A move makes a dozen casts, and a level may have
// thousands of tiles, so they are looked through once and not for each cast.
type shortlist struct {
	area    fixedpoint.Box
	indexes [64]int32
	count   int // if it is more than there is room for, every solid is looked at
}

// near yields, in their order, the index and the shift of the solids whose bounds overlap a box.
func (m *move) near(box fixedpoint.Box) iter.Seq2[int, vec] {
	return func(yield func(int, vec) bool) {
		m.shortlistFor(box)
		count, all := m.shortlist.count, m.shortlist.count > len(m.shortlist.indexes)
		if all {
			count = len(m.solids)
		}
		for i := range count {
			if !all {
				i = int(m.shortlist.indexes[i])
			}
			by, present := m.shift(&m.solids[i])
			if present && box.Move(by).Overlaps(m.solids[i].Shape.Bounds()) && !yield(i, by) {
				return
			}
		}
	}
}

func (m *move) shortlistFor(box fixedpoint.Box) {
	list := &m.shortlist
	if list.area.Union(box) == list.area {
		return
	}
	margin := m.Shape.Bounds().Size().X + m.Velocity.Length() + m.stepHeight()
	list.area, list.count = box.Grow(margin), 0
	for i := range m.solids {
		solid := &m.solids[i]
		area := list.area
		if solid.Motion != (vec{}) {
			area = area.Union(area.Move(solid.Motion))
		}
		if area.Overlaps(solid.Shape.Bounds()) {
			if list.count < len(list.indexes) {
				list.indexes[list.count] = int32(i)
			}
			list.count++
		}
	}
}
