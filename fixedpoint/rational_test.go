package fixedpoint

import (
	"math/big"
	"slices"
)

// This is geometry in rational numbers, by other methods than the package's: separating axes, and
// the distance of every corner from every side. It counts in units of 2^-32.

type ratPoint struct{ x, y *big.Rat }

func ratOf(v Vec2) ratPoint { return ratPoint{big.NewRat(int64(v.X), 1), big.NewRat(int64(v.Y), 1)} }

func ratMul(a, b *big.Rat) *big.Rat { return new(big.Rat).Mul(a, b) }
func ratSub(a, b *big.Rat) *big.Rat { return new(big.Rat).Sub(a, b) }

func (p ratPoint) sub(q ratPoint) ratPoint { return ratPoint{ratSub(p.x, q.x), ratSub(p.y, q.y)} }
func (p ratPoint) perp() ratPoint          { return ratPoint{new(big.Rat).Neg(p.y), p.x} }
func (p ratPoint) dot(q ratPoint) *big.Rat {
	return new(big.Rat).Add(ratMul(p.x, q.x), ratMul(p.y, q.y))
}

// cloud stands for the convex hull of its points, whose sides are among its lines.
type cloud struct {
	points []ratPoint
	lines  [][2]ratPoint
}

// cloudOf returns all that the polygon of s covers while it moves.
func cloudOf(s Shape, motion Vec2) (c cloud) {
	corners := s.Corners()
	for i, corner := range corners {
		next := corners[(i+1)%len(corners)]
		c.points = append(c.points, ratOf(corner))
		c.lines = append(c.lines, [2]ratPoint{ratOf(corner), ratOf(next)})
		if motion != (Vec2{}) {
			moved := ratOf(corner.Add(motion))
			c.points = append(c.points, moved)
			c.lines = append(c.lines, [2]ratPoint{moved, ratOf(next.Add(motion))}, [2]ratPoint{ratOf(corner), moved})
		}
	}
	return c
}

// shared returns how far a must go back along an axis to clear b, times the axis's length.
func (c cloud) shared(b cloud, axis ratPoint) *big.Rat {
	along := func(c cloud) (all []*big.Rat) {
		for _, p := range c.points {
			all = append(all, p.dot(axis))
		}
		return all
	}
	return ratSub(slices.MaxFunc(along(c), (*big.Rat).Cmp), slices.MinFunc(along(b), (*big.Rat).Cmp))
}

// separation returns the square of the distance between two hulls, or minus the square of their depth.
func separation(a, b cloud) *big.Rat {
	axes := []ratPoint{ratOf(Vec2{1, 0}), ratOf(Vec2{0, 1})}
	for _, line := range slices.Concat(a.lines, b.lines) {
		if side := line[1].sub(line[0]); side.dot(side).Sign() != 0 {
			axes = append(axes, side.perp())
		}
	}
	var depths []*big.Rat
	for _, axis := range axes {
		for _, shared := range []*big.Rat{a.shared(b, axis), b.shared(a, axis)} {
			if shared.Sign() < 0 {
				return slices.MinFunc(slices.Concat(a.distances(b), b.distances(a)), (*big.Rat).Cmp)
			}
			depths = append(depths, new(big.Rat).Quo(ratMul(shared, shared), axis.dot(axis)))
		}
	}
	return new(big.Rat).Neg(slices.MinFunc(depths, (*big.Rat).Cmp))
}

// distances returns the squared distance of each point of c from each line of b.
func (c cloud) distances(b cloud) (all []*big.Rat) {
	for _, p := range c.points {
		for _, line := range b.lines {
			arm, side, beyond := p.sub(line[0]), line[1].sub(line[0]), p.sub(line[1])
			switch {
			case arm.dot(side).Sign() <= 0:
				all = append(all, arm.dot(arm))
			case beyond.dot(side).Sign() >= 0:
				all = append(all, beyond.dot(beyond))
			default:
				across := arm.dot(side.perp())
				all = append(all, new(big.Rat).Quo(ratMul(across, across), side.dot(side)))
			}
		}
	}
	return all
}

// exactGap returns the least gap between a, as it moves, and b, which is negative for an overlap.
// Its sign is exact, and its size is in units.
func exactGap(a Shape, motion Vec2, b Shape) (sign int, units float64) {
	squared := separation(cloudOf(a, motion), cloudOf(b, Vec2{}))
	radius := big.NewRat(int64(a.Radius()+b.Radius()), 1)
	gap := new(big.Float).SetPrec(200).SetRat(new(big.Rat).Abs(squared))
	gap.Sqrt(gap)
	if squared.Sign() < 0 {
		gap.Neg(gap)
	}
	units, _ = gap.Sub(gap, new(big.Float).SetRat(radius)).Float64()
	return squared.Cmp(ratMul(radius, radius)), units
}
