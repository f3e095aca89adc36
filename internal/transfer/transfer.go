// Package transfer moves one state over a link's bulk stream, for a diagnosis, a repair or a peer
// that joins. It goes in pieces that are compressed one by one, so that no Update spends long on it
// and no piece can unpack to more than its share.
package transfer

import (
	"bytes"
	"compress/flate"
	"errors"
	"fmt"
	"io"

	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/internal/network/link"
)

// The bulk messages of a transfer: one Offer, then Pieces.
const (
	Offer link.Kind = 3
	Piece link.Kind = 4
)

const (
	pieceSize = 32 << 10

	// PiecesPerUpdate bounds the time that one Update spends on a transfer.
	PiecesPerUpdate = 4
	backlog         = 512 << 10
)

// State is a state on its way.
type State struct {
	Frame    int64
	Missing  bool // the sender no longer holds it
	Last     bool // the match finished here
	Platform string
	Bytes    []byte
}

// Sender sends one state.
type Sender struct {
	rest   []byte
	packed bytes.Buffer
	packer *flate.Writer
}

// Send starts a transfer. The state's bytes must not change until it is over.
func Send(bulk *link.Stream, state State) *Sender {
	offer := field.AppendBool(field.AppendBool(field.AppendCount(nil, state.Frame), state.Missing), state.Last)
	bulk.Hurry = true
	bulk.Write(Offer, field.AppendCount(field.AppendBytes(offer, field.Clip(state.Platform)), len(state.Bytes)))
	return &Sender{rest: state.Bytes}
}

// Pump queues more pieces as the stream drains, and reports whether all are queued.
func (s *Sender) Pump(bulk *link.Stream) (done bool) {
	for i := 0; i < PiecesPerUpdate && len(s.rest) > 0 && bulk.Backlog() < backlog; i++ {
		if s.packer == nil {
			s.packer, _ = flate.NewWriter(nil, flate.BestSpeed) // fails only for a wrong level
		}
		n := min(len(s.rest), pieceSize)
		s.packed.Reset()
		s.packer.Reset(&s.packed)
		_, _ = s.packer.Write(s.rest[:n]) // a bytes.Buffer takes everything
		_ = s.packer.Close()
		bulk.Write(Piece, s.packed.Bytes())
		s.rest = s.rest[n:]
	}
	return len(s.rest) == 0
}

// Receiver receives the state of one frame.
type Receiver struct {
	State
	Total int

	limit    int
	offered  bool
	unpacker io.ReadCloser
}

// Expect returns a receiver for a state of at most limit bytes.
func Expect(frame int64, limit int) *Receiver {
	return &Receiver{State: State{Frame: frame}, limit: limit}
}

// Done reports whether all that the sender has is here.
func (t *Receiver) Done() bool { return t.offered && len(t.Bytes) == t.Total }

// Take takes an Offer or a Piece.
func (t *Receiver) Take(kind link.Kind, payload []byte) error {
	if t.Done() || t.offered != (kind == Piece) {
		return errors.New("it sent a state out of turn")
	}
	if kind == Piece {
		return t.unpack(payload)
	}
	r := field.NewReader(payload)
	frame := r.Frame()
	t.Missing, t.Last, t.Platform = r.Bool(), r.Bool(), r.Line()
	total := r.Frame()
	if !r.Done() || frame != t.Frame {
		return errors.New("it offered another state than was asked for")
	}
	if total > int64(t.limit) {
		return fmt.Errorf("its state would unpack to %d bytes, past the limit of %d", total, t.limit)
	}
	t.Total, t.offered = int(total), true
	return nil
}

func (t *Receiver) unpack(piece []byte) error {
	if t.unpacker == nil {
		t.unpacker = flate.NewReader(nil)
	}
	if err := t.unpacker.(flate.Resetter).Reset(bytes.NewReader(piece), nil); err != nil {
		return err
	}
	start, want := len(t.Bytes), min(pieceSize, t.Total-len(t.Bytes))
	room := append(t.Bytes, make([]byte, want+1)...) // one over, to catch a piece that is too long
	if n, err := io.ReadFull(t.unpacker, room[start:]); n != want || !errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("a piece of its state does not unpack to the size stated")
	}
	t.Bytes = room[:start+want]
	return nil
}
