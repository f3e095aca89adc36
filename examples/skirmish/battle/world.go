package battle

import (
	"fmt"

	"github.com/framelock-go/framelock/fixedpoint"
	"github.com/framelock-go/framelock/fixedpoint/pool"
	"github.com/framelock-go/framelock/match"
)

// Nobody stands in for a player.
const Nobody = -1

// World is the state of a battle.
type World struct {
	Units  pool.Pool[Unit]
	Armies []Army // by player
	Chat   []Line // the last few, oldest first
	Rand   fixedpoint.Rand

	Time     int64 // frames played, which a pause does not add to
	Length   int64 // the frame to finish at, or 0
	PausedBy int
	Holder   int // of the hill
	Winner   int

	// None of these is stored or hashed: Init makes the first two, and each step fills the last anew.
	party party                      `snapshot:"-"`
	Field *Field                     `snapshot:"-"`
	near  fixedpoint.Grid[neighbour] `snapshot:"-"`
}

// party is the set-up of a battle with PartySettings, and zero for any other.
type party struct {
	people int // the armies after these are the bots'
	seed   uint64
}

// Army is one player's side.
type Army struct {
	Name     string // the player's choice
	Base     Vec
	Strength int // how many units it has when none is missing
	Alive    int
	Score    int
	Kills    int
	Gone     bool // it has resigned, or its player is absent from a battle that is no party
}

// Fall is the effect of a unit's death.
type Fall struct {
	Pos   Vec
	Owner uint8
}

type neighbour struct {
	id    pool.ID
	owner uint8
}

func (w *World) init(setup match.Setup) {
	units, frames := ParseSettings(setup.Settings)
	*w = World{Rand: fixedpoint.NewRand(setup.Seed), Length: frames, PausedBy: Nobody, Holder: Nobody, Winner: Nobody}
	armies := setup.Players
	if wanted, size, ok := parseParty(setup.Settings); ok {
		w.party = party{setup.Players, setup.Seed}
		armies = max(armies, wanted)
		units = size
	}
	units = max(units, armies)
	w.Field = newField(units)
	w.near = fixedpoint.NewGrid[neighbour](w.Field.Bounds, 2*one)
	for player := range armies {
		army := Army{Name: fmt.Sprint("Player ", player+1), Base: w.Field.base(player, armies)}
		if player >= setup.Players {
			army.Name = fmt.Sprint("Bot ", player+1)
		} else if player < len(setup.Choices) && clean(setup.Choices[player], maxName) != "" {
			army.Name = clean(setup.Choices[player], maxName)
		}
		army.Strength = (units + player) / armies // these add up to units
		w.Armies = append(w.Armies, army)
		w.muster(player, army.Base)
	}
}

// muster brings an army to full strength, in a sunflower's spiral, which is even at any size.
func (w *World) muster(player int, around Vec) {
	const goldenAngle = one * 2399963 / 1000000
	for n := 0; w.Armies[player].Alive < w.Armies[player].Strength; n++ {
		radius := fixedpoint.Sqrt(fixedpoint.FromInt(n)) * 2 / 3
		if at := around.Add(fixedpoint.FromAngle(goldenAngle * fixed(n)).Scale(radius)); w.Field.open(at) {
			w.recruit(player, at)
		}
	}
}

func (w *World) recruit(player int, at Vec) pool.ID {
	kind := Soldier
	if w.Rand.IntN(3) == 0 {
		kind = Archer
	}
	w.Armies[player].Alive++
	return w.Units.Add(Unit{Pos: at, Owner: uint8(player), Kind: kind, Health: kind.Stats().Health})
}

func (w *World) step(t *match.Tick[Input]) {
	for _, command := range t.Commands {
		w.obey(command.Player, command.Value)
	}
	for player := range w.Armies {
		switch {
		case w.party.people == 0:
			w.Armies[player].Gone = !t.Present(player)
		case player >= w.party.people:
			for _, order := range BotOrders(w, w.party.seed, player, t.Frame) {
				w.obey(player, order)
			}
		}
	}
	if w.PausedBy != Nobody && !t.Present(w.PausedBy) {
		w.PausedBy = Nobody
	}
	if w.PausedBy == Nobody {
		w.play(t)
	}
	w.Winner = w.winner()
	if t.Frame+1 == w.Length || w.Length == 0 && w.Winner != Nobody {
		t.Finish()
	}
}

func (w *World) play(t *match.Tick[Input]) {
	w.near.Clear()
	for id, u := range w.Units.All() {
		w.near.Insert(neighbour{id, u.Owner}, u.Pos)
	}
	for id, u := range w.Units.All() {
		w.act(id, u)
	}
	w.buryAndScore(t)
	w.reinforce()
	w.Time++
}

// buryAndScore comes after every unit has acted, so that an early slot gives no first strike.
func (w *World) buryAndScore(t *match.Tick[Input]) {
	var onHill [match.MaxPlayers]int32
	for id, u := range w.Units.All() {
		if army := &w.Armies[u.Owner]; u.Health <= 0 || army.Gone {
			army.Alive--
			t.Emit(Fall{Pos: u.Pos, Owner: u.Owner})
			w.Units.Remove(id)
		} else if w.Field.Hill.Contains(u.Pos) {
			onHill[u.Owner]++
		}
	}
	w.Holder = Nobody
	most := int32(0)
	for player, count := range onHill[:len(w.Armies)] {
		if count > most {
			w.Holder, most = player, count
		} else if count == most {
			w.Holder = Nobody
		}
	}
	if w.Holder != Nobody {
		w.Armies[w.Holder].Score++
	}
}

// reinforce replaces a thirtieth of an army each second.
func (w *World) reinforce() {
	if w.Time%TickRate != 0 {
		return
	}
	for player := range w.Armies {
		army := &w.Armies[player]
		for n := min(army.Strength-army.Alive, army.Strength/30+1); n > 0 && !army.Gone; n-- {
			scatter := fixedpoint.FromAngle(w.Rand.Between(0, fixedpoint.TwoPi)).Scale(w.Rand.Between(0, 2*w.Field.tile))
			w.recruit(player, w.Field.nearestOpen(army.Base.Add(scatter)))
		}
	}
}

func (w *World) winner() int {
	if w.Winner != Nobody {
		return w.Winner
	}
	best, present, people := Nobody, 0, 0
	for player, army := range w.Armies {
		if army.Score >= WinScore {
			return player
		}
		if army.Gone {
			continue
		}
		present++
		if player < w.party.people {
			people++
		}
		if best == Nobody || army.Score > w.Armies[best].Score {
			best = player
		}
	}
	switch onlyBots := w.party.people > 0 && people == 0; {
	case onlyBots && present == 0: // all resigned on one frame
		return 0
	case onlyBots, present == 1:
		return best
	}
	return Nobody
}
