package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/alecthomas/kong"

	"github.com/framelock-go/framelock/internal/record"
	"github.com/framelock-go/framelock/internal/state/codec"
	"github.com/framelock-go/framelock/match"
)

type infoCommand struct {
	Files   []string `arg:"" name:"file" help:"Replays, saves or desync reports."`
	Layouts bool     `help:"Also print the layouts of the state, the input and the commands."`
	limitFlag
}

func (infoCommand) Help() string {
	return `Example:

  framelock replay info duel.replay`
}

func (c infoCommand) Run(ctx *kong.Context) error {
	var failures []error
	for i, path := range c.Files {
		failures = append(failures, withRecording(path, func(r recording) error {
			return buffered(ctx.Stdout, func(out *bufio.Writer) error {
				if i > 0 {
					fmt.Fprintln(out)
				}
				return c.summarize(out, r)
			})
		}))
	}
	return errors.Join(failures...)
}

func line(out io.Writer, label, format string, args ...any) {
	fmt.Fprintf(out, "%-9s %s\n", label, fmt.Sprintf(format, args...))
}

func (c infoCommand) summarize(out io.Writer, r recording) error {
	if r.Kind == record.ReplayFile {
		line(out, "file", "%s", r.name)
	} else {
		line(out, "file", "%s, a %v", r.name, r.Kind)
	}
	line(out, "game", "%s, %s, %d frames a second", printable(r.Game), printable(r.Mode), r.TickRate)
	if r.Floats != "" {
		line(out, "floats", "%s", printable(r.Floats))
	}
	line(out, "players", "%d", r.Setup.Players)
	for player, choice := range r.Setup.Choices {
		if choice != "" {
			line(out, "choice", "player %d: %s", player, printable(choice))
		}
	}
	if line(out, "seed", "%d", r.Setup.Seed); r.Setup.Settings != "" {
		line(out, "settings", "%s", printable(r.Setup.Settings))
	}
	if r.Kind == record.SaveFile {
		printSeats(out, r)
	} else {
		printFrames(out, r)
	}
	if c.Layouts {
		line(out, "state", "%v", r.State)
		line(out, "input", "%v", r.Input)
		for i, layout := range r.Commands {
			line(out, "command", "%s %v", printable(r.CommandNames[i]), layout)
		}
	}
	if r.Desync != nil {
		return printDesync(out, r, c.limitFlag)
	}
	printEnd(out, r)
	return nil
}

func printSeats(out io.Writer, r recording) {
	if len(r.Keys) > 0 {
		line(out, "frame", "%d", r.First)
	}
	for player, peer := range r.Players {
		if peer == match.OpenSeat {
			line(out, "seat", "player %d: open", player)
		} else {
			line(out, "seat", "player %d: at peer %d", player, peer)
		}
	}
}

func printFrames(out io.Writer, r recording) {
	if len(r.Keys) == 0 {
		line(out, "frames", "none")
		return
	}
	line(out, "frames", "%d to %d, %v", r.First, r.Last, r.Duration)
	var commands int64
	for _, count := range r.Sent {
		commands += count
	}
	if commands > 0 {
		line(out, "commands", "%d", commands)
	}
	if r.HashEvery > 1 {
		line(out, "hashes", "every %d frames", r.HashEvery)
	}
	for _, event := range r.Events {
		line(out, "event", "%v", event)
	}
	if len(r.Events) == record.MaxEvents {
		line(out, "event", "any later ones are left out")
	}
	printStalls(out, r.Stalls)
}

func printEnd(out io.Writer, r recording) {
	isSave := r.Kind == record.SaveFile
	if len(r.Keys) > 0 && !isSave {
		line(out, "states", "at frames %s", listFrames(r.wholeFrames()))
	}
	if r.Loaded && !isSave {
		line(out, "start", "from a state that was saved or sent")
	}
	line(out, "platform", "%s", printable(r.Platform))
	switch {
	case r.Cut:
		line(out, "end", "the file is cut, as by a crash, or is still being written")
		return
	case r.Finished:
		line(out, "end", "the match finished")
	case !isSave:
		line(out, "end", "the session ended before the match did")
	}
	line(out, "hash", "%v", r.Hash)
}

func printDesync(out io.Writer, r recording, limit limitFlag) error {
	d := r.Desync
	if r.Cut {
		line(out, "end", "the file is cut, so some of the evidence may be missing")
	}
	for i, side := range d.Sides[:d.Known] {
		line(out, [...]string{"here", "there"}[i], "peer %d, %s", side.Peer, platformOf(side))
	}
	if d.LastAgreed >= 0 {
		line(out, "desync", "frame %d; frame %d was the last to agree", d.Frame, d.LastAgreed)
	} else {
		line(out, "desync", "frame %d; none before it agreed", d.Frame)
	}
	if d.InputsDiffer {
		line(out, "cause", "the peers stepped different inputs")
	}
	for _, peer := range d.Odd {
		line(out, "odd", "peer %d is the odd one out", peer)
	}
	if err := limit.checkExpansion(r); err != nil {
		return err
	}
	here, errHere := r.SideState(0)
	there, errThere := r.SideState(1)
	if err := cmp.Or(errHere, errThere); err != nil {
		return r.errorf("%w", err)
	}
	if here == nil || there == nil {
		line(out, "fields", "unknown: the report lacks a side's state")
		return nil
	}
	count, err := printDifferences(out, r.State, here, there, "here", fmt.Sprintf("at peer %d", d.Sides[1].Peer))
	if count == 0 && err == nil && !d.InputsDiffer {
		line(out, "cause", "the states are equal, so Step called Tick.Finish at one peer only")
	}
	return err
}

func platformOf(side record.Side) string {
	if side.Platform == "" {
		return "platform unknown"
	}
	return printable(side.Platform)
}

const maxDifferences = 64

func printDifferences(out io.Writer, layout codec.Layout, a, b []byte, inA, inB string) (count int, err error) {
	differences, err := layout.Diff(a, b, maxDifferences+1)
	for i, d := range differences {
		if i == maxDifferences {
			fmt.Fprintln(out, "  and more")
		} else {
			fmt.Fprintf(out, "  %s is %s %s and %s %s\n", d.Path, d.A, inA, d.B, inB)
		}
	}
	return len(differences), err
}
