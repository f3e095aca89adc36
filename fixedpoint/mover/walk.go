package mover

// walkOrFly is a frame's motion as seen from the side.
func (m *move) walkOrFly() {
	if m.height(m.Velocity) > 0 {
		m.fly(m.Velocity)
		return
	}
	ground, x := m.settle(0), m.Velocity.X
	if !ground.Touching {
		ground, x = m.fly(m.Velocity)
	}
	if ground.Touching {
		m.Velocity.Y = 0
		m.walk(ground, x)
	}
	m.Ground = m.settle(0)
	if m.Ground.Touching {
		m.Velocity.Y = 0
	}
}

// walk goes by strides of half the body's width, so that a fast body follows the ground as a slow one does.
func (m *move) walk(ground Contact, x fixed) {
	const maxStrides = 16
	stride := max(m.Shape.Bounds().Size().X/2, x.Abs()/maxStrides+1)
	for x != 0 {
		part := min(max(x, -stride), stride)
		x -= part
		from := m.Position
		blocked := m.stride(ground, part)
		rose := max(m.height(m.Position.Sub(from)), 0)
		ground = m.settle(rose + part.Abs().Mul(m.steepest) + m.stepHeight())
		if blocked {
			return
		}
		if !ground.Touching {
			ground, x = m.fly(vec{X: x})
		}
	}
}

// stride goes along the ground by x, over slopes and ledges. It may end above the ground.
func (m *move) stride(ground Contact, x fixed) (blocked bool) {
	start := m.Position
	for range maxTurns {
		h, rest := m.advanceBy(m.along(ground.Normal, x))
		x = rest.X
		if !h.Touching {
			return false
		}
		if m.isGround(h.Normal) {
			ground = h.Contact
			continue
		}
		// A slope may have ended, and its line have led the body up against something.
		below := m.settle(max(m.height(m.Position.Sub(start)), 0))
		if below.Touching && below.Normal != ground.Normal {
			ground = below
			continue
		}
		goal := m.Position.X + x
		ground = m.stepUp(x)
		if !ground.Touching {
			m.bump(h.Contact)
			return true
		}
		x = goal - m.Position.X
	}
	return x != 0
}

// stepHeight is never zero, so that solids which are level but for rounding make one floor.
func (s *surroundings) stepHeight() fixed { return max(s.StepHeight, 0) + 4*skin }

// stepUp goes up, forward and down. Unless that leads onto a ledge, it leaves the body where it was.
func (m *move) stepUp(x fixed) Contact {
	start, feet := m.Position, m.feet()
	m.advance(m.upward(m.stepHeight()))
	raised := m.height(m.Position.Sub(start))
	h := m.advance(vec{X: x})
	if !h.Touching || (m.Position.X-start.X).Abs() > 4*skin {
		below := m.fall(raised)
		// A round body also rests on a corner that is higher than its feet.
		if below.Touching && m.height(m.pointOf(below))-feet <= m.stepHeight()+skin {
			if ground := m.support(below); ground.Touching {
				return ground
			}
		}
	}
	m.Position = start
	return Contact{}
}

// settle puts the body on the ground, if that is no more than depth below it.
func (m *move) settle(depth fixed) Contact {
	start := m.Position
	if below := m.fall(depth); below.Touching {
		if ground := m.support(below); ground.Touching {
			return ground
		}
	}
	m.Position = start
	return Contact{}
}

// fall moves the body down, and returns what it met within depth.
func (m *move) fall(depth fixed) Contact {
	const beyond = 1024 * skin // a wall that is a skin away may be this far below
	start := m.Position
	h := m.advance(m.upward(-depth - beyond))
	if m.height(start.Sub(m.Position)) > depth+2*skin {
		return Contact{}
	}
	return h.Contact
}

// support returns a contact under the body as its ground, if it can stand there.
func (m *move) support(below Contact) Contact {
	switch {
	case m.isGround(below.Normal):
		return below
	case m.onLedge(below) || m.wedged(below):
		below.Normal = m.upward(one)
		return below
	}
	return Contact{}
}

func (m *move) feet() fixed {
	bounds := m.Shape.Bounds().Move(m.Position)
	return min(m.height(bounds.Min), m.height(bounds.Max))
}

// pointOf returns the place on a solid that the body has fallen onto.
func (m *move) pointOf(below Contact) vec {
	point := m.Shape.Farthest(below.Normal.Neg()).Add(m.Position)
	if slanted(below.Normal) {
		point.Y -= skin.Div(below.Normal.Y) // the gap that the body keeps
	}
	return point
}

// onLedge reports whether a round or bevelled body is part of the way up a step. The step's corner
// has a steep normal then, but there is ground just behind it.
func (m *move) onLedge(below Contact) (found bool) {
	const behind, under = 8 * skin, 128 * skin
	point := m.pointOf(below)
	high := m.height(point) - m.feet()
	if high <= 0 || high > m.stepHeight() {
		return false
	}
	from := point.Add(m.upward(under))
	from.X -= behind * fixed(below.Normal.X.Sign())
	for i, by := range m.near(m.reach(m.Position, vec{}).Grow(2 * under)) {
		h, ok := m.solids[i].Shape.Ray(from.Add(by), m.upward(-2*under))
		if !ok || m.solids[i].OneWay {
			continue
		}
		if !m.isGround(h.Normal) {
			return false
		}
		found = true
	}
	return found
}

// wedged reports whether something keeps the body from sliding down a steep slope, as at the bottom
// of a V. It must be able to jump from there.
func (m *move) wedged(slope Contact) bool {
	const reach = 8 * skin
	downhill := slope.Normal.Perp()
	if m.height(downhill) > 0 {
		downhill = downhill.Neg()
	}
	for _, probe := range [...]vec{skim(downhill.Scale(reach), slope.Normal), slope.Normal.Scale(reach)} {
		h := m.cast(probe)
		if h.Touching && h.Normal.Dot(downhill) < -one>>10 {
			return true
		}
	}
	return false
}
