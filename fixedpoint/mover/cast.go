package mover

// skin is how far short of a slanted surface a body stops. It is far more than rounding, so the
// body passes over the seams between slanted solids. Along the axes nothing rounds, and a body
// touches exactly: it fits a shaft of just its own width.
const skin = one >> 14

// sliver is a distance that is more than rounding, and less than anything that a level means.
const sliver = skin / 16

// hit is where a motion meets a solid.
type hit struct {
	Contact
	time fixed
	gap  vec  // from the place at that time, which is rounded down, to the very surface
	tip  bool // only corner meets corner, as at a seam between tiles
}

func (h hit) before(other hit) bool {
	if !h.Touching || !other.Touching {
		return h.Touching
	}
	return h.time < other.time || h.time == other.time && other.tip && !h.tip
}

func slanted(normal vec) bool { return normal.X != 0 && normal.Y != 0 }

// cast returns the first solid in the way of a motion. One that the body overlaps is not in the way.
func (s *surroundings) cast(motion vec) hit {
	first := s.firstHit(s.Position, motion)
	if !first.Touching || s.Shape.Radius() > 0 {
		return first
	}
	// A corner of the body may have met a seam. Then the surface is the same on both sides, and the
	// normal of the solid's own corner means nothing.
	ahead, aside := motion.WithLength(skin), motion.Perp().WithLength(sliver)
	from := s.Position.Add(motion.Scale(first.time)).Sub(ahead)
	left := s.firstHit(from.Add(aside), ahead.Scale(4*one))
	right := s.firstHit(from.Sub(aside), ahead.Scale(4*one))
	if left.Touching && right.Touching && left.Normal.Within(right.Normal, sliver) {
		first.Contact = Contact{true, min(left.Solid, right.Solid), left.Normal.Lerp(right.Normal, one/2)}
	}
	return first
}

func (s *surroundings) firstHit(from, motion vec) (first hit) {
	for i, by := range s.near(s.reach(from, motion)) {
		h := s.sweep(from.Add(by), motion, i)
		if h.before(first) {
			first = h
		}
	}
	return first
}

func (s *surroundings) sweep(from, motion vec, index int) hit {
	solid := &s.solids[index]
	body := s.Shape.Move(from)
	found, ok := body.Sweep(motion, solid.Shape)
	if !ok || found.Normal == (vec{}) {
		return hit{}
	}
	h := hit{Contact: Contact{true, index, found.Normal}, time: found.Time}
	if !slanted(h.Normal) {
		// Pressing on the surface tells whether it is there, and just where.
		press := h.Normal.Scale(-skin)
		pressed, ok := body.Move(motion.Scale(h.time)).Sweep(press, solid.Shape)
		switch {
		case !ok:
			h.tip = true
		case pressed.Normal == h.Normal:
			h.gap = press.Scale(pressed.Time)
		case pressed.Normal.Dot(motion) < 0:
			h.Normal = pressed.Normal
		}
	}
	if solid.OneWay && (s.DropThrough || !s.isGround(h.Normal)) {
		return hit{}
	}
	return h
}

// advance makes as much of a motion as it can.
func (m *move) advance(motion vec) hit {
	for range maxTurns {
		goal := m.Position.Add(motion)
		h := m.approach(motion)
		motion = goal.Sub(m.Position)
		if !h.Touching || h.tip || !m.slipPast(h.Contact) {
			return h
		}
	}
	return m.approach(motion)
}

// slipPast moves the body aside if a mere sliver of a solid is in its way, as where two tiles are in
// line but for rounding.
func (m *move) slipPast(c Contact) bool {
	by, _ := m.shift(&m.solids[c.Solid])
	aside, press := c.Normal.Perp().Scale(sliver), c.Normal.Scale(-4*skin)
	meets := func(aside vec) bool {
		_, ok := m.Shape.Move(m.Position.Add(by).Add(aside)).Sweep(press, m.solids[c.Solid].Shape)
		return ok
	}
	here, there := meets(aside), meets(aside.Neg())
	if here == there {
		return false
	}
	if here {
		aside = aside.Neg()
	}
	start := m.Position
	if m.approach(aside).Touching || m.cast(press).Touching {
		m.Position = start
		return false
	}
	return true
}

// approach goes up to the first hit. Every change of Position is made here, or goes back to one that
// was, which is why a body cannot get into a solid.
func (m *move) approach(motion vec) hit {
	h := m.cast(motion)
	if !h.Touching {
		m.Position = m.Position.Add(motion)
		return h
	}
	time := h.time
	if slanted(h.Normal) {
		inward := max(-motion.Dot(h.Normal), skin)
		time = max(time-skin.Div(inward), 0)
	}
	// A part of the motion is rounded off its line, and so might enter a solid that the line grazes.
	made := motion.Scale(time)
	for _, by := range [...]vec{made.Add(h.gap), made, motion.Scale(time / 2)} {
		if by == (vec{}) || !m.entersAt(m.Position.Add(by)) {
			m.Position = m.Position.Add(by)
			break
		}
	}
	return h
}

// entersAt reports whether the body would overlap a solid at a place that it does not overlap now.
func (s *surroundings) entersAt(place vec) bool {
	for i, by := range s.near(s.reach(place, vec{})) {
		solid := &s.solids[i]
		if !solid.OneWay && s.overlaps(place.Add(by), solid) && !s.overlaps(s.Position.Add(by), solid) {
			return true
		}
	}
	return false
}

func (s *surroundings) overlaps(place vec, solid *Solid) bool {
	return s.Shape.Move(place).Overlaps(solid.Shape)
}
