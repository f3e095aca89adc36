package record

import (
	"fmt"
	"io"
	"os"
	"sort"
	"time"

	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/snapshot"
)

// File is an open replay, report or save: its summary, and where its states lie. It keeps none of its
// frames and none of its states.
type File struct {
	Kind Kind
	Header
	Desync  *Desync      // of a report. Its sides lack their states, which SideState loads
	Players []match.Peer // of a save

	First, Last int64         // the frames of the first and the last state
	Duration    time.Duration // from the one to the other
	Sent        []int64       // how many commands of each type there are
	Events      []match.Event // Left, Joined, RateChanged and Repaired
	Stalls      []match.Stall // of the peer that recorded

	Cut      bool          // the file lacks its end, and with it the next two
	Finished bool          // the match finished at Last
	Hash     snapshot.Hash // of the last state

	// Keys are in the order of their frames. There are none if the file is cut before the first.
	Keys []Key

	format1    bool // of a replay or a report: nothing in it is compressed
	stateLimit int
	sides      [2]*stored
	blocks     blocks
	survey     survey
}

// Key is a state that the file holds.
type Key struct {
	Frame    int64
	Repair   bool // it replaced the state that the frames led to
	TickRate int
	stored
	rows int64 // the offset from which the frames after it follow
}

// stored is the place of a state that has yet to be expanded and checked. A few bytes can stand for
// match.MaxState of zeros, so to expand each at once would let a small file take hours to open.
type stored struct {
	size  int   // once expanded
	block int64 // its offset in the file
	skip  int   // the bytes before the state in the block's body
}

// Open reads through a file once, a block at a time, and checks it.
func Open(src io.ReaderAt, size int64) (*File, error) {
	f := &File{Cut: true, blocks: blocks{src: src, size: size}}
	f.survey.File = f
	if err := f.survey.begin(); err != nil {
		return nil, err
	}
	if err := f.Grow(size); err != nil {
		return nil, err
	}
	return f, nil
}

// Grow takes in the blocks that a file has gained, now that it has this size. An error is final.
func (f *File) Grow(size int64) error {
	s := &f.survey
	switch {
	case s.err != nil:
	case size < s.at:
		s.err = fmt.Errorf("%w: it has shrunk from %d bytes to %d", ErrDamaged, s.at, size)
	default:
		f.blocks.size = size
		s.err = s.run()
	}
	return s.err
}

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

// KeyBefore returns the index of the last key at or before a frame, or -1.
func (f *File) KeyBefore(frame int64) int {
	return sort.Search(len(f.Keys), func(i int) bool { return f.Keys[i].Frame > frame }) - 1
}

// Holds reports whether the file has a frame's whole state.
func (f *File) Holds(frame int64) bool { return f.storedAt(frame) != nil }

// storedAt prefers, of a frame that was repaired, the state before the repair.
func (f *File) storedAt(frame int64) *stored {
	if f.sides[0] != nil && f.Desync.Frame == frame {
		return f.sides[0]
	}
	if i := f.KeyBefore(frame-1) + 1; i < len(f.Keys) && f.Keys[i].Frame == frame {
		return &f.Keys[i].stored
	}
	return nil
}

// StateAt is Load for a frame that the file Holds. Of a frame that was repaired, it prefers the state
// before the repair.
func (f *File) StateAt(frame int64, dst []byte) ([]byte, error) {
	return f.load(*f.storedAt(frame), dst)
}

// Load returns a key's state, in dst's memory if that is large enough. The bytes fit f.State.
func (f *File) Load(key Key, dst []byte) ([]byte, error) { return f.load(key.stored, dst) }

// Expanded returns the size of all the file's states together.
func (f *File) Expanded() (size int64) {
	for _, key := range f.Keys {
		size += int64(key.size)
	}
	for _, side := range f.sides {
		if side != nil {
			size += int64(side.size)
		}
	}
	return size
}

// SideState returns the state of a report's first or second side, or nil if the report lacks it.
func (f *File) SideState(side int) ([]byte, error) {
	if f.sides[side] == nil {
		return nil, nil
	}
	return f.load(*f.sides[side], nil)
}

func (f *File) load(place stored, dst []byte) ([]byte, error) {
	b, err := f.blocks.read(place.block)
	if err != nil {
		return nil, err
	}
	r := field.NewReader(b.body)
	r.Take(place.skip)
	state := f.readState(&r, dst)
	if !r.Done() || f.State.Check(state) != nil {
		return nil, b.malformed()
	}
	return state, nil
}

func readPeer(r *field.Reader) match.Peer { return match.Peer(r.Count(int64(match.OpenSeat))) }

func readPeers(r *field.Reader) (peers []match.Peer) {
	for range r.Int(match.MaxPlayers) {
		peers = append(peers, readPeer(r))
	}
	return peers
}
