package mover

// maxTurns bounds the surfaces that one motion may follow.
const maxTurns = 8

// glide is a frame's motion as seen from above.
func (m *move) glide() {
	wanted := m.Velocity
	motion := wanted
	for range maxTurns {
		h, rest := m.advanceBy(motion)
		if !h.Touching {
			return
		}
		m.note(h.Contact)
		motion = skim(rest, h.Normal)
		m.Velocity = project(m.Velocity, h.Normal)
		if motion.Dot(wanted) < 0 {
			break // a corner, which would turn the body back
		}
	}
	m.Velocity = vec{}
}

// fly makes a motion through the air. If the body lands, it returns the ground and the X that is left.
func (m *move) fly(motion vec) (ground Contact, left fixed) {
	for range maxTurns {
		h, rest := m.advanceBy(motion)
		if !h.Touching {
			return Contact{}, 0
		}
		if m.isGround(h.Normal) && m.height(m.Velocity) <= 0 {
			return h.Contact, rest.X
		}
		m.bump(h.Contact)
		motion = m.deflect(rest, h.Normal)
	}
	if m.height(m.Velocity) > 0 {
		m.Velocity.Y = 0 // jumped into a wedge
	}
	return Contact{}, 0
}

// drift makes a motion that is not the body's own, and so leaves its Velocity alone.
func (m *move) drift(motion vec) {
	for range maxTurns {
		h, rest := m.advanceBy(motion)
		if !h.Touching {
			return
		}
		motion = m.deflect(rest, h.Normal)
	}
}

// advanceBy is advance, and also returns the rest of the motion.
func (m *move) advanceBy(motion vec) (h hit, rest vec) {
	goal := m.Position.Add(motion)
	h = m.advance(motion)
	return h, goal.Sub(m.Position)
}

// bump notes a wall or a ceiling, and stops the velocity that runs into it. A wall never slows a fall.
func (m *move) bump(c Contact) {
	m.note(c)
	switch {
	case m.isGround(c.Normal):
	case m.isCeiling(c.Normal):
		if m.height(m.Velocity) > 0 {
			m.Velocity.Y = 0
		}
	case m.Velocity.X.Sign() == -c.Normal.X.Sign():
		m.Velocity.X = 0
	}
}

// deflect turns a motion along a surface, as seen from the side.
func (m *move) deflect(motion, normal vec) vec {
	switch {
	case m.isGround(normal):
		return m.along(normal, motion.X)
	case m.isCeiling(normal):
		return swap(yieldX(swap(motion), swap(normal)))
	}
	return yieldX(motion, normal)
}

// yieldX gives up as much of a motion's X as runs into a wall. So pushing against a steep slope
// neither climbs it nor holds the body up.
func yieldX(motion, normal vec) vec {
	if motion.X.Sign() == -normal.X.Sign() {
		alongWall := -motion.Y.MulDiv(normal.Y, normal.X)
		motion.X = min(max(alongWall, min(motion.X, 0)), max(motion.X, 0))
	}
	return skim(motion, normal)
}

func swap(v vec) vec { return vec{X: v.Y, Y: v.X} }

// along returns the motion over the ground that has the given X.
func (m *move) along(ground vec, x fixed) vec {
	if x == 0 || !slanted(ground) {
		return vec{X: x}
	}
	motion := vec{X: x, Y: -x.MulDiv(ground.X, ground.Y)}
	return motion.Add(m.upward(clearance(motion)))
}

// project takes out the part of v that goes into a surface.
func project(v, normal vec) vec { return v.Sub(normal.Scale(min(v.Dot(normal), 0))) }

// skim returns the part of a motion that goes along a surface, and makes sure that it is no hit.
func skim(motion, normal vec) vec {
	slide := project(motion, normal)
	if slide == (vec{}) || !slanted(normal) {
		return slide
	}
	return slide.Add(normal.Scale(clearance(motion)))
}

// clearance is more than rounding can take a motion into the surface that it follows.
func clearance(motion vec) fixed { return 16 + (motion.X.Abs()+motion.Y.Abs())>>26 }
