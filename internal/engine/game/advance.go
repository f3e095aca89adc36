package game

import (
	"slices"

	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/match"
)

// Supplier is told each time that one more frame is due, so that it can read the local players and
// make what rows it can.
type Supplier interface{ FrameDue() }

// Advance corrects what was predicted wrongly, steps the frames that are due, and confirms.
func (r *Runner) Advance(supplier Supplier) {
	if r.ledger.Finished() {
		return
	}
	if r.pace.PlanIsDue() {
		r.AdjustDelay()
	}
	r.Corrected += r.pace.Policy.Revise(&r.stage, r.ledger.Lanes.TakeChanged())
	if r.Corrected > 0 {
		r.pace.CountRollback(r.Corrected)
	}
	if !r.pace.Paused {
		r.stepDue(supplier)
	}
	r.confirm()
}

func (r *Runner) stepDue(supplier Supplier) {
	p, gap := r.pace, r.pace.Gap
	if !p.Moved {
		gap = min(gap, max(p.Clock.Period(), p.Clock.LoopTime())) // time spent loading is not made up for
	}
	frames := p.FramesDue(gap)
	steps := p.Clock.StepsAllowed()
	if p.Stalled && !p.Following {
		frames-- // the frame that waited takes this one's place
	}
	flowing := r.catchUp(&steps)
	for ; frames > 0 && (flowing || p.Following) && p.Due < r.ledger.Final()+match.MaxDelay+int64(p.Window); frames-- {
		p.Due++
		p.Moved = true
		supplier.FrameDue()
		flowing = r.catchUp(&steps)
	}
	if !flowing && !p.Following {
		p.Clock.DropOwed()
	}
	// The wait for the first inputs and the wait for a predicted finish to be confirmed are no stalls.
	p.CountStall(!flowing && r.ledger.Final() > r.ledger.First && !r.Game.Last())
	p.Stalled = !flowing
}

// catchUp steps toward the due frame while steps are left, and reports false if inputs are missing.
func (r *Runner) catchUp(steps *int) bool {
	for ; r.Game.Frame() < r.pace.Due && *steps > 0; *steps-- {
		if !r.pace.Policy.Step(&r.stage, r.pace.Window) {
			return false
		}
	}
	return true
}

// confirm hashes each newly confirmed state, once, and announces what its row held.
func (r *Runner) confirm() {
	upTo := r.pace.Policy.Confirmed()
	for frame := r.ledger.Confirmed(); frame < upTo; frame++ {
		last := frame+1 == r.Game.Frame() && r.Game.Last()
		if r.config.Hashes(frame+1, last) {
			hash := r.Game.Hash(frame + 1)
			r.ledger.Confirm(&hash, last)
			if last || r.config.Record != nil || r.config.KeepLast > 0 {
				r.ledger.Entry(frame + 1).Hash = r.Game.PlainHash(frame + 1)
			}
		} else {
			r.ledger.Confirm(nil, last)
		}
		if frame == r.announced { // after a repair, a row is confirmed a second time
			for _, item := range r.ledger.Row(frame).Items {
				r.announce(frame, item)
			}
			r.announceOpenings(frame)
			r.announced++
		}
	}
	r.Game.Confirm(upTo)
}

func (r *Runner) announce(frame int64, item ledger.Item) {
	switch item.Kind {
	case ledger.Arrival:
		r.out.Emit(match.Joined{Player: item.Player, Frame: frame})
	case ledger.Away:
		host, _ := r.ledger.Authority()
		r.announceLeft(item.Player, match.Departure{Peer: host, Frame: frame})
	case ledger.Ruling:
		if term, ok := ledger.ReadTakeover(item); ok {
			r.out.Emit(match.AuthorityChanged{Peer: term.Authority.Peer, Frame: frame})
		}
	case ledger.Rate:
		if rate := ledger.ReadRate(item); rate > 0 {
			r.pace.Clock.SetRate(rate)
			r.PickDelay()
			r.out.Emit(match.RateChanged{Frame: frame, TickRate: rate})
		}
	case ledger.Leave:
		body := field.NewReader(item.Body)
		id := ledger.ReadMemberID(&body)
		left := r.ledger.Roster.Find(func(m *ledger.Member) bool { return m.ID == id && m.LeftAt == frame })
		if left == nil {
			return
		}
		left.LeftTime = r.pace.Real
		if left.Late() && left.From >= frame {
			return // its players never arrived
		}
		for _, player := range left.Seats {
			if wasAway := frame > max(left.From, r.ledger.Oldest()) && r.ledger.Row(frame-1).Cell(player, r.Schema.InputSize)[0] == 0; !wasAway {
				r.announceLeft(player, match.Departure{Peer: left.Peer, Frame: frame, Reason: left.Reason})
			}
		}
	}
}

func (r *Runner) announceOpenings(frame int64) {
	mayOpen := func(item ledger.Item) bool { return item.Kind == ledger.Open || item.Kind == ledger.Leave }
	if !slices.ContainsFunc(r.ledger.Row(frame).Items, mayOpen) {
		return
	}
	for seat := range r.ledger.Setup.Players {
		if r.ledger.Roster.OpensAt(seat, frame) {
			r.out.Emit(match.SeatOpened{Player: seat, Frame: frame})
		}
	}
}

func (r *Runner) announceLeft(player int, d match.Departure) {
	d.CutOff = d.Reason == match.ReasonTimeout && r.peers.CutOff()
	r.Departures[player] = d
	r.out.Emit(match.Left{Player: player, Frame: d.Frame})
}

// AnnounceMissed tells the game who has come and gone, and of a new speed, between the confirmed state of
// an earlier engine and this one's first. It leaves out what was undone again meanwhile.
func (r *Runner) AnnounceMissed(old *ledger.Ledger) {
	roster, frame := r.ledger.Roster, r.ledger.Confirmed()
	before, now := old.Roster.Seated(old.Confirmed()), roster.Seated(frame)
	for player := range now {
		m := roster.Find(func(m *ledger.Member) bool { return m.From < min(frame, m.LeftAt) && slices.Contains(m.Seats, player) })
		switch was, is := before[player] != match.OpenSeat, now[player] != match.OpenSeat; {
		case m == nil || was == is:
		case is:
			r.out.Emit(match.Joined{Player: player, Frame: m.From})
		default:
			r.announceLeft(player, match.Departure{Peer: m.Peer, Frame: m.LeftAt, Reason: m.Reason})
		}
	}
	if rate := roster.TickRate(frame); rate != old.Roster.TickRate(old.Confirmed()) {
		r.out.Emit(match.RateChanged{Frame: frame, TickRate: rate})
	}
}
