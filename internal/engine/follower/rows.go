package follower

import (
	"slices"

	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/network/link"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

// A follower takes no more rows while it holds this much that it has not stepped.
const (
	maxRowsAhead  = 1 << 17
	maxBytesAhead = 32 << 20
)

func (s *subscription) takeWelcome(welcome *wire.Welcome) link.Outcome {
	l, r := s.Ledger, s.source
	if s.state != asking || welcome.Resumes != l.Started() || !s.plausible(welcome) {
		return link.Malformed
	}
	if !welcome.Resumes && s.Config.Return != wire.NotReturning && welcome.Seed != s.Config.ReturnSeed {
		s.Out.Fail(s.Peers.Blame(r.Peer, 0, "%w: peer %d has gone on to another match", match.ErrRefused, r.Peer))
		return link.Taken
	}
	if !welcome.Resumes {
		start := match.Setup{Players: len(s.Config.Players), Seed: welcome.Seed, Settings: s.Config.Settings, Choices: welcome.Choices}
		for _, m := range welcome.Roster.Members() {
			m.LeftTime += s.Pace.Real
		}
		s.Runner.Open(start, welcome.Roster, welcome.Frame)
		s.Pace.Paused, s.Pace.Following = true, true
		s.first, s.received, s.counted, s.unstepped = welcome, -1, welcome.Frame, 0
		if welcome.WithState || welcome.WithSettings {
			r.Receiving = link.ExpectState(welcome.Frame, welcome.SettingsSize+s.Runner.Schema.StateLimit())
		}
	}
	s.state, s.servedAt, s.cause, s.tried = catchingUp, s.Pace.Now, nil, nil
	if len(s.Config.Successors) > 0 {
		s.candidates = s.Config.SourcesToAsk() // one that has left may come back, and take over
	}
	r.Hashes.Restart(l.Final() - 1)
	r.Hashes.Matched, r.Hashes.Active = l.Agreed(), l.Started()
	return link.Taken
}

// plausible reports whether a welcome begins no later than this peer's first frame, if it has one yet.
// Otherwise the game would have to be asked for all the inputs in between.
func (s *subscription) plausible(welcome *wire.Welcome) bool {
	if welcome.Resumes {
		return true
	}
	seat := welcome.Roster.Member(s.Peers.Self())
	return seat == nil || !s.Ledger.Mesh() && seat.From >= welcome.Frame
}

// load starts the match here, from the source's state once it is whole, or from Init's.
func (s *subscription) load() {
	r, entry := s.source, s.first.Entry
	var state []byte
	if t := r.Receiving; t != nil {
		if len(t.Bytes) != s.received && t.Total > 0 {
			s.received = len(t.Bytes)
			s.Out.Emit(match.Receiving{From: r.Peer, Bytes: len(t.Bytes), Total: t.Total})
		}
		if !t.Done() {
			return
		}
		state, r.Receiving = s.takeSettings(t.Bytes), nil
		if s.first.WithState && (s.Runner.Schema.State.Hash(state) != entry.Hash || !s.Runner.Schema.State.Valid(state)) {
			s.Peers.Expel(r, "its state does not match the agreed hash")
			return
		}
	}
	hash := s.Runner.Prepare(state != nil)
	if state == nil {
		entry = ledger.FirstEntry(hash)
	}
	r.Hashes.Active, s.loadedAt = true, s.Pace.Now
	s.Runner.Start(entry, state)
}

// takeSettings takes a resumed match's settings from the front of a transfer, and returns the state
// that follows them, or nil if the welcome announced none.
func (s *subscription) takeSettings(transfer []byte) (state []byte) {
	size := min(s.first.SettingsSize, len(transfer))
	if s.first.WithSettings {
		s.Ledger.Setup.Settings, s.Ledger.Resumed = string(transfer[:size]), true
	}
	if !s.first.WithState {
		return nil
	}
	return append([]byte{}, transfer[size:]...)
}

func (s *subscription) takeRow(frame *wire.Frame) link.Outcome {
	if s.holdsEnough() || s.source.Hashes.Full() {
		return link.NoRoom
	}
	row := s.Ledger.Draft()
	if outcome := s.source.Rows.Read(frame.Row, row); outcome != link.Taken {
		return outcome
	}
	return s.commit(row)
}

func (s *subscription) holdsEnough() bool {
	return s.Ledger.Final()-s.counted >= maxRowsAhead || s.unstepped > maxBytesAhead
}

// commit makes the ledger's draft final, if it is a row of this game.
func (s *subscription) commit(draft *ledger.Row) link.Outcome {
	l := s.Ledger
	if !s.Runner.Schema.ValidRow(draft, l.Setup.Players) || len(l.Roster.Members()) > ledger.MaxMembers {
		return link.Malformed
	}
	s.unstepped += rowSize(l.Commit())
	l.Lanes.Changed()
	return link.Taken
}

// rowSize returns about how much memory a row holds.
func rowSize(row *ledger.Row) int {
	size := len(row.Cells)
	for _, item := range row.Items {
		size += 48 + len(item.Body)
	}
	return size
}

// seat returns this session's place in the roster, or nil if no row has admitted it.
func (s *subscription) seat() *ledger.Member {
	if !s.welcomed() {
		return nil
	}
	if m := s.Ledger.Roster.Member(s.Peers.Self()); m != nil && slices.Equal(m.Seats, s.Config.Claim.Seats) {
		return m
	}
	return nil
}
