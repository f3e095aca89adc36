package rig

import (
	"encoding/binary"
	"errors"
	"slices"
	"strconv"

	"github.com/framelock-go/framelock/lockstep"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/rollback"
	"github.com/framelock-go/framelock/snapshot"
)

// Graph is the test game's state when [Match.Graph] is set: a World, and a party that follows its Sum.
// The party has every kind of reference, and needs each rule but Floats.
type Graph struct {
	World
	Actors []*Actor
	Grudge map[*Actor]int
	Marked *int32   // into an actor
	Recent []*Actor // overlaps Actors
	Purse  *Purse
	Pay    func(coins uint32) // a closure over Purse
	Meter  Meter
}

// Actor comes and goes.
type Actor struct {
	HP     int32
	Bag    map[string]int
	Target *Actor
	Tool   any
	Look   *Sprite
}

// Torch is something for an interface to hold.
type Torch struct{ Holder *Actor }

// Sprite is an asset: each process has its own.
type Sprite struct{ pixels chan byte }

// Purse saves itself.
type Purse struct{ coins chan uint32 }

// Meter differs between peers.
type Meter struct {
	Steps int
	Last  *Actor
}

const firstActors = 4 // they never leave

// GraphGame returns a game of the plain test game with the party added, as one process has it. tamper
// may be nil.
func GraphGame(plain match.Game[World, Pad], tamper func(*Graph)) match.Game[Graph, Pad] {
	sprites, steps := []*Sprite{{pixels: make(chan byte)}, {pixels: make(chan byte)}}, 0
	game := match.Game[Graph, Pad]{
		Name: plain.Name, Commands: plain.Commands, Predict: plain.Predict, Snapshot: graphRules(sprites),
		Init: func(g *Graph, setup match.Setup) {
			plain.Init(&g.World, setup)
			purse := &Purse{make(chan uint32, 1)}
			purse.coins <- 0
			g.Purse, g.Grudge = purse, map[*Actor]int{}
			g.Pay = func(coins uint32) { purse.coins <- coins + <-purse.coins }
			for range firstActors {
				g.Actors = append(g.Actors, &Actor{Bag: map[string]int{"gold": 10}})
			}
		},
		Step: func(g *Graph, t *match.Tick[Pad]) {
			plain.Step(&g.World, t)
			g.stepParty(sprites)
			steps++
			g.Meter = Meter{steps, &Actor{Target: g.Actors[steps%len(g.Actors)]}}
			if tamper != nil {
				tamper(g)
			}
		},
	}
	if plain.CheckInput != nil {
		game.CheckInput = func(g *Graph, player int, pad *Pad) match.Verdict { return plain.CheckInput(&g.World, player, pad) }
	}
	return game
}

func graphRules(sprites []*Sprite) []snapshot.Rule {
	return []snapshot.Rule{
		snapshot.Types(Torch{}), snapshot.Unhashed[Meter](),
		snapshot.Asset(
			func(s *Sprite) string { return strconv.Itoa(slices.Index(sprites, s)) },
			func(name string) *Sprite { return map[string]*Sprite{"0": sprites[0], "1": sprites[1]}[name] }),
		snapshot.Custom(
			func(dst []byte, p *Purse) []byte {
				coins := <-p.coins
				p.coins <- coins
				return binary.LittleEndian.AppendUint32(dst, coins)
			},
			func(p *Purse, data []byte) error {
				if len(data) != 4 || p.coins == nil {
					return errors.New("it is no purse")
				}
				<-p.coins
				p.coins <- binary.LittleEndian.Uint32(data)
				return nil
			}),
	}
}

func (g *Graph) stepParty(sprites []*Sprite) {
	dice := g.Sum
	roll := func(sides int) int {
		side := int(dice % uint64(sides))
		dice /= uint64(sides)
		return side
	}
	a, b := g.Actors[roll(len(g.Actors))], g.Actors[roll(len(g.Actors))]
	switch roll(8) {
	case 0:
		g.Actors = append(g.Actors, &Actor{Bag: a.Bag, Look: sprites[roll(2)], Target: b})
	case 1:
		if last := len(g.Actors) - 1; last >= firstActors {
			g.Actors[last].Target = nil
			g.Actors = g.Actors[:last]
		}
	case 2:
		a.Target, g.Marked = b, &b.HP
	case 3:
		a.Tool = []any{nil, Torch{b}, &Torch{a}, roll(100)}[roll(4)]
	case 4:
		a.Bag[strconv.Itoa(roll(3))]++
	case 5:
		a.HP = int32(g.Frame) // no two keys are alike
		g.Grudge[a]++
	case 6:
		delete(g.Grudge, a)
	default:
		g.Pay(uint32(roll(9)))
	}
	g.Recent = g.Actors[len(g.Actors)-2:]
}

// open starts a session of the peer's mode.
func open[S any](p *Peer, game match.Game[S, Pad]) (match.Session[S, Pad], error) {
	switch {
	case p.Mode == Lockstep:
		return lockstep.New(game, p.Config, p.Options...)
	case p.Window >= 0:
		return rollback.New(game, p.Config, rollback.Window(p.Window))
	}
	return rollback.New(game, p.Config)
}

func (p *Peer) open() (match.Session[World, Pad], error) {
	if !p.match.Graph {
		return open(p, p.watched())
	}
	session, err := open(p, GraphGame(p.watched(), func(g *Graph) {
		if p.TamperGraph != nil {
			p.TamperGraph(g)
		}
	}))
	return graphSession{session}, err
}

// graphSession shows the World of a session of the Graph, so that all the rig's checks apply to it.
type graphSession struct{ match.Session[Graph, Pad] }

func (s graphSession) State() *World { return &s.Session.State().World }

func (s graphSession) Confirmed() (int64, *World) {
	frame, state := s.Session.Confirmed()
	return frame, &state.World
}

func (s graphSession) Previous() (*World, float64) {
	state, fraction := s.Session.Previous()
	return &state.World, fraction
}
