package battle

import (
	"github.com/framelock-go/framelock/fixedpoint"
	"github.com/framelock-go/framelock/fixedpoint/pool"
)

// Radius is half of a unit's width.
const Radius = one / 2

// Unit is one fighter. Its fields fall in size, so it has no padding and is stored as fast as it is copied.
type Unit struct {
	Pos, Goal Vec
	Target    pool.ID
	Health    int8
	Reload    uint8  // frames until it can strike again
	Route     uint16 // the tile to find the way to, while Goal is out of sight
	Owner     uint8
	Kind      Kind
	Order     Order
	Selected  bool
}

// Kind is a sort of unit.
type Kind uint8

// The kinds.
const (
	Soldier Kind = iota
	Archer
)

// Stats are the figures of a Kind.
type Stats struct {
	Speed, Range   fixed
	Health, Damage int8
	Reload         uint8
}

var stats = [...]Stats{
	Soldier: {Speed: one * 30 / 100, Range: one * 3 / 2, Health: 100, Damage: 9, Reload: 14},
	Archer:  {Speed: one * 27 / 100, Range: one * 6, Health: 50, Damage: 7, Reload: 22},
}

// Stats returns the kind's figures.
func (k Kind) Stats() *Stats { return &stats[k] }

// Order is what a unit was told.
type Order uint8

// The orders.
const (
	Guard   Order = iota // stand, and fight who comes near
	March                // go to Goal, whatever happens
	Advance              // go to Goal, and fight on the way
	Hunt                 // go after Target
)

const (
	sight     = 8 * one
	lookEvery = 8 // frames; the units take turns, so each step costs the same
)

func (w *World) act(id pool.ID, u *Unit) {
	u.Reload = max(u.Reload, 1) - 1
	target := w.Units.Get(u.Target)
	if target == nil && u.Order == Hunt {
		u.Order = Advance
	}
	if (u.Order == Guard || u.Order == Advance) && (w.Time+int64(id.Slot()))%lookEvery == 0 {
		u.Target = w.nearestEnemy(u)
		target = w.Units.Get(u.Target)
	}

	var stride Vec
	push := w.elbowRoom(id, u.Pos)
	switch stats := u.Kind.Stats(); {
	case target != nil && u.Pos.Within(target.Pos, stats.Range) && w.Field.inSight(u.Pos, target.Pos):
		w.strike(u, target)
	case target != nil:
		stride = w.Field.stride(u.Pos, target.Pos, w.Field.tileAt(target.Pos), stats.Speed)
	case u.Order != Guard:
		stride = w.Field.stride(u.Pos, u.Goal, u.Route, stats.Speed)
		// A place that others have taken is as good as reached.
		if u.Pos.Within(u.Goal, stats.Speed) || u.Pos.Within(u.Goal, 3*one) && stride.Dot(stride.Add(push)) <= 0 {
			u.Order = Guard
		}
	}
	u.Pos = w.Field.slide(u.Pos, stride.Add(push))
}

func (w *World) strike(u, target *Unit) {
	if u.Reload > 0 || target.Health <= 0 {
		return
	}
	stats := u.Kind.Stats()
	u.Reload = stats.Reload
	if target.Health -= stats.Damage + int8(w.Rand.IntN(3)); target.Health <= 0 {
		w.Armies[u.Owner].Kills++
	}
}

// nearestEnemy looks close by first, which in a melee spares it a hundred units that are farther off.
func (w *World) nearestEnemy(u *Unit) (found pool.ID) {
	for _, radius := range [...]fixed{2 * one, sight} {
		var best Vec
		for other, at := range w.near.Near(u.Pos, radius) {
			if other.owner != u.Owner && (found == pool.ID{} || u.Pos.Nearer(at, best)) && w.Field.inSight(u.Pos, at) {
				found, best = other.id, at
			}
		}
		if found != (pool.ID{}) {
			break
		}
	}
	return found
}

// elbowRoom is how far a unit's neighbours push it. They push from where they stood at the start of
// the frame, so two units push each other equally.
func (w *World) elbowRoom(id pool.ID, pos Vec) (push Vec) {
	const strongest = one * 45 / 100 // more than a stride, so that a crowd is not crushed
	for other, at := range w.near.Near(pos, 2*Radius) {
		if other.id == id {
			continue
		}
		away := pos.Sub(at)
		if away == (Vec{}) {
			away = fixedpoint.FromAngle(fixedpoint.FromInt(id.Slot())).Scale(one / 16)
		}
		distance := away.Length()
		push = push.Add(away.Scale((2*Radius - distance).Div(2 * distance)))
	}
	return push.ClampLength(strongest)
}
