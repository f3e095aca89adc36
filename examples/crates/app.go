package main

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/framelock-go/framelock/examples/crates/online"
	"github.com/framelock-go/framelock/examples/crates/yard"
	"github.com/framelock-go/framelock/examples/internal/play"
	"github.com/framelock-go/framelock/match"
)

// app is the ebiten.Game. It calls the session where a game for one machine would call its world.
type app struct {
	ctx     context.Context
	stdout  io.Writer
	joining chan joined
	seat    *online.Seat // nil until the other player has come

	controls controls
	painter  *painter
	notice   string // for the middle of the screen
	finished bool
	failure  error
}

type joined struct {
	seat *online.Seat
	err  error
}

func newApp(ctx context.Context, o online.Options, stdout io.Writer) *app {
	a := &app{ctx: ctx, stdout: stdout, joining: make(chan joined, 1), painter: newPainter()}
	a.controls.shared = o.Server == ""
	a.notice = fmt.Sprintf("Waiting for a second player in room %q", o.Room)
	go func() {
		seat, err := online.Join(ctx, o)
		a.joining <- joined{seat, err}
	}()
	return a
}

func (a *app) Update() error {
	if a.ctx.Err() != nil || ebiten.IsKeyPressed(ebiten.KeyEscape) {
		return ebiten.Termination
	}
	select {
	case j := <-a.joining:
		a.seat = j.seat
		a.fail(j.err)
	default:
	}
	if a.seat == nil || a.finished || a.failure != nil {
		return nil
	}
	events, err := a.seat.Update(time.Now(), a.controls.read)
	for _, event := range events {
		a.handle(event)
	}
	a.fail(err)
	return nil
}

// fail leaves the window open, so that the player can read why.
func (a *app) fail(err error) {
	if err != nil {
		a.failure, a.notice = err, err.Error()+"\nPress Esc to quit."
	}
}

func (a *app) handle(event match.Event) {
	switch event := event.(type) {
	case match.Started, match.Back, match.Joined:
		a.notice = ""
	case match.Receiving:
		a.notice = "Rejoining the match"
	case match.Quiet:
		a.notice = fmt.Sprintf("The other player is silent: waiting %v more", event.Remaining.Round(time.Second))
	case match.Left:
		a.notice = "The other player has left"
	case match.Effect:
		a.painter.splash(event.Value.(yard.Splash), a.seat.Frame())
	case match.Finished:
		a.finished, a.notice = true, result(a.seat.State())+"\nPress Esc to quit."
		_ = play.Agreed(a.stdout, event) // the window has the result too
	}
}

func result(w *yard.World) string {
	switch lead := w.Dockers[0].Score - w.Dockers[1].Score; {
	case lead > 0:
		return names[0] + " wins."
	case lead < 0:
		return names[1] + " wins."
	}
	return "It is a draw."
}

func (a *app) Draw(screen *ebiten.Image) {
	a.painter.scenery(screen)
	if a.seat != nil && a.seat.Frame() >= 0 {
		a.painter.world(screen, a.seat.State(), a.seat.Frame())
		a.painter.footer(screen, a.controls.help(), a.seat.Stats())
	}
	a.painter.notice(screen, a.notice)
}

func (a *app) Layout(int, int) (width, height int) { return screenWidth, screenHeight }

func (a *app) close() {
	if a.seat != nil {
		a.seat.Leave()
	}
}
