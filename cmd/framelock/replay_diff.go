package main

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/alecthomas/kong"

	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/record"
)

type diffCommand struct {
	A string `arg:"" help:"A replay, a save or a desync report."`
	B string `arg:"" optional:"" help:"Another. Without it, the two sides of a report are compared."`
	limitFlag
}

func (diffCommand) Help() string {
	return `It compares the set-ups, then the inputs, hashes and states of the frames that both files hold. ` +
		`The exit status is 0 if they agree, 1 if they differ, and 2 if they cannot be compared.

Example:

  framelock replay diff mine.replay theirs.replay`
}

// trouble is an error with diff's exit status for one.
type trouble struct{ error }

func (trouble) ExitCode() int { return 2 }

func (c diffCommand) Run(ctx *kong.Context) error {
	differ := false
	err := withRecording(c.A, func(a recording) (err error) {
		if c.B == "" {
			differ = true
			return c.compareSides(ctx, a)
		}
		return withRecording(c.B, func(b recording) error {
			differ, err = c.compareFiles(ctx, a, b)
			return err
		})
	})
	if err != nil {
		return trouble{err}
	}
	if differ {
		ctx.Exit(1)
	}
	return nil
}

func (c diffCommand) compareSides(ctx *kong.Context, r recording) error {
	if r.Desync == nil {
		return r.errorf("a %v has one side only; name a second file", r.Kind)
	}
	return buffered(ctx.Stdout, func(out *bufio.Writer) error { return printDesync(out, r, c.limitFlag) })
}

func (c diffCommand) compareFiles(ctx *kong.Context, a, b recording) (differ bool, err error) {
	if err := cmp.Or(c.checkExpansion(a), c.checkExpansion(b)); err != nil {
		return false, err
	}
	a.warnIfCut(ctx.Stderr)
	b.warnIfCut(ctx.Stderr)
	d := comparison{a: a, b: b}
	err = buffered(c.limited(ctx.Stdout, a.size+b.size), func(out *bufio.Writer) error {
		d.out = out
		return d.run()
	})
	return d.differ, err
}

// comparison finds the first difference between two files.
type comparison struct {
	out    *bufio.Writer
	a, b   recording
	differ bool
}

func (d *comparison) found(format string, args ...any) {
	d.differ = true
	fmt.Fprintf(d.out, format+"\n", args...)
}

func (d *comparison) value(what string, a, b any) {
	if a != b {
		d.found("%s is %v in A and %v in B", what, a, b)
	}
}

func (d *comparison) run() error {
	a, b := d.a, d.b
	fmt.Fprintf(d.out, "A: %s, %s\nB: %s, %s\n", a.name, printable(a.Platform), b.name, printable(b.Platform))
	if a.FitsState(b.Shape) != nil || a.FitsInputs(b.Shape) != nil && b.FitsInputs(a.Shape) != nil {
		if a.Game != b.Game {
			return fmt.Errorf("the files are of different games: %s and %s", printable(a.Game), printable(b.Game))
		}
		return errors.New(`the files have different layouts; "framelock replay info --layouts" prints them`)
	}
	if d.setups(); a.Setup.Players != b.Setup.Players {
		return nil
	}
	first, last := max(a.First, b.First), min(a.Last, b.Last)
	if first > last || first == last && (!a.Holds(first) || !b.Holds(first)) {
		return fmt.Errorf("no frame is in both: A has %d to %d, and B has %d to %d", a.First, a.Last, b.First, b.Last)
	}
	differ, err := d.frames(first, last)
	switch {
	case differ || err != nil:
	case a.Finished && b.Last > last || b.Finished && a.Last > last:
		d.found("frame %d: the match finished in one file and went on in the other", last)
	case a.First == b.First && a.Last == b.Last:
		fmt.Fprintf(d.out, "frames %d to %d agree\n", first, last)
	default:
		fmt.Fprintf(d.out, "frames %d to %d agree; A has %d to %d, and B has %d to %d\n", first, last, a.First, a.Last, b.First, b.Last)
	}
	return err
}

