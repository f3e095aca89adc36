package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/framelock-go/framelock/examples/duel/fight"
	"github.com/framelock-go/framelock/examples/internal/play"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/replay"
)

// record starts a replay file. It replaces an older replay, but no file of another kind. A side
// that rejoins keeps what it recorded before its crash, and goes on in PATH.2, PATH.3 and so on.
func record(path string, rejoined bool, stderr io.Writer) (*replay.Writer, error) {
	for first, part := path, 2; rejoined && filled(path); part++ {
		path = fmt.Sprintf("%s.%d", first, part)
	}
	if rejoined {
		fmt.Fprintf(stderr, "recording the rest of the match in %s\n", path)
	}
	if filled(path) {
		old, err := replay.Open(fight.Game, path)
		if errors.Is(err, replay.ErrNotReplay) {
			return nil, fmt.Errorf("-record would overwrite %s, which is not a replay; name another file", path)
		}
		if err == nil {
			_ = old.Close() // it was only read
		}
	}
	return replay.Create(path)
}

func filled(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Size() > 0
}

// verify plays a replay with today's rules. Only a match that finished was agreed on.
func verify(path string, stdout io.Writer) error {
	r, err := replay.Open(fight.Game, path)
	if err != nil {
		return err
	}
	defer r.Close()
	if err := r.Verify(); err != nil {
		return err
	}
	info := r.Info()
	for _, event := range info.Events {
		fmt.Fprintln(stdout, event)
	}
	fmt.Fprintf(stdout, "frames %d to %d play as they were recorded\n", info.First, info.Last)
	switch {
	case info.Cut:
		return fmt.Errorf("%s is cut off after frame %d, as by a crash, so it has no agreed end", path, info.Last)
	case !info.Finished:
		return fmt.Errorf("%s: the match stopped at frame %d before it had finished, so it has no agreed end", path, info.Last)
	}
	return play.Agreed(stdout, match.Finished{Frame: r.Frame(), Hash: r.Hash()})
}

// saveReport writes a desync's report under a new name, in the folder for temporary files.
func saveReport(side string, desync *match.Desync, stderr io.Writer) error {
	if len(desync.Report) == 0 {
		return nil
	}
	file, err := os.CreateTemp("", fmt.Sprintf("duel-frame-%d-*.desync", desync.Frame))
	if err == nil {
		_, err = file.Write(desync.Report)
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return fmt.Errorf("writing the desync report: %w", err)
	}
	fmt.Fprintf(stderr, "%s wrote a report; see it with: framelock replay info %s\n", side, file.Name())
	return nil
}
