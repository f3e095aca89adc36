package fight

import (
	"math"
	"strconv"
	"strings"

	"github.com/framelock-go/framelock/fixedpoint"
	"github.com/framelock-go/framelock/match"
)

// The figures that a view needs.
const (
	MaxHealth   = 100
	RoundsToWin = 2
	Wall        = 430 * px // as far from the middle as a fighter can go
)

const (
	readyFrames = 60
	roundFrames = 60 * 60
	overFrames  = 150
	hitFreeze   = 5

	startX    = 160 * px
	bodyWidth = 60 * px
	shotSpeed = 8 * px
)

// Game is the duel, for two players.
var Game = match.Game[World, Pad]{
	Name: "duel/1",
	Init: func(w *World, setup match.Setup) {
		// Any other settings leave 0, a match that is played until it is won.
		w.Length, _ = strconv.ParseInt(strings.TrimPrefix(setup.Settings, "frames="), 10, 64)
		if setup.Settings == WaitForLeavers {
			w.Length = waiting
		}
		w.nextRound()
	},
	Step: (*World).step,
}

// Settings returns the Config.Settings for a match of exactly so many frames, round after round.
// Without them a match goes to the first who wins two rounds, or who is left alone.
func Settings(frames int64) string { return "frames=" + strconv.FormatInt(frames, 10) }

// WaitForLeavers is the Config.Settings for a match to two rounds that nobody wins by being left
// alone. The fight stands still while a player is absent, and for a second after that.
const WaitForLeavers = "wait for leavers"

// waiting is the World.Length of such a match.
const waiting = math.MinInt64

// Sabotaged returns the duel with a bug for one peer to run: in each state for which wrong is true,
// the victim lacks a point of health. It asks every time a frame is stepped, so a rollback does not
// mend it.
func Sabotaged(victim int, wrong func(frame int64) bool) match.Game[World, Pad] {
	game := Game
	game.Step = func(w *World, t *match.Tick[Pad]) {
		w.step(t)
		if wrong(t.Frame + 1) {
			w.Fighters[victim].Health-- //framelock:ignore the victim differs between peers on purpose
		}
	}
	return game
}

func (w *World) nextRound() {
	for player, side := range [2]int8{-1, 1} {
		f := &w.Fighters[player]
		*f = Fighter{Pos: Vec{X: startX * fixedpoint.Fixed(side)}, Facing: -side, Health: MaxHealth, Wins: f.Wins, Held: f.Held}
	}
	*w = World{Fighters: w.Fighters, Round: w.Round + 1, Timer: roundFrames, Winner: Nobody, Length: w.Length}
}

func (w *World) step(t *match.Tick[Pad]) {
	var pads [2]Pad
	if w.Phase == Fighting {
		copy(pads[:], t.Inputs)
	}
	for player := range w.Fighters {
		w.Fighters[player].listen(pads[player])
	}
	alone := !t.Present(0) || !t.Present(1)
	if alone && w.Length == waiting {
		w.Freeze = readyFrames
	}
	if w.Freeze > 0 {
		w.Freeze--
	} else {
		w.act(t, pads)
		w.separate()
		w.fly(t)
		w.strike(t)
		w.referee(t)
	}
	if t.Frame+1 == w.Length || w.Length == 0 && alone {
		t.Finish()
	}
}

func (w *World) act(t *match.Tick[Pad], pads [2]Pad) {
	gap := w.Fighters[1].Pos.X - w.Fighters[0].Pos.X
	for player, toward := range [2]int8{int8(gap.Sign()), int8(-gap.Sign())} {
		f := &w.Fighters[player]
		f.age()
		if f.free() {
			if toward != 0 && !f.airborne() {
				f.Facing = toward
			}
			emit(t, f.obey(pads[player], w.Shots[player].Heading == 0), player)
		}
		f.travel()
	}
}

