package mover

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
