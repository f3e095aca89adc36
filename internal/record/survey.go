package record

import (
	"errors"
	"fmt"
	"time"

	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/match"
)

// survey is Open's one pass over a file.
type survey struct {
	*File
	report  bool
	cursor  *Cursor
	present []bool // by player, on the last frame
	seconds float64
}

func (s *survey) run() (err error) {
	if s.report, err = s.blocks.signature(); err != nil {
		return err
	}
	for at := int64(signatureSize); at < s.blocks.size || s.cursor == nil; {
		if !s.Cut {
			return damaged(at, "comes after the end")
		}
		b, err := s.blocks.read(at)
		if err == nil {
			err = s.take(b)
		}
		switch {
		case err == nil:
			at = b.end
		case !errors.Is(err, ErrCut) && len(s.Keys) > 0:
			return fmt.Errorf("%w; the file's first %d bytes are good, up to frame %d", err, at, s.Last)
		case !errors.Is(err, ErrCut):
			return err
		case s.cursor == nil:
			return fmt.Errorf("%w inside its header", ErrCut)
		default:
			return nil
		}
	}
	return nil
}

// take checks that a block is well formed and in its place.
func (s *survey) take(b block) error {
	r := field.NewReader(b.body)
	switch {
	case s.cursor == nil && b.kind == headerBlock:
		if s.read(&r); r.OK() {
			s.cursor = s.newCursor(s.TickRate)
		}
	case s.cursor == nil:
		r.Fail()
	case s.report && s.Desync == nil:
		s.desync(b.kind, &r)
	case s.report && s.Desync.Known < len(s.Desync.Sides):
		s.side(b.kind, &r)
	case b.kind == keyBlock:
		s.key(b, &r)
	case b.kind == framesBlock && len(s.Keys) > 0:
		return s.frames(b)
	case b.kind == repairBlock && len(s.Keys) > 0:
		s.repair(b, &r)
	case b.kind == endBlock && (s.report || len(s.Keys) > 0):
		if r.Frame() != s.Last || s.report && s.Last != s.Desync.Frame {
			r.Fail()
		}
		s.Cut, s.Finished = false, r.Bool()
		copy(s.Hash[:], r.Take(len(s.Hash)))
	default:
		r.Fail()
	}
	if !r.Done() {
		return b.malformed()
	}
	return nil
}

func (s *survey) desync(kind byte, r *field.Reader) {
	d := &Desync{Frame: r.Frame(), LastAgreed: r.Frame() - 1, InputsDiffer: r.Bool()}
	for range r.Int(match.MaxPlayers) {
		d.Odd = append(d.Odd, readPeer(r))
	}
	if s.Desync, s.First, s.Last = d, d.Frame, d.Frame; kind != desyncBlock {
		r.Fail()
	}
}

func (s *survey) side(kind byte, r *field.Reader) {
	side := &s.Desync.Sides[s.Desync.Known]
	if side.Peer, side.Platform = readPeer(r), r.Text(maxHeader); r.Bool() {
		side.State = readState(r, s.State, nil)
	}
	if s.Desync.Known++; kind != sideBlock {
		r.Fail()
	}
}

// key leaves the state for Load to check: a few bytes can stand for match.MaxState of zeros, so to
// expand each would let a small file take hours to open.
func (s *survey) key(b block, r *field.Reader) {
	frame := r.Frame()
	if len(s.Keys) == 0 {
		s.First, s.Last, s.cursor.Frame = frame, frame, frame
	}
	if r.Rest(); frame != s.Last {
		r.Fail()
	}
	s.Keys = append(s.Keys, Key{Frame: frame, Repair: b.kind == repairBlock, TickRate: s.cursor.TickRate, offset: b.start})
}

func (s *survey) repair(b block, r *field.Reader) {
	event := match.Repaired{Frame: r.Frame(), Peer: readPeer(r)}
	if s.note(event); r.Bool() {
		*r = field.NewReader(b.body)
		s.key(b, r)
	}
}

func (s *survey) frames(b block) error {
	c := s.cursor
	if err := c.enter(b); err != nil {
		return err
	}
	for c.rows.Len() > 0 {
		if err := c.row(); err != nil {
			return err
		}
		s.noteRow(c.Frame-1, &c.Row)
		s.seconds += 1 / float64(c.TickRate)
	}
	s.Last, s.Duration = c.Frame, time.Duration(s.seconds*float64(time.Second)).Round(time.Millisecond)
	return nil
}

func (s *survey) noteRow(frame int64, row *ledger.Row) {
	if s.present == nil {
		s.present = make([]bool, s.Setup.Players)
	}
	for player, was := range s.present {
		if s.present[player] = row.Cell(player, s.cursor.inputSize)[0] == 1; was && !s.present[player] {
			s.note(match.Left{Player: player, Frame: frame})
		}
	}
	for _, item := range row.Items {
		switch {
		case item.Kind == ledger.Arrival:
			s.note(match.Joined{Player: item.Player, Frame: frame})
		case item.Kind >= ledger.Command:
			s.Sent++
		case rateOf(item) > 0:
			s.note(match.RateChanged{Frame: frame, TickRate: rateOf(item)})
		}
	}
}

func (s *survey) note(event match.Event) {
	if len(s.Events) < MaxEvents {
		s.Events = append(s.Events, event)
	}
}
