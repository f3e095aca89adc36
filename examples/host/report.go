package main

import (
	"fmt"
	"io"
	"time"

	"github.com/framelock-go/framelock/match"
)

// progress prints a line for each fifth of the match, and for each player or host that comes or goes.
func progress(session match.Session[arena, stick], frames int64, out io.Writer) func([]match.Event) {
	var fifth int64
	return func(events []match.Event) {
		for _, event := range events {
			switch event.(type) {
			case match.Left, match.Joined, match.AuthorityChanged, match.Quiet, match.Reconnecting, match.Reconnected, match.Desync:
				fmt.Fprintln(out, event)
			}
		}
		if frame := session.Frame(); frame*5/frames > fifth {
			fifth = frame * 5 / frames
			player, coins := session.State().leader()
			fmt.Fprintf(out, "frame %d of %d: player %d leads with %d coins\n", frame, frames, player, coins)
		}
	}
}

// pause is how long the confirmed frame has stood still.
type pause struct {
	frame   int64
	since   time.Time
	longest time.Duration
}

func (p *pause) note(frame int64, now time.Time) {
	if frame <= p.frame {
		return
	}
	if !p.since.IsZero() {
		p.longest = max(p.longest, now.Sub(p.since))
	}
	p.frame, p.since = frame, now
}

// refusals are what one client was told about its own inputs.
type refusals []match.Overruled

func (r *refusals) hear(events []match.Event) {
	for _, event := range events {
		if overruled, ok := event.(match.Overruled); ok {
			*r = append(*r, overruled)
		}
	}
}

func printResult(out io.Writer, end *arena, told []refusals) {
	for player, heard := range told {
		if len(heard) > 0 {
			fmt.Fprintf(out, "%v\nplayer %d was overruled %d times in all\n", heard[0], player, len(heard))
		}
	}
	var fastest int32
	for _, r := range end.Runners {
		fastest = max(fastest, r.Fastest)
	}
	fmt.Fprintf(out, "no stick in the agreed match went past %d\n", fastest)
}
