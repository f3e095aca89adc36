package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strconv"

	"github.com/framelock-go/framelock/internal/record"
)

type replayCommand struct {
	Info   infoCommand   `cmd:"" help:"Print a summary of each file."`
	Inputs inputsCommand `cmd:"" help:"Print the inputs and commands as CSV."`
	State  stateCommand  `cmd:"" help:"Print a key frame as JSON."`
	Diff   diffCommand   `cmd:"" help:"Find the first difference between two files, or within one report."`
}

// recording is an open replay, report or save.
type recording struct {
	*record.File
	name string // fit to print
	size int64
}

// withRecording keeps a file open while use runs, and puts its name to any error.
func withRecording(path string, use func(recording) error) error {
	src, size, err := record.OpenPath(path)
	if err != nil {
		return err
	}
	defer src.Close()
	file, err := record.Open(src, size)
	if err != nil {
		return fmt.Errorf("%s: %w", printable(path), err)
	}
	return use(recording{file, printable(path), size})
}

func (r recording) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", r.name, fmt.Errorf(format, args...))
}

// stateAt returns a state that the file holds.
func (r recording) stateAt(frame int64) ([]byte, error) {
	state, err := r.StateAt(frame, nil)
	if err != nil {
		return nil, r.errorf("%w", err)
	}
	return state, nil
}

// cursorAt returns a cursor that has come to a frame of the file, or nil if the file has no rows.
func (r recording) cursorAt(frame int64) (cursor *record.Cursor, err error) {
	if len(r.Keys) == 0 {
		return nil, nil
	}
	for cursor = r.From(r.Keys[r.KeyBefore(frame)]); cursor.Frame < frame && err == nil; {
		err = r.next(cursor)
	}
	return cursor, err
}

func (r recording) next(cursor *record.Cursor) error {
	if err := cursor.Next(); err != nil {
		return r.errorf("%w", err)
	}
	return nil
}

// warnIfCut keeps output that is meant for a program from passing for the whole match.
func (r recording) warnIfCut(stderr io.Writer) {
	if r.Cut {
		fmt.Fprintf(stderr, "framelock: %s is cut after frame %d\n", r.name, r.Last)
	}
}

// printable returns a text from a file as it is, or quoted if a terminal would do more than show it.
func printable(text string) string {
	if quoted := strconv.Quote(text); text == "" || quoted[1:len(quoted)-1] != text {
		return quoted
	}
	return text
}

// buffered reports a failed write too, as to a full disk.
func buffered(stdout io.Writer, write func(out *bufio.Writer) error) error {
	out := bufio.NewWriter(stdout)
	return cmp.Or(write(out), out.Flush())
}
