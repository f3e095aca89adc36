package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/framelock-go/framelock/examples/duel/fight"
	"github.com/framelock-go/framelock/examples/duel/view"
	"github.com/framelock-go/framelock/match"
)

// terminal shows a match: as a moving picture on a terminal, and otherwise as plain lines.
type terminal struct {
	out    io.Writer
	frames int64
	width  int // of the picture; 0 for plain lines

	drawn  time.Time
	height int   // of the picture now on the screen
	tenth  int64 // of the match, as last reported
}

func newTerminal(out io.Writer, frames int64) *terminal {
	t := &terminal{out: out, frames: frames}
	if file, ok := out.(*os.File); ok && os.Getenv("TERM") != "dumb" {
		if width, height, err := term.GetSize(int(file.Fd())); err == nil && width >= 48 && height >= sceneRows+6 {
			t.width = min(width-1, 78)
		}
	}
	return t
}

func (t *terminal) show(session match.Session[fight.World, fight.Pad], events []match.Event) {
	var news string
	due := time.Since(t.drawn) >= time.Second/30
	for _, event := range events {
		if line := describe(event); line != "" {
			news += line + "\n"
		}
		_, finished := event.(match.Finished)
		due = due || finished
	}
	frame, world := session.Confirmed()
	switch {
	case frame < 0:
	case t.width == 0 && frame*10/t.frames > t.tenth:
		t.tenth = frame * 10 / t.frames
		news += fmt.Sprintf("frame %d of %d: round %d, health %d to %d\n", frame, t.frames, world.Round, world.Fighters[0].Health, world.Fighters[1].Health)
	case t.width > 0 && (due || news != ""):
		lines := append(scene(view.Of(session.State(), session.Frame()), t.width, os.Getenv("NO_COLOR") == ""), t.progress(session))
		t.redraw(news, lines)
		return
	}
	if news != "" {
		fmt.Fprint(t.out, news)
	}
}

// redraw writes news where the old picture began, and the new picture below it.
func (t *terminal) redraw(news string, picture []string) {
	up := strings.Repeat("\x1b[A", t.height)
	fmt.Fprint(t.out, up+strings.ReplaceAll(news+strings.Join(picture, "\n")+"\n", "\n", "\x1b[K\n"))
	t.drawn, t.height = time.Now(), len(picture)
}

func (t *terminal) progress(session match.Session[fight.World, fight.Pad]) string {
	stats := session.Stats()
	line := fmt.Sprintf("%3d%%  frame %d of %d, agreed to %d, %d rollbacks, %d stalls",
		session.Frame()*100/t.frames, session.Frame(), t.frames, max(stats.Agreed, 0), stats.Rollbacks, stats.Stalls)
	return line[:min(len(line), t.width)]
}

// describe returns the line for an event, or "" for one that is too small or is reported at the end.
func describe(event match.Event) string {
	switch e := event.(type) {
	case match.Started, match.Finished, match.Desync, match.Canceled:
		return ""
	case match.Effect:
		cue, _ := e.Value.(fight.Cue)
		how := map[fight.CueKind]string{fight.KnockOut: "by knock-out", fight.TimeUp: "on time"}[cue.Kind]
		switch {
		case how == "":
			return ""
		case cue.Player == fight.Nobody:
			return fmt.Sprintf("frame %d: the round is drawn", e.Frame)
		}
		return fmt.Sprintf("frame %d: player %d wins the round %s", e.Frame, cue.Player, how)
	}
	return event.String()
}
