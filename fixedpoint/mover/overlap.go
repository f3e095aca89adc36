package mover

import "github.com/framelock-go/framelock/fixedpoint"

// pushOut frees the body from the solids that it overlaps, by the shortest way that it finds. No
// way leads through another solid. It reports whether the body is free.
func (m *move) pushOut() (free bool) {
	if m.isFree() {
		return true
	}
	start, reach := m.Position, m.longestWayOut()
	best, shortest := start, fixedpoint.Max
	if m.untangle() {
		best, shortest = m.Position, start.Distance(m.Position)
	}
	// Among tiles the shortest way out of each is into the next, so straight ways are tried too.
	up, forward := vec{Y: one}, vec{X: one}
	if m.View == YDown {
		up = up.Neg()
	}
	if m.Velocity.X < 0 {
		forward = forward.Neg()
	}
	for _, direction := range [...]vec{up, up.Neg(), forward, forward.Neg()} {
		m.Position = start
		if !m.straightOut(direction, reach) {
			continue
		}
		way := m.Position.Sub(start)
		switch {
		case way.Length() < shortest:
			best, shortest = m.Position, way.Length()
		case way.X != 0 && m.Velocity.X == 0 && best == start.Sub(way):
			best = start // nothing chooses between left and right
		}
	}
	m.Position = best
	return best != start
}

func (m *move) isFree() bool {
	for i := range m.near(m.reach(m.Position, vec{})) {
		if !m.solids[i].OneWay && m.overlaps(m.Position, &m.solids[i]) {
			return false
		}
	}
	return true
}

// longestWayOut is the body's own size, so that one which is pinched is crushed and not thrown far.
// One whose middle is buried in a solid that stands still goes as far as it must.
func (m *move) longestWayOut() fixed {
	span := m.Shape.Bounds().Move(m.Position)
	middle := span.Center()
	for i := range m.near(span) {
		solid := &m.solids[i]
		if !solid.OneWay && solid.Motion == (vec{}) && solid.Shape.Contains(middle) {
			span = span.Union(solid.Shape.Bounds())
		}
	}
	return max(span.Size().X, span.Size().Y)
}

// untangle leaves the deepest overlap, again and again. It reports whether the body is free.
func (m *move) untangle() bool {
	for range maxTurns {
		depth, direction := m.deepest()
		if direction == (vec{}) || !m.shove(direction, depth) {
			break
		}
	}
	return m.isFree()
}

// deepest returns the way out of the solid that the body is deepest in. If left and right are
// equally good, its velocity decides, and a body at rest gets no direction.
func (m *move) deepest() (most fixed, way vec) {
	body := m.Shape.Move(m.Position)
	for i := range m.near(body.Bounds()) {
		solid := &m.solids[i]
		depth, direction, ok := body.Penetration(solid.Shape)
		if !ok || solid.OneWay || depth <= most {
			continue
		}
		most, way = depth, direction
		_, mirrored, _ := body.FlipX().Penetration(solid.Shape.FlipX())
		if mirrored.X != -way.X {
			way.X = way.X.Abs() * fixed(m.Velocity.X.Sign())
			if way.X == 0 {
				way = vec{}
			}
		}
	}
	return most, way
}

// straightOut moves the body to the first free place in a direction, and reports whether there is one within reach.
func (m *move) straightOut(direction vec, reach fixed) bool {
	far := direction.Scale(reach)
	var motion vec
	back := one
	for i := range m.near(m.reach(m.Position, vec{})) {
		solid := &m.solids[i]
		if solid.OneWay || !m.overlaps(m.Position, solid) {
			continue
		}
		h := m.sweep(m.Position.Add(far), far.Neg(), i)
		if !h.Touching {
			return false
		}
		if h.time < back {
			back, motion = h.time, far.Sub(far.Scale(h.time)).Add(h.gap)
			if slanted(h.Normal) {
				motion = motion.Add(direction.Scale(skin))
			}
		}
	}
	m.advance(motion)
	return m.isFree()
}
