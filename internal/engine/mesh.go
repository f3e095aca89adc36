package engine

import (
	"fmt"
	"time"

	"github.com/framelock-go/framelock/internal/check"
	"github.com/framelock-go/framelock/internal/clock"
	"github.com/framelock-go/framelock/internal/courier"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/internal/network/link"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

// mesh is the role of a player among equals. Each member sends its lane to all, and a row is final
// once every member's lane has it.
type mesh struct {
	*core
	fellows []*fellow // the other members, by ID, until everyone is past their departure
	nextID  int       // members from this ID on have no fellow yet
	yield   clock.Yield

	// Set while this peer has been admitted, but not every member has opened its lane to it.
	joining  *follower
	joinedAt time.Duration

	suspects []byte // as last told
	reports  int    // counts the changes of this peer's report
	lastAt   time.Duration
}

// fellow is another member of the mesh.
type fellow struct {
	*lane
	remote *remote // nil until it is linked

	opened  bool  // its lane to us has begun
	opening bool  // ours to it has
	next    int64 // the frame of our lane that it gets next

	watch
	departure
	lastSent int64 // the urgent stream's length after msgLast; 0 if not sent in this round
	round    uint8
}

// inquiry returns the diagnosis that the member is a party to, or nil.
func (f *fellow) inquiry() *inquiry {
	if f.remote == nil {
		return nil
	}
	return f.remote.party.inquiry
}

func startMesh(l *lobby) {
	if !l.begin() {
		return
	}
	m := newMesh(l.core, l.nonce)
	for _, f := range m.fellows {
		f.remote, f.opened, f.opening = l.remoteAt(f.Peer), true, true
		f.remote.hashes, f.remote.comparing = check.NewComparer(-1), true
	}
	for _, f := range m.fellows {
		if f.remote.Closed() {
			m.giveUp(f, "it left")
		}
	}
}

// newMesh makes this peer a member, with the others that the roster has now.
func newMesh(c *core, nonce uint64) *mesh {
	m := &mesh{core: c}
	c.role, c.play.guess.partial = m, false
	self := c.play.roster.Find(func(member *ledger.Member) bool { return member.Nonce == nonce && member.Peer == c.cfg.self })
	c.local.lane = c.newLane(self, 0)
	m.meet(c.local.lane)
	c.replan(true)
	return m
}

// meet makes fellows of the roster's new members, and returns them.
func (m *mesh) meet(own *lane) []*fellow {
	p, known := m.play, len(m.fellows)
	for _, member := range p.roster.Members() {
		if member.ID < m.nextID || member.Cut != ledger.Never {
			continue
		}
		if m.nextID = member.ID + 1; member == own.Member {
			p.guess.lanes = append(p.guess.lanes, own)
			continue
		}
		f := &fellow{lane: m.newLane(member, p.log.End()), next: max(p.log.End(), own.From)}
		f.owedSince, f.stuckSince = m.now, m.now
		m.fellows, p.guess.lanes, p.guess.changed = append(m.fellows, f), append(p.guess.lanes, f.lane), true
	}
	return m.fellows[known:]
}

func (m *mesh) fellowAt(r *remote) *fellow {
	for _, f := range m.fellows {
		if f.remote == r {
			return f
		}
	}
	return nil
}

func (m *mesh) take(r *remote, kind link.Kind, payload []byte) courier.Outcome {
	f := m.fellowAt(r)
	switch {
	case kind == msgReady:
		return taken // from a peer that did not know yet that the match is running
	case f == nil:
		return later // from a member whose admission is still on its way here
	case !f.opened:
		if kind != msgOpen {
			return malformed
		}
		f.opened, r.comparing = true, true
		r.rows.RestartReading()
		return taken
	case kind == link.Frame:
		return m.takeLane(r, f.lane, payload)
	}
	reader := field.NewReader(payload)
	switch kind {
	case msgSuspects:
		f.suspects = f.suspects[:0]
		for reader.Len() > 0 && len(f.suspects) < match.MaxPlayers {
			f.suspects = append(f.suspects, ledger.ReadID(&reader))
		}
	case msgReport:
		f.readReport(&reader)
	case msgForward:
		return m.takeForward(r, &reader)
	case msgExtend:
		if peer, wait := readExtension(&reader); peer != f.Peer && reader.Done() {
			m.grant(peer, wait)
		}
	case msgLast:
		if frame, round, short := reader.Frame(), reader.Byte(), reader.Uint32(); round == r.hashes.Round && reader.Done() {
			r.hashes.Hear(frame, short)
		}
	default:
		return malformed
	}
	return parsed(&reader)
}

func (m *mesh) lost(r *remote, goodbye wire.Goodbye, theirs bool) {
	f := m.fellowAt(r)
	switch {
	case f == nil || f.gone:
	case theirs && goodbye.Reason == wire.Dropped:
		// Reporting it at once could race its own report of this peer, and cost both their seats.
		f.spurned = fmt.Errorf("%w by peer %d: %s", match.ErrDropped, f.Peer, goodbye.Text)
	case theirs && goodbye.Reason == wire.Desync && m.joining == nil:
		m.inquire(r, goodbye.Frame).fatal = true
		fallthrough
	default:
		m.giveUp(f, goodbye.Text)
	}
}

func (m *mesh) update() {
	m.connect()
	if m.joining != nil && !m.takeSeat() {
		return
	}
	m.watchFellows()
	m.agreeOnDepartures()
	m.assemble()
}

func (m *mesh) supply() {
	if m.joining == nil {
		m.readLocal(m.delivered)
		m.assemble()
	}
}

func (m *mesh) delivered(body []byte) bool {
	all := true
	for _, f := range m.fellows {
		if f.opening && !f.remote.Closed() && !f.remote.rows.SendAhead(body) {
			all = false
		}
	}
	return all
}

// assemble makes final each row that every lane has reached.
func (m *mesh) assemble() {
	p := m.play
	for {
		frame := p.log.End()
		for _, l := range p.guess.lanes {
			if l.awaited(frame) {
				return
			}
		}
		row := p.log.Push()
		p.guess.compose(row, frame, frame)
		if p.commit(row); len(row.Items) > 0 {
			m.admit()
		}
	}
}

// awaited reports whether a row cannot be made for want of this lane.
func (l *lane) awaited(frame int64) bool { return l.rows.End() <= frame && frame < l.cut }

func (m *mesh) settle() {
	if m.steer(); m.joining != nil {
		return
	}
	p := m.play
	agreed, unsent, inquiring := p.confirmed(), p.confirmed(), false
	p.company = false
	for _, f := range m.fellows {
		inquiring = inquiring || f.inquiry() != nil
		if f.gone {
			continue
		}
		if f.opening && !f.remote.Closed() {
			m.sendLocal(f.remote, &f.next)
		}
		agreed, unsent, p.company = min(agreed, f.matched()), min(unsent, f.next), true
	}
	if !inquiring {
		p.agreed = max(p.agreed, agreed)
	}
	m.local.lane.release(min(p.agreed, unsent))
	for _, f := range m.fellows {
		f.release(p.agreed)
	}
	m.forgetLeavers()
	if p.finished() && !inquiring {
		m.conclude()
	}
}

func (f *fellow) matched() int64 {
	if !f.opened {
		return f.Admitted + 1
	}
	return f.remote.hashes.Matched
}

func (m *mesh) waitingFor() (peers []match.Peer) {
	for _, f := range m.fellows {
		if m.holdsUp(f) {
			peers = append(peers, f.Peer)
		}
	}
	return peers
}

func (m *mesh) note(item ledger.Item) error { return m.local.queue(item) }
