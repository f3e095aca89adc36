package main

import (
	"fmt"

	fp "github.com/framelock-go/framelock/fixedpoint"
	"github.com/framelock-go/framelock/fixedpoint/pool"
	"github.com/framelock-go/framelock/snapshot"
)

// results is all that the kit gave. It is hashed as a state, so its types are shown to be plain.
type results struct {
	Rand    fp.Rand
	Numbers []fp.Fixed
	Vec2s   []fp.Vec2
	Vec3s   []fp.Vec3
	Hits    []fp.Hit
	Facts   []bool
	Codes   []uint32
	Texts   []string
	Found   []pool.ID
	Pool    pool.Pool[fp.Circle]
	Grid    fp.Grid[pool.ID]
}

func kit() snapshot.Hash {
	r := results{Rand: fp.NewRand(1)}
	r.Grid = fp.NewGrid[pool.ID](fp.Box{}.Grow(40*fp.One), 4*fp.One)
	for range 3000 {
		r.numbers()
		r.vectors()
		r.shapes()
		r.quantisers()
	}
	r.Rand.Shuffle(len(r.Codes), func(i, j int) { r.Codes[i], r.Codes[j] = r.Codes[j], r.Codes[i] })
	return hashOf(&r)
}

// wild is of every magnitude, since processors differ most at the extremes. It is not 0.
func (r *results) wild() fp.Fixed { return fp.Fixed(r.Rand.Uint64())>>r.Rand.IntN(64) | 1 }

func (r *results) small() fp.Fixed { return r.Rand.Between(-30*fp.One, 30*fp.One) }

func (r *results) place() fp.Vec2 { return fp.Vec2{X: r.small(), Y: r.small()} }

func (r *results) numbers() {
	a, b, c, unit := r.wild(), r.wild(), r.small(), r.Rand.Between(-fp.One, fp.One)
	r.Numbers = append(r.Numbers,
		a.Mul(b), a.Div(b), a.MulDiv(c, b), a.Mod(b), a.Floor(), a.Ceil(), a.Round(), a.Trunc(), fp.FromInt(a.Int()/2*b.Sign()),
		fp.Ratio(a.Int(), b.Int()|1), fp.Clamp(a, -fp.Pi, fp.Pi), fp.Lerp(a, b, unit), fp.FromFloat64(a.Float64()),
		fp.Sqrt(a.Abs()), fp.Hypot(a, b), fp.Sin(a), fp.Cos(a), fp.Tan(a), fp.Asin(unit), fp.Acos(unit), fp.Atan(a), fp.Atan2(a, b),
		fp.Exp(c), fp.Log(a.Abs()), fp.Log2(a.Abs()), fp.Pow(a.Abs(), unit), fp.Pow(c, (r.small()/2).Round()),
		fp.MustParse(fmt.Sprintf("%.7f", c)), r.Rand.Fixed())
	r.Texts = append(r.Texts, a.String())
}

func (r *results) vectors() {
	v, w, angle := fp.Vec2{X: r.wild(), Y: r.wild()}, r.place(), r.wild()
	p, q := fp.Vec3{X: v.X, Y: v.Y, Z: r.wild()}, fp.Vec3{X: w.X, Y: w.Y, Z: r.small()}
	r.Numbers = append(r.Numbers, v.Dot(w), v.Cross(w), v.Distance(w), v.Angle(), p.Dot(q), p.Length())
	r.Vec2s = append(r.Vec2s, v.Normalize(), v.Rotate(angle), v.ClampLength(angle), w.MoveToward(v, fp.Pi), v.Lerp(w, fp.Half))
	r.Vec3s = append(r.Vec3s, p.Normalize(), p.Cross(q), q.Rotate(p, angle), p.Lerp(q, fp.Half))
	r.Facts = append(r.Facts, v.Within(w, angle), p.Within(q, angle), w.Nearer(v, w.Perp()), r.Rand.Chance(fp.Half))
}

func (r *results) shapes() {
	ball, other := fp.Circle{Center: r.place(), Radius: r.small().Abs() / 4}, fp.Circle{Center: r.place(), Radius: 9 * fp.One}
	box, wall, motion := fp.BoxBetween(r.place(), r.place()), fp.Segment{A: r.place(), B: r.place()}, r.place()
	hit := func(hit fp.Hit, ok bool) { r.Hits, r.Facts = append(r.Hits, hit), append(r.Facts, ok) }
	hit(ball.Sweep(motion, other))
	hit(ball.SweepBox(motion, box))
	hit(ball.SweepSegment(motion, wall))
	hit(ball.Bounds().Sweep(motion, box))
	t, crossed := wall.Intersect(fp.Segment{A: box.Min, B: box.Max})
	hit(fp.Hit{Time: t, Normal: wall.Closest(motion)}, crossed)

	r.Grid.Insert(r.Pool.Add(ball), ball.Center)
	for id := range r.Grid.Near(motion, fp.One) {
		r.Found, r.Facts = append(r.Found, id), append(r.Facts, r.Pool.Remove(id))
	}
}

func (r *results) quantisers() {
	bits := 2 + r.Rand.IntN(31)
	q := fp.Quantizer{Low: -r.wild().Abs(), High: r.wild().Abs(), Bits: bits}
	code, angle := q.Encode(r.wild()), fp.EncodeAngle(r.wild(), bits)
	r.Codes = append(r.Codes, code, angle)
	r.Numbers = append(r.Numbers, q.Decode(code), fp.DecodeAngle(angle, bits))
	r.Vec2s = append(r.Vec2s, fp.QuantizeStick(r.place().Div(25*fp.One), fp.One/5).Vec2())
}
