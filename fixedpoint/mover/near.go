package mover

import (
	"iter"

	"github.com/framelock-go/framelock/fixedpoint"
)

// surroundings answers what a body would touch, and moves nothing.
type surroundings struct {
	*Body
	upright
	solids    []Solid
	moment    moment
	shortlist shortlist
}

// moment says where the moving solids are taken to be.
type moment uint8

const (
	afterMotion  moment = iota
	beforeMotion        // where they were in the last frame
	duringMotion        // nowhere: they are the ones that push
)

// shift returns what to add to the body's place, in order to test it against a solid at this moment.
func (s *surroundings) shift(solid *Solid) (by vec, present bool) {
	if s.moment == afterMotion {
		return vec{}, true
	}
	return solid.Motion, s.moment == beforeMotion || solid.Motion == vec{}
}

// reach returns a box that overlaps all that the body can touch on its way.
func (s *surroundings) reach(from, motion vec) fixedpoint.Box {
	bounds := s.Shape.Bounds().Move(from)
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
func (s *surroundings) near(box fixedpoint.Box) iter.Seq2[int, vec] {
	return func(yield func(int, vec) bool) {
		s.shortlistFor(box)
		count, all := s.shortlist.count, s.shortlist.count > len(s.shortlist.indexes)
		if all {
			count = len(s.solids)
		}
		for i := range count {
			if !all {
				i = int(s.shortlist.indexes[i])
			}
			by, present := s.shift(&s.solids[i])
			if present && box.Move(by).Overlaps(s.solids[i].Shape.Bounds()) && !yield(i, by) {
				return
			}
		}
	}
}

func (s *surroundings) shortlistFor(box fixedpoint.Box) {
	list := &s.shortlist
	if list.area.Union(box) == list.area {
		return
	}
	margin := s.Shape.Bounds().Size().X + s.Velocity.Length() + s.stepHeight()
	list.area, list.count = box.Grow(margin), 0
	for i := range s.solids {
		solid := &s.solids[i]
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
