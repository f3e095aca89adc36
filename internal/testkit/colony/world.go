// Package colony is workload C: a strategy game whose state is declared as its author would declare it,
// with no field reordered and no struct padded. Each unit has its own name, orders and path, and a map and
// its fog lie behind them. With 5,000 units the state encodes to 2.5 MB.
package colony

import (
	"strconv"

	"github.com/framelock-go/framelock/fixedpoint"
	"github.com/framelock-go/framelock/fixedpoint/pool"
	"github.com/framelock-go/framelock/match"
)

// side is the map's, in tiles.
const side = 512

// World is the game's state.
type World struct {
	Clock     int64
	Cap       int32 // units for each player
	Born      int64
	Rand      fixedpoint.Rand
	Units     pool.Pool[unit]
	Shots     pool.Pool[shot]
	Buildings pool.Pool[building]
	Players   []player
	Tiles     []tile

	scratch *scratch `snapshot:"-"`
}

type unit struct {
	Name     string
	Owner    uint8
	Kind     uint8
	Pos      fixedpoint.Vec2
	HP       int32
	Cooldown int16
	Target   pool.ID
	Orders   []order
	Path     []uint32 // of tiles, from the last to the next
	Bag      []item
}

type order struct {
	Kind   uint8
	X, Y   int16
	Target pool.ID
}

type item struct {
	Kind  uint8
	Count int32
}

type shot struct {
	Pos    fixedpoint.Vec2
	Target pool.ID
	Damage int32
}

type building struct {
	Name     string
	Owner    uint8
	X, Y     int16
	Progress int32
	Queue    []uint8
}

type player struct {
	Name     string
	Team     uint8
	AI       bool
	Gold     int64
	Units    int32
	Tech     [128]uint8
	Research []uint16
	Explored []uint64 // a bit for each tile
	Visible  []uint64
}

type tile struct {
	Ore          uint16
	Kind, Height uint8
}

const rock = 1 // a tile's kind

// Move is the game's command.
type Move struct {
	Units []pool.ID
	X, Y  int16
}

// Game returns the rules for a match of so many units.
func Game(units int) match.Game[World, struct{}] {
	return match.Game[World, struct{}]{
		Name:     "colony/1",
		Commands: []any{Move{}},
		Init:     func(w *World, setup match.Setup) { w.init(setup, units) },
		Step:     (*World).step,
	}
}

var names = []string{"Ada", "Brunhilde", "Cy", "Dmitri", "Eleonora", "Fitz", "Gwendolyn"}

func (w *World) init(setup match.Setup, units int) {
	w.Rand, w.Cap = fixedpoint.NewRand(setup.Seed), int32(units/setup.Players)
	w.Tiles = make([]tile, side*side)
	for i := range w.Tiles {
		t := &w.Tiles[i]
		t.Height = uint8(w.Rand.IntN(8))
		switch roll := w.Rand.IntN(100); {
		case roll < 12:
			t.Kind = rock
		case roll < 20:
			t.Ore = uint16(200 + w.Rand.IntN(800))
		}
	}
	w.Players = make([]player, setup.Players)
	for i := range w.Players {
		p := &w.Players[i]
		p.Name, p.Team = setup.Choices[i], uint8(i%2)
		p.Explored, p.Visible = make([]uint64, side*side/64), make([]uint64, side*side/64)
		for range max(2, w.Cap/25) {
			name := "Barracks of " + w.name()
			x, y := w.nearHome(i)
			w.Buildings.Add(building{Name: name, Owner: uint8(i), X: int16(x), Y: int16(y)})
		}
		for range w.Cap {
			x, y := w.nearHome(i)
			w.spawn(uint8(i), x, y)
		}
	}
}

func (w *World) name() string { return names[w.Rand.IntN(len(names))] }

func (w *World) nearHome(player int) (x, y int) {
	return 40 + player%4*60 + w.Rand.IntN(200), 100 + player/4*150 + w.Rand.IntN(150)
}

func (w *World) spawn(owner uint8, x, y int) {
	w.Born++
	w.Players[owner].Units++
	name := w.name() + " " + strconv.FormatInt(w.Born, 10)
	w.Units.Add(unit{Name: name, Owner: owner, Kind: uint8(w.Rand.IntN(4)), HP: 100, Pos: corner(x, y)})
}

// Bot returns an order for up to 12 of a player's units.
func Bot(w *World, player, salt int) Move {
	move := Move{X: int16(100 + salt*37%300), Y: int16(100 + salt*91%300)}
	for id, u := range w.Units.All() {
		if int(u.Owner) == player && (id.Slot()+salt)%7 == 0 {
			move.Units = append(move.Units, id)
		}
		if len(move.Units) == 12 {
			break
		}
	}
	return move
}

func corner(x, y int) fixedpoint.Vec2 {
	return fixedpoint.Vec2{X: fixedpoint.FromInt(x), Y: fixedpoint.FromInt(y)}
}

func tileAt(p fixedpoint.Vec2) (x, y int) { return int(p.X >> 32), int(p.Y >> 32) }

// inside keeps a coordinate off the map's edge.
func inside(v int) int { return min(max(v, 1), side-2) }
