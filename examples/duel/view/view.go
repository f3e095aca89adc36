// Package view turns the duel's state into what a screen needs: floats, smoothed positions and the
// progress of each attack. Nothing here flows back into the game.
package view

import (
	"time"

	"github.com/framelock-go/framelock/examples/duel/fight"
	"github.com/framelock-go/framelock/smooth"
)

// Picture is one moment of a match. static/types.js mirrors it.
type Picture struct {
	Fighters [2]Fighter
	Shots    [2]Shot
	Frame    int64
	Round    int32
	Phase    string // ready, fighting or over
	Clock    int32  // frames since the phase began
	Seconds  int32  // left in the round
	Winner   int8
}

// Fighter is one body to draw.
type Fighter struct {
	At       smooth.Vec2
	Facing   int8
	Action   string
	Age      int32
	Reach    float64 // of an attack: 0 at rest, 1 while it can hit
	Low      bool
	Health   float64 // 0 to 1
	Wins     int32
	Hit      Box // never smoothed: they show where the game holds the fighter to be
	Hurt     Box
	Airborne bool
}

// Shot is a fireball to draw, unless its Heading is 0.
type Shot struct {
	At      smooth.Vec2
	Heading int8
	Hit     Box
}

// Box is a rectangle.
type Box struct{ Min, Max smooth.Vec2 }

// Of returns the picture of a state, with no smoothing.
func Of(w *fight.World, frame int64) *Picture {
	p := &Picture{
		Frame: frame, Round: w.Round, Clock: w.Clock, Seconds: (w.Timer + 59) / 60, Winner: w.Winner,
		Phase: map[fight.Phase]string{fight.Ready: "ready", fight.Fighting: "fighting", fight.RoundOver: "over"}[w.Phase],
	}
	for i := range w.Fighters {
		f, shot := &w.Fighters[i], &w.Shots[i]
		p.Fighters[i] = Fighter{
			At: point(f.Pos), Facing: f.Facing, Action: f.Action.String(), Age: f.Age, Reach: reach(f), Low: f.Low, Airborne: f.Pos.Y > 0,
			Health: max(float64(f.Health), 0) / fight.MaxHealth, Wins: f.Wins, Hit: box(f.HitBox()), Hurt: box(f.HurtBox()),
		}
		p.Shots[i] = Shot{point(shot.Pos), shot.Heading, box(shot.HitBox())}
	}
	return p
}

func point(v fight.Vec) smooth.Vec2 { return smooth.Vec2{X: v.X.Float64(), Y: v.Y.Float64()} }

func box(b fight.Box) Box { return Box{point(b.Min), point(b.Max)} }

func reach(f *fight.Fighter) float64 {
	move, attacking := f.Action.Move()
	switch {
	case !attacking:
		return 0
	case f.Age < move.Startup:
		return float64(f.Age) / float64(move.Startup)
	}
	return min(1, float64(move.Startup+move.Active+move.Recovery-f.Age)/float64(move.Recovery))
}

// easing is in pixels. A wrongly predicted jump is the largest correction, at about 130.
var easing = smooth.Easing{Ignore: 0.5, Large: 20, Snap: 200}

// Camera takes the pictures of one session.
type Camera struct {
	fighters [2]smooth.Follower[smooth.Vec2]
}

// Take returns the picture at now, between frames. Call it after every Update. With smoothing, the
// fighters glide to where a rollback has put them.
func (c *Camera) Take(now time.Time, session smooth.Session[fight.World], smoothing bool) *Picture {
	state := session.State()
	previous, _ := session.Previous()
	p := Of(state, session.Frame())
	for i := range p.Fighters {
		follower := &c.fighters[i]
		follower.Easing = easing
		sample := smooth.Read(session, func(w *fight.World) smooth.Vec2 { return point(w.Fighters[i].Pos) })
		if state.Phase == fight.Ready { // a new round puts the fighters back on their marks
			sample.Previous = sample.Current
		}
		if !smoothing || state.Phase == fight.Ready {
			follower.Reset()
		}
		p.Fighters[i].At = follower.Draw(now, sample)

		// A fireball flies straight, so a rollback can only add it or take it away.
		if previous.Shots[i].Heading == state.Shots[i].Heading {
			p.Shots[i].At = smooth.Read(session, func(w *fight.World) smooth.Vec2 { return point(w.Shots[i].Pos) }).Value()
		}
	}
	return p
}
