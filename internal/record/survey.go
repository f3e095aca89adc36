package record

import (
	"errors"
	"fmt"
	"time"

	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/match"
)

// survey is the one pass over a file that checks it and fills in its summary. It stops where the file
// is cut, and goes on from there if the file grows.
type survey struct {
	*File
	at  int64 // the offset of the next block
	err error

	cursor  *Cursor // nil before the header
	mark    *Key    // a key frame whose block is still to come
	present []bool  // by player, on the last frame
	seconds float64
}

func (s *survey) begin() error {
	kind, version, err := s.blocks.signature()
	s.Kind, s.format1 = kind, kind != SaveFile && version == 1
	s.at = int64(len(appendSignature(nil, kind)))
	return err
}

func (s *survey) run() error {
	for s.at < s.blocks.size || s.cursor == nil {
		if !s.Cut {
			return damaged(s.at, "comes after the end")
		}
		b, err := s.blocks.read(s.at)
		if err == nil {
			err = s.take(b)
		}
		switch {
		case err == nil:
			s.at = b.end
		case !errors.Is(err, ErrCut) && len(s.Keys) > 0 && s.Kind != SaveFile:
			return fmt.Errorf("%w; the file's first %d bytes are good, up to frame %d", err, s.at, s.Last)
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
	if !s.expects(b.kind) {
		return b.malformed()
	}
	r := field.NewReader(b.body)
	switch b.kind {
	case headerBlock:
		s.header(&r)
	case desyncBlock:
		s.desync(&r)
	case sideBlock:
		s.side(b, &r)
	case playersBlock:
		s.players(&r)
	case markBlock:
		s.mark = s.newKey(b, r.Frame(), &r)
	case keyBlock:
		s.key(b, &r)
	case framesBlock, packedBlock:
		return s.frames(b)
	case repairBlock:
		s.repair(b, &r)
	case stallsBlock:
		s.stalls(&r)
	case endBlock:
		s.end(&r)
	default:
		return nil
	}
	if !r.Done() {
		return b.malformed()
	}
	return nil
}

// expects reports whether a block of this kind may come next.
func (s *survey) expects(kind byte) bool {
	switch {
	case s.cursor == nil:
		return kind == headerBlock
	case s.format1 && (kind == markBlock || kind == packedBlock || isOptional(kind)):
		return false
	case isOptional(kind):
		return true
	case s.Kind == ReportFile && s.Desync == nil:
		return kind == desyncBlock
	case s.Kind == ReportFile && s.Desync.Known < len(s.Desync.Sides):
		return kind == sideBlock
	case s.Kind == SaveFile && s.Players == nil:
		return kind == playersBlock
	case len(s.Keys) == 0:
		return kind == keyBlock || kind == endBlock && s.Kind == ReportFile
	case s.Kind == SaveFile:
		return kind == endBlock
	case kind == keyBlock || kind == framesBlock || kind == packedBlock:
		return true
	}
	return s.mark == nil && (kind == markBlock || kind == repairBlock || kind == endBlock)
}

func (s *survey) header(r *field.Reader) {
	s.read(r, s.format1)
	if r.OK() {
		s.cursor, s.stateLimit = s.newCursor(s.TickRate), stateLimit(s.State)
		s.present, s.Sent = make([]bool, s.Setup.Players), make([]int64, len(s.Commands))
	}
}

func (s *survey) desync(r *field.Reader) {
	s.Desync = &Desync{Frame: r.Frame(), LastAgreed: r.Frame() - 1, InputsDiffer: r.Bool(), Odd: readPeers(r)}
	s.First, s.Last = s.Desync.Frame, s.Desync.Frame
}

func (s *survey) side(b block, r *field.Reader) {
	d := s.Desync
	d.Sides[d.Known] = Side{Peer: readPeer(r), Platform: r.Text(maxHeader)}
	if r.Bool() {
		s.sides[d.Known] = new(s.skipState(b, r))
	}
	d.Known++
}

func (s *survey) players(r *field.Reader) {
	s.Players = readPeers(r)
	if len(s.Players) != s.Setup.Players {
		r.Fail()
	}
}

// skipState passes over the state that ends a block.
func (s *survey) skipState(b block, r *field.Reader) stored {
	place := stored{block: b.start, skip: len(b.body) - r.Len()}
	place.size = r.Int(s.stateLimit)
	r.Rest()
	return place
}

// newKey returns a key at the current frame, which a block must name.
func (s *survey) newKey(b block, frame int64, r *field.Reader) *Key {
	if frame != s.Last {
		r.Fail()
	}
	return &Key{Frame: frame, Repair: b.kind == repairBlock, TickRate: s.cursor.TickRate, rows: b.end}
}

func (s *survey) key(b block, r *field.Reader) {
	frame := r.Frame()
	if len(s.Keys) == 0 {
		s.First, s.Last, s.cursor.Frame = frame, frame, frame
	}
	if s.mark == nil {
		s.mark = s.newKey(b, frame, r)
	} else if frame != s.mark.Frame {
		r.Fail()
	}
	s.addKey(s.mark, b, r)
	s.mark = nil
}

func (s *survey) addKey(key *Key, b block, r *field.Reader) {
	key.stored = s.skipState(b, r)
	if r.OK() {
		s.Keys = append(s.Keys, *key)
	}
}

func (s *survey) repair(b block, r *field.Reader) {
	event := match.Repaired{Frame: r.Frame(), Peer: readPeer(r)}
	s.note(event)
	if r.Bool() {
		s.addKey(s.newKey(b, event.Frame, r), b, r)
	}
}

func (s *survey) end(r *field.Reader) {
	if r.Frame() != s.Last || s.Kind == ReportFile && s.Last != s.Desync.Frame {
		r.Fail()
	}
	s.Cut, s.Finished = false, r.Bool()
	copy(s.Hash[:], r.Take(len(s.Hash)))
}

func (s *survey) frames(b block) error {
	c := s.cursor
	if err := c.enter(b); err != nil {
		return err
	}
	for first := true; c.rows.Len() > 0; first = false {
		if err := c.row(); err != nil {
			return err
		}
		if first || c.cellsChanged {
			s.notePresence(c.Frame-1, &c.Row)
		}
		s.noteItems(c.Frame-1, c.Row.Items)
		s.seconds += 1 / float64(c.TickRate)
	}
	s.Last, s.Duration = c.Frame, time.Duration(s.seconds*float64(time.Second)).Round(time.Millisecond)
	return nil
}

func (s *survey) notePresence(frame int64, row *ledger.Row) {
	for player, was := range s.present {
		s.present[player] = row.Cell(player, s.cursor.inputSize)[0] != 0
		if was && !s.present[player] {
			s.note(match.Left{Player: player, Frame: frame})
		}
	}
}

func (s *survey) noteItems(frame int64, items []ledger.Item) {
	for _, item := range items {
		switch {
		case item.Kind == ledger.Arrival:
			s.note(match.Joined{Player: item.Player, Frame: frame})
		case item.Kind >= ledger.Command:
			s.Sent[item.Kind-ledger.Command]++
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