func (d *comparison) setups() {
	a, b := d.a.Setup, d.b.Setup
	d.value("Game.Name", printable(d.a.Game), printable(d.b.Game))
	d.value("the fingerprint of floats", printable(d.a.Floats), printable(d.b.Floats))
	d.value("Setup.Players", a.Players, b.Players)
	d.value("Setup.Seed", a.Seed, b.Seed)
	d.value("Setup.Settings", printable(a.Settings), printable(b.Settings))
	for i := range min(len(a.Choices), len(b.Choices)) {
		d.value(fmt.Sprintf("Setup.Choices[%d]", i), printable(a.Choices[i]), printable(b.Choices[i]))
	}
}

func (d *comparison) frames(first, last int64) (differ bool, err error) {
	a, errA := d.a.cursorAt(first)
	b, errB := d.b.cursorAt(first)
	for frame, err := first, cmp.Or(errA, errB); ; frame++ {
		if err != nil {
			return false, err
		}
		if frame > first && !a.Row.StepsLike(&b.Row) {
			return true, d.rows(frame-1, &a.Row, &b.Row)
		}
		if differ, err := d.states(frame, a, b); differ || err != nil || frame == last {
			return differ, err
		}
		err = cmp.Or(d.a.next(a), d.b.next(b))
	}
}

// states compares one frame, and names fields from the first one that both files hold whole.
func (d *comparison) states(frame int64, a, b *record.Cursor) (differ bool, err error) {
	whole, found := frame, d.a.Holds(frame) && d.b.Holds(frame)
	if differ = a != nil && b != nil && a.Hashed && b.Hashed && a.Hash != b.Hash; differ {
		d.found("frame %d: the states differ", frame)
		held := d.a.wholeFrames()
		if i := slices.IndexFunc(held, func(f int64) bool { return f >= frame && d.b.Holds(f) }); i >= 0 {
			whole, found = held[i], true
		}
	}
	if !found {
		return differ, nil
	}
	stateA, errA := d.a.stateAt(whole)
	stateB, errB := d.b.stateAt(whole)
	switch err := cmp.Or(errA, errB); {
	case err != nil:
		return differ, err
	case bytes.Equal(d.a.State.Compared(stateA), d.a.State.Compared(stateB)):
		if differ {
			d.found("by frame %d, the next that both hold whole, they are equal again", whole)
		}
		return differ, nil
	case !differ:
		d.found("frame %d: the states differ", frame)
	case whole > frame:
		d.found("by frame %d, the next that both hold whole:", whole)
	}
	_, err = printDifferences(d.out, d.a.State, stateA, stateB, "in A", "in B")
	return true, err
}

func (d *comparison) rows(frame int64, a, b *ledger.Row) error {
	d.found("frame %d: the inputs differ", frame)
	for player := range d.a.Setup.Players {
		cellA, cellB := a.Cell(player, d.a.InputSize()), b.Cell(player, d.a.InputSize())
		if presence := [...]string{"absent", "present"}; cellA[0] != cellB[0] {
			d.found("player %d is %s in A and %s in B", player, presence[cellA[0]], presence[cellB[0]])
		} else if !bytes.Equal(cellA, cellB) {
			d.found("player %d's input:", player)
			if _, err := printDifferences(d.out, d.a.Input, cellA[1:], cellB[1:], "in A", "in B"); err != nil {
				return err
			}
		}
		itemsA, itemsB := itemsOf(a, player), itemsOf(b, player)
		for i, what := range []string{"arrival", "commands"} {
			if rowA := (ledger.Row{Items: itemsA[i]}); !rowA.StepsLike(&ledger.Row{Items: itemsB[i]}) {
				fmt.Fprintf(d.out, "player %d's %s:\n  in A: ", player, what)
				d.a.writeItems(d.out, itemsA[i])
				fmt.Fprint(d.out, "\n  in B: ")
				d.b.writeItems(d.out, itemsB[i])
				fmt.Fprintln(d.out)
			}
		}
	}
	return nil
}
