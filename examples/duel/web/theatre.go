//go:build js

package main

import (
	"bytes"
	"errors"

	"github.com/framelock-go/framelock/examples/duel/fight"
	"github.com/framelock-go/framelock/examples/duel/view"
	"github.com/framelock-go/framelock/replay"
)

// theatre shows a replay.
type theatre struct {
	replay *replay.Replay[fight.World, fight.Pad]
}

type programme struct {
	First, Last int64
	Verdict     string
}

func (t *theatre) open(file []byte) (programme, error) {
	r, err := replay.New(fight.Game, bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return programme{}, err
	}
	info := r.Info()
	p := programme{info.First, info.Last, "verified"}
	var diverged *replay.DivergedError
	switch err := r.Verify(); {
	case errors.As(err, &diverged): // still worth a look: it may be the recording of a desync
		p.Verdict = diverged.Error()
	case err != nil:
		return programme{}, err
	case !info.Finished:
		p.Verdict = "verified; it ends before the match did"
	}
	t.replay = r
	return p, nil
}

func (t *theatre) seek(frame int64) (*view.Picture, error) {
	if err := t.replay.SeekTo(frame); err != nil {
		return nil, err
	}
	return view.Of(t.replay.State(), frame), nil
}
