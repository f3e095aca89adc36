package mover

import "slices"

// followSolids lets the moving solids carry and push the body. It reports whether there was room.
func (m *move) followSolids() (room bool) {
	if !m.anySolidMoved() {
		return true
	}
	var ground Contact
	if m.View != TopDown {
		m.moment = beforeMotion
		ground = m.settle(0)
	}
	start := m.Position
	m.moment = duringMotion
	if ground.Touching {
		m.drift(m.solids[ground.Solid].Motion)
	}
	room = true
	for range maxTurns {
		pusher, depth := m.firstPusher(start)
		if !pusher.Touching {
			break
		}
		m.note(pusher)
		if !m.shove(pusher.Normal, depth) {
			room = m.solids[pusher.Solid].OneWay // which passes through
			break
		}
	}
	m.moment = afterMotion
	return room
}

func (m *move) anySolidMoved() bool {
	for i := range m.solids {
		if m.solids[i].Motion != (vec{}) {
			return true
		}
	}
	return false
}

// firstPusher returns the moving solid that first meets the body on its way from start to where it
// is now, and how much farther that solid goes.
func (m *move) firstPusher(start vec) (pusher Contact, depth fixed) {
	var first hit
	for i := range m.solids {
		solid := &m.solids[i]
		if solid.Motion == (vec{}) {
			continue
		}
		from := start.Add(solid.Motion)
		relative := m.Position.Sub(from)
		if !m.reach(from, relative).Overlaps(solid.Shape.Bounds()) {
			continue
		}
		h := m.sweep(from, relative, i)
		rest := relative.Sub(relative.Scale(h.time)).Sub(h.gap)
		if beyond := -rest.Dot(h.Normal); beyond > 0 && h.before(first) {
			first, depth = h, beyond
		}
	}
	return first.Contact, depth
}

// shove moves the body until it has gone depth along a normal, and slides it along what is in the
// way. It reports whether the body got there.
func (m *move) shove(normal vec, depth fixed) bool {
	const leastGain = one / 16 // a slide that gains less would shoot the body out like a pip
	if slanted(normal) {
		depth += skin
	}
	way := normal
	if m.isGround(normal) {
		way = m.upward(one) // so that the body keeps its place on a slope
	}
	motion := way.Scale(depth.Div(way.Dot(normal)))
	for range maxTurns {
		from := m.Position
		h := m.advance(motion)
		depth -= m.Position.Sub(from).Dot(normal)
		if !h.Touching || depth <= 0 {
			return true
		}
		way = project(normal, h.Normal)
		gain := way.Length()
		if gain < leastGain {
			break
		}
		motion = skim(way.WithLength(depth.Div(gain)+4), h.Normal)
	}
	return depth <= skin
}

// pushOut frees the body from the solids that it overlaps, by the shortest way that it finds. No
// way leads through another solid. It reports whether the body is free.
func (m *move) pushOut() (free bool) {
	if m.isFree() {
		return true
	}
	start := m.Position
	ways := make([]vec, 0, 4)
	if m.untangle() {
		ways = append(ways, m.Position)
	}
	// Among tiles the shortest way out of each is into the next, so straight ways are tried too.
	up := vec{Y: one}
	if m.View == YDown {
		up = up.Neg()
	}
	for _, direction := range [...]vec{up, up.Neg()} {
		if place, ok := m.straightOut(start, direction); ok {
			ways = append(ways, place)
		}
	}
	if place, ok := m.sidewaysOut(start); ok {
		ways = append(ways, place)
	}
	m.Position = start
	if len(ways) == 0 {
		return false
	}
	m.Position = slices.MinFunc(ways, func(a, b vec) int { return (start.Distance(a) - start.Distance(b)).Sign() })
	return true
}

func (m *move) isFree() bool {
	for i := range m.near(m.reach(m.Position, vec{})) {
		if !m.solids[i].OneWay && m.overlaps(m.Position, &m.solids[i]) {
			return false
		}
	}
	return true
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

// straightOut returns the first free place in a direction, if it is within the body's own size.
func (m *move) straightOut(start, direction vec) (place vec, ok bool) {
	m.Position = start
	size := m.Shape.Bounds().Size()
	far := direction.Scale(max(size.X, size.Y))
	back := one
	for i := range m.near(m.reach(start, vec{})) {
		solid := &m.solids[i]
		if solid.OneWay || !m.overlaps(start, solid) {
			continue
		}
		h := m.sweep(start.Add(far), far.Neg(), i)
		if !h.Touching {
			return vec{}, false
		}
		if h.time < back {
			back, place = h.time, far.Sub(far.Scale(h.time)).Add(h.gap)
			if slanted(h.Normal) {
				place = place.Add(direction.Scale(skin))
			}
		}
	}
	m.advance(place)
	return m.Position, m.isFree()
}

// sidewaysOut is the nearer of the ways to the left and right. A tie is decided as in deepest.
func (m *move) sidewaysOut(start vec) (place vec, ok bool) {
	left, leftOK := m.straightOut(start, vec{X: -one})
	right, rightOK := m.straightOut(start, vec{X: one})
	if leftOK && rightOK {
		side := (start.X - left.X) - (right.X - start.X)
		if side == 0 {
			side = m.Velocity.X
		}
		leftOK, rightOK = side < 0, side > 0
	}
	if leftOK {
		return left, true
	}
	return right, rightOK
}
