package engine

import (
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/check"
	"github.com/framelock-go/framelock/internal/clock"
	"github.com/framelock-go/framelock/internal/courier"
	"github.com/framelock-go/framelock/internal/inputlog"
	"github.com/framelock-go/framelock/internal/link"
	"github.com/framelock-go/framelock/internal/roster"
	"github.com/framelock-go/framelock/internal/wire"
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
	self := c.play.roster.Find(func(member *roster.Member) bool { return member.Nonce == nonce && member.Peer == c.cfg.self })
	c.local.lane = c.newLane(self, 0)
	m.meet(c.local.lane)
	c.replan(true)
	return m
}

// meet makes fellows of the roster's new members, and returns them.
func (m *mesh) meet(own *lane) []*fellow {
	p, known := m.play, len(m.fellows)
	for _, member := range p.roster.Members() {
		if member.ID < m.nextID || member.Cut != roster.Never {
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
	reader := wire.NewReader(payload)
	switch kind {
	case msgSuspects:
		f.suspects = f.suspects[:0]
		for reader.Len() > 0 && len(f.suspects) < match.MaxPlayers {
			f.suspects = append(f.suspects, roster.ReadID(&reader))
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
		if frame, round, short := reader.Frame(), reader.Byte(), reader.Uint32(); round == r.hashes.Round {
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

// connect finds the links to members that joined late, and opens this peer's lane to them.
func (m *mesh) connect() {
	for _, f := range m.fellows {
		if f.opening || f.gone {
			continue
		}
		i := slices.IndexFunc(m.remotes, func(r *remote) bool { return r.Peer == f.Peer && r.Nonce == f.Nonce && !r.Closed() })
		if i < 0 {
			m.table.Call(m.now, f.Peer)
			continue
		}
		r := m.remotes[i]
		if g := r.guest; r.party.inquiry != nil {
			m.giveUp(f, "its state differs")
			continue
		} else if g != nil && g.welcomed && g.next <= f.Admitted {
			continue // it needs its rows up to its admission first
		}
		f.remote, f.opening = r, true
		r.guest, r.held, r.comparing, r.Thrifty, r.lead = nil, true, false, false, clock.Lead{}
		round := r.hashes.Round
		r.hashes = check.NewComparer(max(f.Admitted, m.local.lane.Admitted) + 1)
		r.hashes.Round = round
		r.rows.RestartSending()
		r.Urgent.Write(msgOpen, nil)
	}
}

// takeSeat reports whether a peer that joins may start to play. It must not have a say in any
// departure before every member counts on it, so if one comes between, it starts over.
func (m *mesh) takeSeat() bool {
	all, trouble := true, m.now-m.joinedAt > m.joinTimeout()
	for _, f := range m.fellows {
		all = all && f.opened
		trouble = trouble || f.gone || f.spurned != nil || slices.ContainsFunc(f.report, func(h holding) bool {
			return m.fellowByID(h.id) != nil
		})
	}
	if trouble {
		m.local.lane, m.play.guess.lanes = nil, nil
		m.role = m.joining
		m.joining.startOver()
	} else if all {
		m.joining = nil
		m.replan(true)
		m.supply() // its clock may be past its first frame already
	}
	return all && !trouble
}

func (m *mesh) joinTimeout() time.Duration { return min(m.cfg.Timeout, 3*time.Second) }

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

// admit meets those whom the last row admitted. During a departure or a diagnosis, whose outcome
// must not depend on whether they count, they are given up at once, and will ask again.
func (m *mesh) admit() {
	calm := m.calm()
	for _, f := range m.meet(m.local.lane) {
		if !calm {
			m.giveUp(f, "the match was busy")
		}
	}
}

func (m *mesh) calm() bool {
	return m.joining == nil && !slices.ContainsFunc(m.fellows, func(f *fellow) bool {
		return f.gone && f.Cut == roster.Never || f.remote != nil && f.remote.party.inquiry != nil
	})
}

// steer slows this peer's clock while it is ahead, so that all roll back or wait alike.
func (m *mesh) steer() {
	p := m.play
	var sum, most float64
	for _, f := range m.fellows {
		r := f.remote
		if f.gone || !f.opened {
			continue
		}
		if theirs, ok := r.position(p.due); ok && (!p.stalled || p.loose) {
			// Half the difference of the delays: what one side's delay buys is shared by both.
			lead := float64(p.due-theirs) + m.clock.Phase() - m.clock.Frames(r.RoundTrip/2) + float64(m.timing.delay-r.Status.Delay)/2
			// One who joins jumps to the others' frame, but is not held at a clock that waits for it.
			if r.lead.Sample(lead); p.loose && (lead < 0 || lead > 2) {
				m.clock.Shift(-lead)
				r.lead = clock.Lead{}
			}
		}
		if f.rows.End() > f.From && !f.quiet {
			sum, most = sum+r.lead.Frames, max(most, r.lead.Frames)
		}
	}
	// The sum over all pairs is zero, so however lopsided the paths, someone keeps full speed.
	m.clock.Slow = m.yield.Slow(min(sum, most), m.clock.Frames(m.gap))
	p.loose = p.loose && m.local.lane.rows.End() == m.local.lane.From
}

func (m *mesh) settle() {
	if m.steer(); m.joining != nil {
		return
	}
	p := m.play
	agreed, unsent, inquiring := p.confirmed(), p.confirmed(), false
	p.company = false
	for _, f := range m.fellows {
		inquiring = inquiring || f.remote != nil && f.remote.party.inquiry != nil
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

// conclude finishes once every member holds the last state. It first stays until they know that this
// peer does too, so that closing at once cannot look like a forfeit.
func (m *mesh) conclude() {
	p, told := m.play, true
	for _, f := range m.fellows {
		r := f.remote
		if f.gone || !f.opening || r.Closed() {
			continue
		}
		if f.lastSent == 0 || f.round != r.hashes.Round {
			last := append(wire.AppendCount(nil, p.confirmed()), r.hashes.Round)
			r.Urgent.Write(msgLast, binary.LittleEndian.AppendUint32(last, p.ledger.At(p.confirmed()).Short()))
			f.lastSent, f.round = r.Urgent.Written(), r.hashes.Round
		}
		told = told && r.Urgent.Delivered(f.lastSent)
	}
	if p.agreed < p.confirmed() {
		m.lastAt = m.now
	} else {
		m.finishAfter(told, &m.lastAt)
	}
}

func (m *mesh) waitingFor() (peers []match.Peer) {
	for _, f := range m.fellows {
		if m.holdsUp(f) {
			peers = append(peers, f.Peer)
		}
	}
	return peers
}

func (m *mesh) note(item inputlog.Item) error { return m.local.queue(item) }

func (m *mesh) notice(r *remote) (int, bool) {
	// The row must be agreed, reach the guest, and the guest's first input come back.
	slowest := r.RoundTrip
	for _, f := range m.fellows {
		if !f.gone && f.remote != nil {
			slowest = max(slowest, f.remote.RoundTrip)
		}
	}
	return int(m.clock.Frames(slowest*2)) + m.network(r).Slack() + 6, m.calm()
}