// separate keeps the fighters inside the walls and out of each other, unless one jumps over.
func (w *World) separate() {
	left, right := &w.Fighters[0], &w.Fighters[1]
	for _, f := range [2]*Fighter{left, right} {
		f.Pos.X = fixedpoint.Clamp(f.Pos.X, -Wall, Wall)
	}
	if left.Pos.X > right.Pos.X || left.Pos.X == right.Pos.X && left.Facing < right.Facing {
		left, right = right, left
	}
	overlap := bodyWidth - (right.Pos.X - left.Pos.X)
	if overlap <= 0 || (left.Pos.Y-right.Pos.Y).Abs() > 100*px {
		return
	}
	// No faster than a jump travels, so that landing on someone slides off rather than teleports.
	push := min(overlap/2, walkSpeed+walkSpeed/4)
	left.Pos.X, right.Pos.X = max(left.Pos.X-push, -Wall), min(right.Pos.X+push, Wall)
}

func (w *World) fly(t *match.Tick[Pad]) {
	for player := range w.Shots {
		shot, f := &w.Shots[player], &w.Fighters[player]
		shot.Pos.X += shotSpeed * fixedpoint.Fixed(shot.Heading)
		if shot.Pos.X.Abs() > Wall+100*px {
			*shot = Shot{}
		}
		if f.Action == Cast && f.Age == moves[Cast].Startup {
			*shot = Shot{Vec{X: f.Pos.X + 70*px*fixedpoint.Fixed(f.Facing), Y: 112 * px}, f.Facing}
			emit(t, Fired, player)
		}
	}
	if w.Shots[0].HitBox().Overlaps(w.Shots[1].HitBox()) {
		w.Shots = [2]Shot{}
		emit(t, Clashed, Nobody)
	}
}

// strike judges both attacks on the same picture, so that two in one frame both land.
func (w *World) strike(t *match.Tick[Pad]) {
	if w.Phase != Fighting {
		return
	}
	before := w.Fighters
	for player := range before {
		attacker, shot, victim := &before[player], &w.Shots[player], 1-player
		switch target := before[victim].HurtBox(); {
		case attacker.HitBox().Overlaps(target):
			emit(t, w.Fighters[victim].suffer(moves[attacker.Action], attacker.Facing), victim)
			w.Fighters[player].Landed = true
		case shot.HitBox().Overlaps(target):
			emit(t, w.Fighters[victim].suffer(moves[Cast], shot.Heading), victim)
			*shot = Shot{}
		default:
			continue
		}
		w.Freeze = hitFreeze
	}
	for player := range w.Fighters {
		_, attacking := w.Fighters[player].Action.Move()
		w.Fighters[player].Landed = w.Fighters[player].Landed && attacking
	}
}

func (w *World) referee(t *match.Tick[Pad]) {
	w.Clock++
	switch w.Phase {
	case Ready:
		if w.Clock == readyFrames {
			w.Phase, w.Clock = Fighting, 0
			t.EmitConfirmed(Cue{Bell, Nobody})
		}
	case Fighting:
		w.Timer--
		if min(w.Fighters[0].Health, w.Fighters[1].Health) <= 0 {
			w.endRound(t, KnockOut)
		} else if w.Timer == 0 {
			w.endRound(t, TimeUp)
		}
	case RoundOver:
		w.celebrate(t)
	}
}

func (w *World) endRound(t *match.Tick[Pad], how CueKind) {
	w.Phase, w.Clock = RoundOver, 0
	for player := range w.Fighters {
		if w.Fighters[player].Health > w.Fighters[1-player].Health {
			w.Winner = int8(player)
			w.Fighters[player].Wins++
		}
	}
	t.EmitConfirmed(Cue{how, w.Winner})
}

func (w *World) celebrate(t *match.Tick[Pad]) {
	won := false
	if w.Winner != Nobody {
		winner := &w.Fighters[w.Winner]
		if winner.Action == Stand {
			winner.begin(Cheer)
		}
		won = (w.Length == 0 || w.Length == waiting) && winner.Wins >= RoundsToWin
	}
	switch {
	case w.Clock < overFrames:
	case won:
		t.Finish()
	default:
		w.nextRound()
	}
}

func emit(t *match.Tick[Pad], kind CueKind, player int) {
	if kind != "" {
		t.Emit(Cue{kind, int8(player)})
	}
}
