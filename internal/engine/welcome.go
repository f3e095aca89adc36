package engine

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/framelock-go/framelock/internal/check"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/internal/state/digest"
	"github.com/framelock-go/framelock/internal/transfer"
	"github.com/framelock-go/framelock/match"
)

// A welcome gives a guest the place where its rows begin. The source's half is first.

// welcome tells a guest where its rows begin, and starts the state on its way if it needs one.
func (c *core) welcome(r *remote) bool {
	g, p := r.guest, c.play
	var message []byte
	if g.resumes {
		if g.next > p.confirmed() {
			return false
		}
		if g.next < p.log.Start() {
			c.lose(r, wire.Goodbye{Reason: wire.Left, Text: "its rows do not reach that far back"}, false)
			return false
		}
		if p.ledger.At(g.next).Inputs != g.inputs {
			c.refuse(r, "its last source went on with another match")
			return false
		}
	} else {
		frame, state, ok := c.firstState(r)
		if !ok {
			return false
		}
		g.next, message = frame, c.appendWelcome(frame, state != nil)
		if state != nil {
			r.sending = transfer.Send(&r.Bulk, transfer.State{Frame: frame, Bytes: state})
		}
	}
	g.welcomed, r.comparing, r.Thrifty, r.hashes = true, true, true, check.NewComparer(g.next-1)
	r.Urgent.Write(msgWelcome, message)
	c.sendCheck(r)
	return true
}

// firstState picks where a guest begins. The state is nil if it is the one that Init leaves.
func (c *core) firstState(r *remote) (frame int64, state []byte, ok bool) {
	p := c.play
	frame = c.lastHashed(c.shown(r))
	// Those who were expected see the match from its beginning, while that is still held.
	if expected := r.held || slices.Contains(c.cfg.Watchers, r.Peer); p.log.Start() == 0 && (expected || frame <= 0) {
		return 0, p.first, true
	}
	if frame < c.game.Oldest() {
		return 0, nil, false // this peer has only just joined, or been repaired
	}
	return frame, c.game.Bytes([]byte{}, frame), true
}

func (c *core) appendWelcome(frame int64, withState bool) []byte {
	p := c.play
	entry := p.ledger.At(frame)
	message := append(entry.Append(field.AppendCount(nil, frame)), entry.Hash[:]...)
	message = field.AppendBool(field.AppendBool(message, entry.Last), withState)
	message = binary.LittleEndian.AppendUint64(message, p.setup.Seed)
	for _, choice := range p.setup.Choices {
		message = field.AppendBytes(message, choice)
	}
	return p.roster.Append(message, frame)
}

func (f *follower) readWelcome(r *field.Reader) {
	source := f.source
	if !f.started {
		frame := r.Frame()
		f.entry = check.Entry{Mark: check.ReadMark(r), Hashed: true}
		copy(f.entry.Hash[:], r.Take(len(f.entry.Hash)))
		f.entry.Last = r.Bool()
		withState := r.Bool()
		setup := match.Setup{Players: len(f.cfg.Players), Seed: r.Uint64(), Settings: f.cfg.Settings}
		for range setup.Players {
			setup.Choices = append(setup.Choices, r.Text(match.MaxChoice))
		}
		members := ledger.ReadRoster(r, setup.Players)
		if !r.Done() || !withState && frame > 0 {
			r.Fail()
			return
		}
		f.play, f.counted, f.bytesAhead, f.received = f.newPlay(setup, members, frame), frame, 0, -1
		f.play.held, f.play.loose, f.play.company = true, true, true
		if f.findSelf(); withState {
			source.getting = transfer.Expect(frame, f.schema.stateLimit())
		}
	}
	f.welcomed, f.lostAt, f.cause = true, f.now, nil
	source.hashes, source.comparing = check.NewComparer(f.play.log.End()-1), f.started
	source.hashes.Matched = f.play.agreed
}

// load starts the match here, from the source's state once it is whole, or from Init's.
func (f *follower) load() {
	r := f.source
	var data []byte
	if t := r.getting; t != nil {
		if len(t.Bytes) != f.received && t.Total > 0 {
			f.received = len(t.Bytes)
			f.emit(match.Receiving{From: r.Peer, Bytes: len(t.Bytes), Total: t.Total})
		}
		if !t.Done() {
			return
		}
		if data, r.getting = append([]byte{}, t.Bytes...), nil; digest.Sum(data) != f.entry.Hash || !f.schema.state.Valid(data) {
			f.expel(r, "its state does not match the agreed hash")
			return
		}
	}
	if hash := f.game.Prepare(f.play.setup); data == nil {
		f.entry = check.First(hash)
	}
	r.comparing = true
	if err := f.start(f.entry, data); err != nil {
		f.end(fmt.Errorf("match: %w", err), wire.Goodbye{Reason: wire.Failed})
	}
}
