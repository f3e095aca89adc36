package record

import (
	"fmt"
	"io"
	"os"
	"slices"
	"sort"
	"time"

	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/snapshot"
)

// MaxEvents is how many of a file's events Open lists.
const MaxEvents = 1 << 16

// File is an open replay or report: its summary, and where its states lie. It keeps none of its
// frames, and but for a report's two sides none of its states.
type File struct {
	Header
	Desync *Desync // nil in a replay

	First, Last int64         // the frames of the first and the last state
	Duration    time.Duration // from the one to the other
	Sent        int64         // commands
	Events      []match.Event // Left, Joined, RateChanged and Repaired

	Cut      bool          // the file lacks its end, and with it the next two
	Finished bool          // the match finished at Last
	Hash     snapshot.Hash // of the last state

	// Keys are in the order of their frames. There are none if the file is cut before the first.
	Keys []Key

	blocks blocks
}

// Key is a state that the file holds.
type Key struct {
	Frame    int64
	Repair   bool // it replaced the state that the frames led to
	TickRate int
	offset   int64
}

// KeyBefore returns the index of the last key at or before a frame, or -1.
func (f *File) KeyBefore(frame int64) int {
	return sort.Search(len(f.Keys), func(i int) bool { return f.Keys[i].Frame > frame }) - 1
}

// Holds reports whether the file has a frame's whole state.
func (f *File) Holds(frame int64) bool {
	i := f.KeyBefore(frame)
	return i >= 0 && f.Keys[i].Frame == frame || f.ours(frame) != nil
}

func (f *File) ours(frame int64) []byte {
	if f.Desync == nil || f.Desync.Frame != frame {
		return nil
	}
	return f.Desync.Sides[0].State
}

// StateAt is Load for a frame that the file Holds. Of a frame that was repaired, it prefers the state
// before the repair.
func (f *File) StateAt(frame int64, dst []byte) ([]byte, error) {
	if state := f.ours(frame); state != nil {
		return append(slices.Grow(dst[:0], 1), state...), nil
	}
	return f.Load(f.Keys[f.KeyBefore(frame-1)+1], dst)
}

// Load returns a key's state, in dst's memory if that is large enough. The bytes fit f.State.
func (f *File) Load(key Key, dst []byte) ([]byte, error) {
	b, err := f.blocks.read(key.offset)
	if err != nil {
		return nil, err
	}
	r := field.NewReader(b.body)
	if r.Frame(); key.Repair {
		readPeer(&r)
		r.Bool()
	}
	state := readState(&r, f.State, dst)
	if !r.Done() {
		return nil, b.malformed()
	}
	return state, nil
}

// Open reads through a file once, a block at a time, and checks it.
func Open(src io.ReaderAt, size int64) (*File, error) {
	s := survey{File: &File{Cut: true, blocks: blocks{src: src, size: size}}}
	if err := s.run(); err != nil {
		return nil, err
	}
	return s.File, nil
}

func readPeer(r *field.Reader) match.Peer { return match.Peer(r.Count(int64(match.OpenSeat))) }

// OpenPath opens a file on disk for Open.
func OpenPath(path string) (file *os.File, size int64, err error) {
	info, err := os.Stat(path) // first, since opening a pipe would wait for its writer
	if err != nil {
		return nil, 0, err
	}
	if !info.Mode().IsRegular() {
		return nil, 0, fmt.Errorf("%s: %w: it is a folder, a pipe or a device", path, ErrNotReplay)
	}
	file, err = os.Open(path)
	return file, info.Size(), err
}
