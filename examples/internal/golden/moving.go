package main

import (
	fp "github.com/framelock-go/framelock/fixedpoint"
	"github.com/framelock-go/framelock/fixedpoint/mover"
	"github.com/framelock-go/framelock/fixedpoint/nav"
	"github.com/framelock-go/framelock/snapshot"
)

// spot is often on a lattice, where shapes touch exactly.
func (r *results) spot() fp.Vec2 {
	if r.Rand.Chance(fp.Half) {
		return fp.Vec2{X: fp.FromInt(r.Rand.IntN(13) - 6), Y: fp.FromInt(r.Rand.IntN(13) - 6)}
	}
	return r.place().Div(5 * fp.One)
}

func (r *results) shape() fp.Shape {
	a, b, c := r.spot(), r.spot(), r.spot()
	kinds := [...]fp.Shape{
		fp.BoxBetween(a, b).Shape(), fp.Segment{A: a, B: b}.Shape(), fp.Circle{Center: a, Radius: b.X.Abs()}.Shape(),
		fp.Capsule(a, b, fp.One), fp.RotatedBox(a, b, r.wild()), fp.MustPolygon(a, b, c).FlipX().Grow(c.X),
	}
	return kinds[r.Rand.IntN(len(kinds))]
}

func shapes() snapshot.Hash {
	r := results{Rand: fp.NewRand(2)}
	hit := func(hit fp.Hit, ok bool) { r.Hits, r.Facts = append(r.Hits, hit), append(r.Facts, ok) }
	for range 3000 {
		a, b, motion := r.shape(), r.shape().Move(r.spot()), r.spot().Add(r.spot())
		depth, direction, overlaps := a.Penetration(b)
		hit(fp.Hit{Time: depth, Normal: direction}, overlaps)
		hit(a.Sweep(motion, b))
		hit(a.Ray(r.spot(), motion))
		hit(fp.BoxBetween(r.spot(), r.spot()).Sweep(motion, a.Bounds()))
		r.Facts = append(r.Facts, a.Overlaps(b), a.Contains(motion))
		r.Vec2s = append(r.Vec2s, a.Farthest(motion))
		r.Numbers = append(r.Numbers, motion.AngleTo(fp.Vec2{X: r.wild(), Y: r.wild()}), fp.Acos(direction.Dot(direction)))

		// A ball meets a wall, and then slides along it or goes on.
		ball, wall := fp.Circle{Center: r.spot(), Radius: fp.One}, fp.Segment{A: r.spot(), B: r.spot()}
		first, _ := ball.SweepSegment(motion, wall)
		ball.Center = ball.Center.Add(motion.Scale(first.Time))
		hit(ball.SweepSegment(motion.Sub(first.Normal.Scale(motion.Dot(first.Normal))), wall))
		hit(ball.SweepSegment(motion, wall))
		hit(ball.SweepSegment(motion.Sub(first.Normal.Scale(motion.Dot(first.Normal))).Scale(99999*fp.One), wall))
	}
	return hashOf(&r)
}

func movers() snapshot.Hash {
	r := results{Rand: fp.NewRand(3)}
	var bodies []mover.Body
	for scene := range 48 {
		solids := []mover.Solid{{Shape: fp.Box{Max: fp.Vec2{X: 99 * fp.One}}.Move(fp.Vec2{X: -50 * fp.One, Y: -9 * fp.One}).Shape()}}
		for i := range 7 {
			solids = append(solids, mover.Solid{Shape: r.shape().Move(r.spot().Scale(2 * fp.One)), OneWay: i == 0})
		}
		lift := &solids[1+scene%2]
		lift.Motion = r.spot().Div(60 * fp.One)
		body := mover.Body{
			Shape:    fp.Box{Max: fp.Vec2{X: fp.One, Y: 2 * fp.One}}.Shape().Grow(fp.Half * fp.Fixed(r.Rand.IntN(2))),
			Position: r.spot(), MaxSlope: r.Rand.Fixed(), StepHeight: r.Rand.Fixed(), View: mover.View(scene % 3),
		}
		for frame := range 80 {
			lift.Shape = lift.Shape.Move(lift.Motion)
			body.Velocity.Y -= fp.One / 8
			if frame%8 == 0 {
				body.Velocity, body.DropThrough = r.spot().Div(5*fp.One), r.Rand.Chance(fp.One/4)
			}
			body.Move(solids)
			bodies = append(bodies, body)
		}
	}
	return hashOf(&bodies)
}

func ways() snapshot.Hash {
	var w struct {
		Map        nav.Grid
		Field      nav.Field
		Cells      []nav.Cell
		Directions []fp.Vec2
		Facts      []bool
	}
	w.Map = *nav.NewGrid(150, 70)
	r := fp.NewRand(4)
	const side = 3 * fp.One
	cell := func() nav.Cell {
		return nav.CellAt(fp.Vec2{X: r.Between(-side, 151*side), Y: r.Between(-side, 71*side)}, side)
	}
	for range 500 {
		wall, blocked := cell(), r.IntN(5) > 0
		for i := range 9 {
			w.Map.SetBlocked(nav.Cell{X: wall.X + i*(wall.Y&1), Y: wall.Y + i*(wall.X&1)}, blocked)
		}
		ground, from, click := w.Map.Wide(1+r.IntN(3)), cell(), cell()
		to, _ := ground.Nearest(from, click)
		path, found := ground.Path(nil, from, to)
		w.Cells = append(w.Cells, path...)
		w.Cells = append(w.Cells, ground.Straighten(from, path)...)
		if w.Field.Build(1000) {
			w.Field.Start(ground, to, cell())
		}
		next, leads := w.Field.Next(from)
		w.Cells = append(w.Cells, next)
		w.Directions = append(w.Directions, w.Field.Direction(click), next.Center(side))
		w.Facts = append(w.Facts, found, leads, ground.Reachable(from, click), ground.InSight(from, to))
	}
	return hashOf(&w)
}
