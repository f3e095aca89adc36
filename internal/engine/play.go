package engine

import (
	"fmt"

	"github.com/framelock-go/framelock/internal/check"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/internal/state/digest"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/snapshot"
)

// play is the match itself: the final rows, and how far they have been stepped, confirmed and agreed.
// It is the policy's Stage.
//
// agreed ≤ confirmed ≤ log.End, and confirmed ≤ agreed + maxLead.
type play struct {
	game
	setup  match.Setup
	roster *ledger.Roster
	log    *ledger.Log
	ledger *check.Ledger
	guess  guesser
	kept   int64
	first  []byte // state 0, unless it is the one that Init leaves

	agreed    int64
	announced int64 // rows before this one have had their events
	noted     int64 // the last row with items
	repairs   int   // that this peer has taken

	due     int64 // the state that the clock has come to
	held    bool  // the clock has not been let go yet
	loose   bool  // the clock runs on through a stall, because it follows another's
	stalled bool
	moved   bool // a frame has been due
	company bool // someone would give this peer up if it were away
}

// newPlay begins the rows at a frame. Its state follows, through start.
func (c *core) newPlay(setup match.Setup, members *ledger.Roster, frame int64) *play {
	p := &play{
		game: c.game, setup: setup, roster: members, log: ledger.NewLog(frame, c.schema.width(setup.Players)),
		kept: c.cfg.kept(), agreed: frame - 1, announced: frame, due: frame,
	}
	p.guess = newGuesser(c.schema, c.game, members, setup.Players, frame)
	return p
}

// start makes a state the match's first at this peer. data is nil for the one that Init leaves.
func (c *core) start(entry check.Entry, data []byte) error {
	p := c.play
	frame := p.log.Start()
	if err := c.game.Begin(frame, data, entry.Last); err != nil {
		return err
	}
	if p.ledger = check.NewLedger(frame, entry); frame == 0 {
		p.first = data
	}
	c.timing.policy.Begin(frame, p.log.Width())
	c.clock.SetRate(p.roster.TickRate(frame))
	c.started, c.terms.running = true, true
	for _, r := range c.remotes {
		if !r.held && !r.Closed() {
			r.Urgent.Write(msgTerms, c.terms.append(nil))
		}
	}
	c.replan(true)
	c.beginRecording()
	c.emit(match.Started{})
	return nil
}

func (p *play) confirmed() int64 { return p.ledger.Newest() }

// finished reports whether the match's last state is confirmed.
func (p *play) finished() bool { return p.ledger.At(p.confirmed()).Last }

// Final implements policy.Stage.
func (p *play) Final() int64 { return min(p.log.End(), p.agreed+maxLead) }

// Row implements policy.Stage.
func (p *play) Row(frame int64) *ledger.Row {
	if frame < p.log.End() {
		return p.log.At(frame)
	}
	p.guess.compose(&p.guess.row, frame, p.log.End())
	return &p.guess.row
}

// commit makes final the row that was last pushed onto the log.
func (p *play) commit(row *ledger.Row) {
	copy(p.guess.last, row.Cells)
	if len(row.Items) > 0 {
		p.noted = p.log.End() - 1
		p.roster.Apply(p.noted, row.Items)
	}
}

// advance corrects what was predicted wrongly, steps the frames that are due, and confirms.
func (c *core) advance() {
	p, t := c.play, &c.timing
	if p.finished() {
		return
	}
	if c.now >= t.nextPlan {
		c.replan(false)
	}
	if c.corrected = t.policy.Revise(p, p.guess.changed || c.schema.predicts); c.corrected > 0 {
		t.rolledBack(c.corrected)
	}
	p.guess.changed = false
	if !p.held {
		c.stepDue()
	}
	c.confirm()
}

func (c *core) stepDue() {
	p, gap := c.play, c.gap
	if !p.moved {
		gap = min(gap, max(c.clock.Period(), c.clock.LoopTime())) // time spent loading is not made up for
	}
	frames := c.clock.Advance(gap)
	budget := max(frames, c.clock.Bite())
	if p.stalled && !p.loose {
		frames-- // the frame that waited takes this one's place
	}
	flowing := c.stepUpTo(&budget)
	for ; frames > 0 && (flowing || p.loose) && p.due < p.log.End()+match.MaxDelay+int64(c.timing.window); frames-- {
		p.due, p.moved = p.due+1, true
		c.role.supply()
		flowing = c.stepUpTo(&budget)
	}
	if !flowing && !p.loose {
		c.clock.Forgive()
	}
	// The wait for the first inputs and the wait for a predicted finish to be confirmed are no stalls.
	c.timing.stall(!flowing && p.log.End() > 0 && !c.game.Last(), c.gap)
	p.stalled = !flowing
}

// stepUpTo steps toward the due frame, and reports false if inputs are missing for that.
func (c *core) stepUpTo(budget *int) bool {
	for ; c.game.Frame() < c.play.due && *budget > 0; *budget-- {
		if !c.timing.policy.Step(c.play, c.timing.window) {
			return false
		}
	}
	return true
}

// confirm hashes each newly confirmed state, once, and announces what its row held.
func (c *core) confirm() {
	p, upTo := c.play, c.timing.policy.Confirmed()
	for frame := p.confirmed(); frame < upTo; frame++ {
		row, last := p.log.At(frame), frame+1 == c.game.Frame() && c.game.Last()
		var hash *snapshot.Hash
		if c.hashed(frame+1, last) {
			sum := c.game.Hash(frame + 1)
			hash = &sum
		}
		before := p.ledger.At(frame).Mark
		p.ledger.Add().Set(before, row, hash, last)
		if frame == p.announced {
			c.announce(frame, row.Items)
			p.announced++
		}
	}
	c.game.Confirm(upTo)
}

func (c *core) hashed(frame int64, last bool) bool { return last || c.lastHashed(frame) == frame }

func (c *core) announce(frame int64, items []ledger.Item) {
	for _, item := range items {
		switch item.Kind {
		case ledger.Arrival:
			c.emit(match.Joined{Player: item.Player, Frame: frame})
		case ledger.Rate:
			if rate := ledger.ReadRate(item); rate > 0 {
				c.clock.SetRate(rate)
				c.replan(false)
				c.emit(match.RateChanged{Frame: frame, TickRate: rate})
			}
		case ledger.Leave:
			r := field.NewReader(item.Body)
			id := ledger.ReadID(&r)
			left := c.play.roster.Find(func(m *ledger.Member) bool { return m.ID == id && m.Cut == frame })
			if left == nil || left.Late() && left.From >= frame {
				continue
			}
			for _, player := range left.Seats {
				c.emit(match.Left{Player: player, Frame: frame})
			}
		}
	}
}

// startOwn starts a match whose state 0 this peer makes itself.
func (c *core) startOwn(setup match.Setup, members *ledger.Roster) bool {
	c.play = c.newPlay(setup, members, 0)
	hash := c.game.Prepare(setup)
	if c.cfg.StartState != nil {
		hash = digest.Sum(c.cfg.StartState)
	}
	if err := c.start(check.First(hash), c.cfg.StartState); err != nil {
		c.end(fmt.Errorf("match: %w", err), wire.Goodbye{Reason: wire.Failed})
	}
	return c.started
}
