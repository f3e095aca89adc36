package record

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/framelock-go/framelock/match"
)

// Save is a match at one frame: all that it takes to play on from there.
type Save struct {
	Header   // its TickRate is the rate at Frame
	Frame    int64
	Players  []match.Peer // who held each seat; OpenSeat where nobody did
	Finished bool
	Bytes    []byte // of the state
}

// Write writes the save's file, with one call of out's Write, or none if it cannot be made.
func (s Save) Write(out io.Writer) error {
	var file bytes.Buffer
	s.Loaded = true
	w := newWriter(&file, SaveFile, &s.Header)
	w.begin(playersBlock)
	w.buf = appendPeers(w.buf, s.Players)
	w.KeyFrame(s.Frame, s.Bytes)
	w.End(s.Finished, s.State.Hash(s.Bytes))
	if w.err != nil {
		return w.err
	}
	_, err := file.WriteTo(out)
	return err
}

// OpenSave is Open for a file that must be a whole save.
func OpenSave(data []byte) (*File, error) {
	f, err := Open(bytes.NewReader(data), int64(len(data)))
	switch {
	case errors.Is(err, ErrNotReplay):
		return nil, ErrNotSave
	case err != nil:
		return nil, err
	case f.Kind != SaveFile:
		return nil, fmt.Errorf("%w: it is a %v; open it with package replay, whose Save makes one of any frame", ErrNotSave, f.Kind)
	case f.Cut:
		return nil, fmt.Errorf("%w: it ends after %d bytes, before its last block", ErrCut, len(data))
	}
	return f, nil
}

// ReadSave reads what Write wrote.
func ReadSave(data []byte) (*Save, error) {
	f, err := OpenSave(data)
	if err != nil {
		return nil, err
	}
	state, err := f.Load(f.Keys[0], nil)
	if err != nil {
		return nil, err
	}
	if f.State.Hash(state) != f.Hash {
		return nil, fmt.Errorf("%w: its state does not have the hash that it names", ErrDamaged)
	}
	return &Save{Header: f.Header, Frame: f.First, Players: f.Players, Finished: f.Finished, Bytes: state}, nil
}
