package fight

import (
	"github.com/framelock-go/framelock/fixedpoint"
	"github.com/framelock-go/framelock/match"
)

// Bot plays one side by looking at the world, as a person does. It is no part of the rules: only
// its pads are.
type Bot struct {
	player int
	random fixedpoint.Rand

	plan Pad
	wait int // frames until it thinks again, which is its reaction time
}

// NewBot returns a bot for player 0 or 1.
func NewBot(seed uint64, player int) *Bot {
	return &Bot{player: player, random: fixedpoint.NewRand(2*seed + uint64(player))}
}

// Pad returns the bot's input for the next frame.
func (b *Bot) Pad(w *World) Pad {
	if b.wait--; b.wait > 0 {
		b.plan.Buttons &= ButtonGuard // every other button is tapped
		return b.plan
	}
	b.plan, b.wait = b.think(w), 7+b.random.IntN(10)
	return b.plan
}

func (b *Bot) think(w *World) Pad {
	me, foe, shot := &w.Fighters[b.player], &w.Fighters[1-b.player], &w.Shots[1-b.player]
	gap := (foe.Pos.X - me.Pos.X).Abs()
	forward := int8((foe.Pos.X - me.Pos.X).Sign()) * MaxStick
	_, attacked := foe.Action.Move()
	shotNear := shot.Heading != 0 && (shot.Pos.X-me.Pos.X).Abs() < 240*px

	switch dice := b.random.IntN(100); {
	case me.airborne() && me.Vel.Y < 6*px && gap < 170*px:
		return Pad{Buttons: ButtonKick}
	case me.airborne():
		return Pad{}
	case shotNear && dice < 35, gap > 150*px && gap < 260*px && dice < 18:
		return Pad{Buttons: ButtonJump, StickX: forward}
	case foe.Action == Sweep && dice < 50:
		return Pad{Buttons: ButtonGuard, StickY: -MaxStick}
	case shotNear && dice < 75, attacked && gap < 170*px && dice < 40:
		return Pad{Buttons: ButtonGuard}
	case gap > 230*px && dice >= 78:
		return Pad{Buttons: ButtonCast}
	case gap > 135*px:
		return Pad{StickX: forward}
	case foe.Action == Down, dice >= 88:
		return Pad{StickX: -forward}
	case dice >= 72:
		return Pad{Buttons: ButtonKick, StickY: -MaxStick}
	case gap < 115*px && dice < 45:
		return Pad{Buttons: ButtonPunch}
	}
	return Pad{Buttons: ButtonKick}
}

// Bots returns the pads of two bots, as the read function of a session's Update. They depend on the
// seed alone: the bots play a match of their own ahead of time, and never see a predicted state.
// It is fast for frames that rise, and plays from the start again for one that falls.
func Bots(seed uint64) func(player int, frame int64) Pad {
	var (
		world World
		bots  [2]*Bot
		pads  [2]Pad
		next  int64
	)
	return func(player int, frame int64) Pad {
		if next == 0 || frame < next-1 {
			world, bots, next = World{Length: -1}, [2]*Bot{NewBot(seed, 0), NewBot(seed, 1)}, 0
			world.nextRound()
		}
		for ; next <= frame; next++ {
			pads = [2]Pad{bots[0].Pad(&world), bots[1].Pad(&world)}
			world.step(&match.Tick[Pad]{Frame: next, Inputs: pads[:]})
		}
		return pads[player]
	}
}

// Play is the plain loop that every networked match must equal: it steps so many frames on the
// pads that read gives, and returns the last state.
func Play(frames int64, read func(player int, frame int64) Pad) *World {
	var w World
	Game.Init(&w, match.Setup{Players: 2, Settings: Settings(frames)})
	for frame := range frames {
		Game.Step(&w, &match.Tick[Pad]{Frame: frame, Inputs: []Pad{read(0, frame), read(1, frame)}})
	}
	return &w
}
