package link

import (
	"bytes"
	"compress/flate"
	"errors"
	"fmt"
	"io"

	"github.com/framelock-go/framelock/internal/network/wire"
)

// A state crosses the bulk stream for a diagnosis, a repair or a peer that joins: one offer, then
// pieces. Each piece is compressed by itself, so that no Update spends long on it and none can
// unpack to more than its share.

const (
	pieceSize = 32 << 10

	// PiecesPerUpdate bounds the time that one Update spends on a transfer.
	PiecesPerUpdate = 4
	pieceBacklog    = 512 << 10
)

// State is a state on its way.
type State struct {
	Frame    int64
	Missing  bool // the sender no longer holds it
	Last     bool // the match finished here
	Platform string
	Bytes    []byte
}

// StateSender sends one state.
type StateSender struct {
	rest   []byte
	packed bytes.Buffer
	packer *flate.Writer
}

// SendState starts a transfer. The state's bytes must not change until it is over.
func SendState(bulk *Stream, state State) *StateSender {
	offer := wire.Offer{Frame: state.Frame, Missing: state.Missing, Last: state.Last, Platform: state.Platform, Size: int64(len(state.Bytes))}
	bulk.Hurry = true
	bulk.Write(wire.KindOffer, offer.Append(nil))
	return &StateSender{rest: state.Bytes}
}

// Pump queues more pieces as the stream drains, and reports whether all are queued.
func (s *StateSender) Pump(bulk *Stream) (done bool) {
	for i := 0; i < PiecesPerUpdate && len(s.rest) > 0 && bulk.Backlog() < pieceBacklog; i++ {
		if s.packer == nil {
			s.packer, _ = flate.NewWriter(nil, flate.BestSpeed) // fails only for a wrong level
		}
		n := min(len(s.rest), pieceSize)
		s.packed.Reset()
		s.packer.Reset(&s.packed)
		_, _ = s.packer.Write(s.rest[:n]) // a bytes.Buffer takes everything
		_ = s.packer.Close()
		bulk.Write(wire.KindPiece, s.packed.Bytes())
		s.rest = s.rest[n:]
	}
	return len(s.rest) == 0
}

// StateReceiver receives the state of one frame.
type StateReceiver struct {
	State
	Total int

	limit    int
	offered  bool
	unpacker io.ReadCloser
}

// ExpectState returns a receiver for a state of at most limit bytes.
func ExpectState(frame int64, limit int) *StateReceiver {
	return &StateReceiver{State: State{Frame: frame}, limit: limit}
}

// Done reports whether all that the sender has is here.
func (t *StateReceiver) Done() bool { return t.offered && len(t.Bytes) == t.Total }

// Take takes an offer or a piece.
func (t *StateReceiver) Take(kind wire.Kind, payload []byte) error {
	if t.Done() || t.offered != (kind == wire.KindPiece) {
		return errors.New("it sent a state out of turn")
	}
	if kind == wire.KindPiece {
		return t.unpack(payload)
	}
	offer, ok := wire.ParseOffer(payload)
	if !ok || offer.Frame != t.Frame {
		return errors.New("it offered another state than was asked for")
	}
	if offer.Size > int64(t.limit) {
		return fmt.Errorf("its state would unpack to %d bytes, past the limit of %d", offer.Size, t.limit)
	}
	t.Missing, t.Last, t.Platform = offer.Missing, offer.Last, offer.Platform
	t.Total, t.offered = int(offer.Size), true
	return nil
}

func (t *StateReceiver) unpack(piece []byte) error {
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
