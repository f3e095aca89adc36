package main

import (
	"bufio"
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

type stateCommand struct {
	File   string `arg:"" help:"A replay, a save or a desync report."`
	Frame  *int64 `xor:"which" placeholder:"FRAME" help:"The frame (default: the last one that the file holds whole)."`
	Theirs bool   `xor:"which" help:"Print the other peer's state, from a desync report."`
	limitFlag
}

func (stateCommand) Help() string {
	return `A replay holds its first and last states whole, a key frame every 600 frames or more, and that of a desync. ` +
		`The others need the game's code: package replay seeks to them.

Example:

  framelock replay state duel.replay --frame 600`
}

func (c stateCommand) Run(ctx *kong.Context) error {
	return withRecording(c.File, func(r recording) error {
		r.warnIfCut(ctx.Stderr)
		state, err := c.choose(r)
		if err != nil {
			return err
		}
		return c.print(ctx.Stdout, r, func(out *bufio.Writer) error {
			r.State.WriteJSON(out, state, true)
			return out.WriteByte('\n')
		})
	})
}

func (c stateCommand) choose(r recording) ([]byte, error) {
	switch {
	case c.Theirs && r.Desync == nil:
		return nil, r.errorf("--theirs is for a desync report, and this is a %v", r.Kind)
	case c.Theirs:
		return r.theirState()
	}
	held := r.wholeFrames()
	switch {
	case len(held) == 0:
		return nil, r.errorf("it holds no state")
	case c.Frame == nil:
		return r.stateAt(held[len(held)-1])
	case r.Holds(*c.Frame):
		return r.stateAt(*c.Frame)
	}
	next, _ := slices.BinarySearch(held, *c.Frame)
	nearest := held[max(0, next-1):min(len(held), next+1)]
	return nil, r.errorf("frame %d is not a key frame; the nearest: %s", *c.Frame, listFrames(nearest))
}

func (r recording) theirState() ([]byte, error) {
	state, err := r.SideState(1)
	switch {
	case err != nil:
		return nil, r.errorf("%w", err)
	case state == nil:
		return nil, r.errorf("the other peer's state is not in this report")
	}
	return state, nil
}

// wholeFrames returns the frames whose states the file holds, in order.
func (r recording) wholeFrames() (frames []int64) {
	for _, key := range r.Keys {
		frames = append(frames, key.Frame)
	}
	if r.Desync != nil && r.Holds(r.Desync.Frame) {
		frames = append(frames, r.Desync.Frame)
	}
	slices.Sort(frames)
	return slices.Compact(frames)
}

// listFrames leaves out the middle of a long list.
func listFrames(frames []int64) string {
	if n := len(frames); n > 6 {
		return listFrames(frames[:3]) + " … " + listFrames(frames[n-2:])
	}
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(frames), "[]"), " ", ", ")
}
