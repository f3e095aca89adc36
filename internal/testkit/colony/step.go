package colony

import (
	"github.com/framelock-go/framelock/fixedpoint"
	"github.com/framelock-go/framelock/fixedpoint/pool"
	"github.com/framelock-go/framelock/match"
)

// scratch is what a step works in. It is no state.
type scratch struct {
	grid   fixedpoint.Grid[pool.ID]
	router router
}

func (w *World) step(t *match.Tick[struct{}]) {
	if w.scratch == nil {
		bounds := fixedpoint.BoxBetween(corner(0, 0), corner(side, side))
		w.scratch = &scratch{grid: fixedpoint.NewGrid[pool.ID](bounds, 8*fixedpoint.One)}
	}
	w.Clock++
	for i := range w.Players {
		w.stepPlayer(i, t.Present(i))
	}
	for _, command := range t.Commands {
		w.obey(command.Player, command.Value.(Move))
	}
	w.scratch.grid.Clear()
	for id, u := range w.Units.All() {
		w.scratch.grid.Insert(id, u.Pos)
	}
	for id, u := range w.Units.All() {
		if u.HP <= 0 {
			w.Players[u.Owner].Units--
			w.Units.Remove(id)
			continue
		}
		w.look(u)
		w.shoot(id, u)
		w.walk(u)
	}
	for id, s := range w.Shots.All() {
		w.fly(id, s)
	}
	for _, b := range w.Buildings.All() {
		w.train(b)
	}
}

func (w *World) stepPlayer(index int, present bool) {
	p := &w.Players[index]
	p.AI = !present
	if len(p.Research) == 0 {
		p.Research = append(p.Research, uint16(w.Rand.IntN(128)), uint16(w.Rand.IntN(128)))
	} else if w.Clock%200 == int64(index) {
		p.Tech[p.Research[0]]++
		p.Research = p.Research[1:]
	}
	if w.Clock%8 == int64(index%8) {
		clear(p.Visible)
	}
}

func (w *World) obey(player int, move Move) {
	for _, id := range move.Units {
		if u := w.Units.Get(id); u != nil && int(u.Owner) == player {
			u.Orders, u.Path = append(u.Orders[:0], order{X: move.X, Y: move.Y}), u.Path[:0]
		}
	}
}

// look lifts the fog around a unit, for one player on each frame.
func (w *World) look(u *unit) {
	if w.Clock%8 != int64(u.Owner%8) {
		return
	}
	p := &w.Players[u.Owner]
	atX, atY := tileAt(u.Pos)
	for y := inside(atY - 5); y <= inside(atY+5); y++ {
		for x := inside(atX - 5); x <= inside(atX+5); x++ {
			i := y*side + x
			p.Visible[i/64] |= 1 << (i % 64)
			p.Explored[i/64] |= 1 << (i % 64)
		}
	}
}

func (w *World) shoot(id pool.ID, u *unit) {
	u.Cooldown = max(0, u.Cooldown-1)
	if u.Kind < 2 || u.Cooldown > 0 || (int64(id.Slot())+w.Clock)%5 != 0 {
		return
	}
	p := &w.Players[u.Owner]
	for other := range w.scratch.grid.Near(u.Pos, 6*fixedpoint.One) {
		if enemy := w.Units.Get(other); enemy != nil && w.Players[enemy.Owner].Team != p.Team {
			u.Target, u.Cooldown = other, 20
			w.Shots.Add(shot{Pos: u.Pos, Target: other, Damage: 20 + int32(p.Tech[u.Kind])})
			return
		}
	}
}

func (w *World) walk(u *unit) {
	switch last := len(u.Path) - 1; {
	case last >= 0:
		to := corner(int(u.Path[last]%side), int(u.Path[last]/side))
		u.Pos = u.Pos.MoveToward(to, fixedpoint.One/5)
		if u.Pos == to {
			u.Path = u.Path[:last]
		}
	case len(u.Orders) > 0:
		next := u.Orders[0]
		u.Orders = append(u.Orders[:0], u.Orders[1:]...)
		w.scratch.router.route(w.Tiles, u, inside(int(next.X)), inside(int(next.Y)))
	case w.Rand.IntN(200) == 0:
		w.mineAndWander(u)
	}
}

func (w *World) mineAndWander(u *unit) {
	x, y := tileAt(u.Pos)
	if t := &w.Tiles[y*side+x]; t.Ore > 0 {
		t.Ore--
		w.Players[u.Owner].Gold++
		u.Bag = append(u.Bag[:min(len(u.Bag), 3)], item{Kind: 1, Count: 1})
	}
	for range 1 + w.Rand.IntN(3) {
		u.Orders = append(u.Orders, order{X: int16(x - 20 + w.Rand.IntN(41)), Y: int16(y - 20 + w.Rand.IntN(41))})
	}
}

func (w *World) fly(id pool.ID, s *shot) {
	target := w.Units.Get(s.Target)
	if target == nil {
		w.Shots.Remove(id)
		return
	}
	s.Pos = s.Pos.MoveToward(target.Pos, fixedpoint.One)
	if s.Pos == target.Pos {
		target.HP -= s.Damage
		w.Shots.Remove(id)
	}
}

func (w *World) train(b *building) {
	if len(b.Queue) == 0 {
		if w.Players[b.Owner].Units < w.Cap {
			b.Queue = append(b.Queue, 1, 2)
		}
		return
	}
	b.Progress++
	if b.Progress == 60 {
		b.Progress, b.Queue = 0, b.Queue[1:]
		w.spawn(b.Owner, inside(int(b.X)), inside(int(b.Y)))
	}
}
