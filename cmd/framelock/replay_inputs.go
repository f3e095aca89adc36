package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/state/plan"
)

type inputsCommand struct {
	File string `arg:"" help:"A replay or a desync report."`
	From *int64 `placeholder:"FRAME" help:"The first frame to print."`
	To   *int64 `placeholder:"FRAME" help:"The last frame to print."`
	limitFlag
}

func (inputsCommand) Help() string {
	return `There is a row for each frame and player, and a column for each field of the input. ` +
		`The last two columns are JSON: the choice of a player who joins on that frame, and the player's commands.

Example:

  framelock replay inputs duel.replay --from 100 --to 200 > pads.csv`
}

func (c inputsCommand) Run(ctx *kong.Context) error {
	return withRecording(c.File, func(r recording) error {
		r.warnIfCut(ctx.Stderr)
		from, to := max(r.First, *cmp.Or(c.From, &r.First)), min(r.Last-1, *cmp.Or(c.To, &r.Last))
		switch {
		case r.First == r.Last:
			return r.errorf("it holds no inputs")
		case from > to:
			return r.errorf("--from and --to leave no frame; it has the inputs of frames %d to %d", r.First, r.Last-1)
		}
		return c.print(ctx.Stdout, r, func(out *bufio.Writer) error { return printInputs(out, r, from, to) })
	})
}

// printInputs needs no quotes for a field's path or value: one is a Go name, and the other a number.
func printInputs(out *bufio.Writer, r recording, from, to int64) error {
	fmt.Fprint(out, "frame,player,present")
	r.Input.EachLeaf(make([]byte, r.InputSize()), func(path, _ string) { fmt.Fprint(out, ",", path) })
	fmt.Fprintln(out, ",arrival,commands")

	columns := columnsOf(r.Input.Root(), 1)
	inCell := bufio.NewWriter(cellWriter{out})
	cursor, err := r.cursorAt(from)
	for frame := from; frame <= to && err == nil; frame++ {
		if err = r.next(cursor); err != nil {
			break
		}
		for player := range r.Setup.Players {
			cell := cursor.Row.Cell(player, r.InputSize())
			fmt.Fprintf(out, "%d,%d,%t", frame, player, cell[0] != 0)
			for _, column := range columns {
				fmt.Fprint(out, ",", column.Type.Format(cell[column.At:]))
			}
			for _, items := range itemsOf(&cursor.Row, player) {
				if fmt.Fprint(out, ","); len(items) > 0 {
					fmt.Fprint(out, `"`)
					r.writeItems(inCell, items)
					err = cmp.Or(err, inCell.Flush())
					fmt.Fprint(out, `"`)
				}
			}
			_, failed := fmt.Fprintln(out)
			err = cmp.Or(err, failed)
		}
	}
	return err
}

// columnsOf returns the bools and numbers in a value that lies at an offset.
func columnsOf(t plan.Type, at int) (columns []plan.Field) {
	switch {
	case t.Head() == 0:
	case t.Class() == plan.Struct:
		for _, field := range t.Fields() {
			columns = append(columns, columnsOf(field.Type, at+field.At)...)
		}
	case t.Class() == plan.Array:
		for i := range t.Len() {
			columns = append(columns, columnsOf(t.Elem(), at+i*t.Elem().Head())...)
		}
	default:
		columns = []plan.Field{{At: at, Type: t}}
	}
	return columns
}

// itemsOf returns a player's arrival, and the player's commands.
func itemsOf(row *ledger.Row, player int) (items [2][]ledger.Item) {
	for _, item := range row.Items {
		if item.Player == player && item.Kind == ledger.Arrival {
			items[0] = append(items[0][:0], item)
		} else if item.Player == player && item.Kind >= ledger.Command {
			items[1] = append(items[1], item)
		}
	}
	return items
}

// writeItems writes an arrival or a list of commands as JSON. That opens with a bracket, whatever the
// file holds, so no spreadsheet takes it for a formula.
func (r recording) writeItems(out *bufio.Writer, items []ledger.Item) {
	if len(items) == 1 && items[0].Kind == ledger.Arrival {
		fmt.Fprintf(out, `{"choice": %s}`, plan.QuoteJSON(string(items[0].Body)))
		return
	}
	fmt.Fprint(out, "[")
	for i, item := range items {
		if i > 0 {
			fmt.Fprint(out, ", ")
		}
		kind := item.Kind - ledger.Command
		if _, err := fmt.Fprintf(out, "{%s: ", plan.QuoteJSON(r.CommandNames[kind])); err != nil {
			return // for Flush to report
		}
		r.Commands[kind].WriteJSON(out, item.Body, false)
		fmt.Fprint(out, "}")
	}
	fmt.Fprint(out, "]")
}

// cellWriter writes JSON into a quoted cell. A spreadsheet that is set to split at semicolons would
// start a new cell at one, quoted or not.
type cellWriter struct{ out io.Writer }

var cellEscapes = strings.NewReplacer(`"`, `""`, ";", `\u003b`)

func (w cellWriter) Write(p []byte) (int, error) {
	_, err := cellEscapes.WriteString(w.out, string(p))
	return len(p), err
}
