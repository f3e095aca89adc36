package engine

import (
	"bytes"
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/clock"
	"github.com/framelock-go/framelock/internal/courier"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/internal/network/link"
	"github.com/framelock-go/framelock/match"
)

// A follower takes no more rows while it holds this much that it has not stepped.
const (
	maxRowsAhead  = 2 * maxWatchFrames
	maxBytesAhead = 32 << 20
)

// follower is the role of a peer that is given its final rows by a source: a watcher, an authority's
// client, or a player on its way into a mesh. search.go finds the source, and welcome.go the first state.
type follower struct {
	*core
	search

	self   *ledger.Member // once it is in the roster
	sent   int64          // the frame of its lane that the authority gets next
	loaded bool           // it has told its source so
	over   bool
	lead   clock.Lead
	lastAt time.Duration

	bytesAhead int
	counted    int64 // rows before this one are out of bytesAhead
}

func newFollower(c *core) *follower {
	for _, r := range c.remotes {
		r.held = false
	}
	return &follower{core: c, search: search{candidates: c.cfg.sources(), lostAt: c.now, turnAt: c.now}}
}

// admitted reports whether this peer has its row of admission into a mesh, and so needs no more.
func (f *follower) admitted() bool { return f.self != nil && !f.cfg.star }

func (f *follower) take(r *remote, kind link.Kind, payload []byte) courier.Outcome {
	reader := field.NewReader(payload)
	switch {
	case kind == msgReady:
		return taken // from another who joins, and takes this peer for a founder
	case r != f.source:
		return later
	case !f.welcomed && kind == msgWelcome:
		f.readWelcome(&reader)
	case kind == msgExtend:
		_, wait := readExtension(&reader)
		f.spared = max(f.spared, f.now+wait)
	case !f.welcomed:
		return malformed
	case kind == msgCheck:
		if short := reader.Uint32(); reader.Done() {
			r.hashes.Hear(f.play.log.End(), short)
		}
	case kind == msgOver:
		f.over = true
	case f.admitted() || !f.started && kind >= msgTestimony:
		return later
	case kind == link.Frame:
		return f.takeRow(payload)
	case kind == msgOverruled:
		if e := readOverruled(&reader); reader.Done() {
			if f.emit(e); e.Command && !e.Amended {
				f.local.outbox.Settle()
			}
		}
	default:
		return malformed
	}
	return parsed(&reader)
}

func (f *follower) takeRow(payload []byte) courier.Outcome {
	p := f.play
	frame := p.log.End()
	if frame-f.counted >= maxRowsAhead || f.bytesAhead > maxBytesAhead {
		return later
	}
	row := p.log.Push()
	outcome := f.source.rows.Read(payload, row)
	if outcome == taken && !f.validRow(row) {
		outcome = malformed
	}
	if outcome != taken {
		p.log.Truncate(frame)
		return outcome
	}
	f.bytesAhead += rowSize(row)
	p.guess.changed = true
	if p.commit(row); f.self == nil && len(row.Items) > 0 {
		f.findSelf()
	}
	if f.local.lane != nil && frame >= f.self.From {
		f.reconcile(row, frame)
	}
	return taken
}

func rowSize(row *ledger.Row) int {
	size := len(row.Cells)
	for _, item := range row.Items {
		size += 48 + len(item.Body)
	}
	return size
}

func (f *follower) validRow(row *ledger.Row) bool {
	return f.schema.validCells(row.Cells, false) && !slices.ContainsFunc(row.Items, func(item ledger.Item) bool {
		return item.Player >= len(f.cfg.Players) || item.Kind > ledger.Leave && !f.schema.validCommand(item)
	})
}

func (f *follower) findSelf() {
	f.self = f.play.roster.Find(func(m *ledger.Member) bool {
		return m.Nonce == f.table.Nonce() && m.Peer == f.cfg.self && slices.Equal(m.Seats, f.cfg.claim.Seats)
	})
	if f.self != nil && f.cfg.star {
		f.local.lane, f.sent = f.newLane(f.self, 0), f.self.From
		f.play.guess.lanes, f.play.guess.partial = []*lane{f.local.lane}, true
		f.replan(true)
	}
}

// reconcile holds the authority's word against what this client sent. The rollback that follows
// from a difference is the policy's, as for any wrong guess.
func (f *follower) reconcile(row *ledger.Row, frame int64) {
	own, size := f.local.lane.rows, f.schema.inputSize
	for i, seat := range f.self.Seats {
		if frame >= own.End() || !bytes.Equal(own.At(frame).Cell(i, size), row.Cell(seat, size)) {
			f.timing.counts.Replaced++
			break
		}
	}
	for _, item := range row.Items {
		if item.Kind >= ledger.Command && slices.Contains(f.self.Seats, item.Player) {
			f.local.outbox.Settle()
		}
	}
}

func (f *follower) update() {
	f.keepSource()
	if f.err != nil || !f.started || !f.admitted() {
		return
	}
	// It enters the mesh only with a state that is known to be the mesh's.
	if p := f.play; p.agreed == p.log.End() && !p.finished() {
		m := newMesh(f.core, f.self.Nonce)
		m.joining, m.joinedAt, f.clock.Slow = f, f.now, 0
		m.connect()
	} else if behind := float64(p.log.End()-p.due) - f.clock.Owed(); behind > 0 {
		f.clock.Shift(behind)
	}
}

func (f *follower) supply() {
	f.readLocal(func(body []byte) bool { return f.source != nil && f.source.rows.SendAhead(body) })
}

func (f *follower) settle() {
	p, r := f.play, f.source
	for ; f.counted < p.confirmed(); f.counted++ {
		f.bytesAhead -= rowSize(p.log.At(f.counted))
	}
	if r == nil || !f.welcomed {
		return
	}
	if r.party.inquiry == nil {
		p.agreed = max(p.agreed, r.hashes.Matched)
	}
	if !r.Closed() {
		f.steer()
		f.report()
	}
	if !p.finished() || r.party.inquiry != nil {
		return
	}
	if p.agreed == p.confirmed() && (f.over || r.Closed()) {
		f.finishAfter(true, &f.lastAt)
	} else if p.log.End() > p.confirmed() {
		f.inquire(r, p.confirmed()) // the source plays on
	}
}

// report sends the source what it is owed: that this peer is ready, and its inputs.
func (f *follower) report() {
	p, r := f.play, f.source
	if !f.loaded && p.log.End()-p.confirmed() <= int64(2*f.clock.Bite()) {
		f.loaded = true
		r.Urgent.Write(msgLoaded, nil)
	}
	if f.local.lane != nil {
		f.sendLocal(r, &f.sent)
		f.local.lane.release(p.log.End())
	}
}

func (f *follower) waitingFor() []match.Peer {
	switch {
	case f.source == nil:
		return slices.Clone(f.candidates)
	case !f.started || f.play.held || f.play.stalled:
		return []match.Peer{f.source.Peer}
	}
	return nil
}

func (f *follower) extend(peer match.Peer, wait time.Duration) bool {
	if f.source == nil || f.source.Peer != peer {
		return false
	}
	f.patience.extend(f.now + wait)
	return true
}
