// Package authority is the role of the peer that decides the rows. It closes each frame on its own
// clock, from whatever has arrived (rows.go), and waits for nobody once the match is under way. Each
// member is its client:
//
//	loading ── its Loaded ──▶ playing ── its link closes ──▶ gone
//	expected ── it asks for rows ──▶ loading or playing
//
// The clients of a successor that has taken over begin as expected (succession.go).
// The clock starts once no founder is loading. A client that is gone leaves with the next row. The
// authority's own players are a client too, which is local throughout.
package authority

import (
	"fmt"
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/engine/feed"
	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/internal/engine/role"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/network/link"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

// Authority implements role.Role.
type Authority struct {
	*role.Parts
	role.Defaults
	succession
	clients
	nextID  int // members from this ID on have not been met
	awaited bool

	sending   *client // whose large command is on its way to all
	sendingAt time.Duration
}

// New returns the role of a host whose lobby has started the match.
func New(parts *role.Parts) *Authority {
	return &Authority{Parts: parts, succession: succession{bid: wire.Bid{Stage: wire.Deciding}}}
}

// Begin implements role.Role.
func (a *Authority) Begin() {
	a.Pace.Paused, a.Ledger.Decides = true, true
	a.meet()
	a.Runner.PickDelay()
}

// meet makes clients of the roster's new members.
func (a *Authority) meet() {
	for _, m := range a.Ledger.Roster.Members() {
		if m.ID < a.nextID {
			continue
		}
		c := a.newClient(m)
		c.remote, a.nextID = a.Peers.FindOpen(m.Identity), m.ID+1
		switch {
		case m.Peer == a.Config.Self:
			c.state, a.Ledger.Own.Lane = local, c.Lane
		case c.remote == nil:
			c.state, c.ClosedFor = gone, role.WhyUnlinked(m)
		default:
			c.remote.Rely(peers.Founder)
		}
	}
}

func (a *Authority) newClient(m *ledger.Member) *client {
	schema := a.Runner.Schema
	c := &client{Lane: a.Ledger.Lanes.New(m, 0), taken: m.From, accepted: make([]byte, schema.Width(len(m.Seats)))}
	c.countdown.OwedSince(a.Pace.Now)
	for i := range m.Seats {
		c.accepted[schema.Width(i)] = 1
	}
	a.clients = append(a.clients, c)
	return c
}

// Receive implements role.Role.
func (a *Authority) Receive(r *peers.Remote, message wire.Message) link.Outcome {
	switch m := message.(type) {
	case *wire.Bid:
		return a.takeBid(r, m)
	case *wire.LaneRestart:
		return a.takeLaneRestart(r, m)
	case *wire.Vote, *wire.LogReport, *wire.LogRequest, *wire.Forward:
		return link.Taken // they were on their way when this peer took over
	case *wire.Frame:
		if from := a.linkedBy(r); from != nil {
			return role.TakeFrame(a.Parts, r, from.Lane, m)
		}
	}
	return link.Malformed
}

// Closed implements role.Role.
func (a *Authority) Closed(r *peers.Remote, goodbye wire.Goodbye, theirs bool) {
	if theirs && a.isReplaced(r, goodbye) {
		a.stepDown(r, goodbye)
	}
	c := a.linkedBy(r)
	if c == nil {
		return
	}
	c.state, c.ClosedFor = gone, goodbye.Cause()
	if !r.Follows() {
		r.Release()
	}
}

// Update implements role.Role.
func (a *Authority) Update() role.Successor {
	if a.handingOver && !a.Ledger.Finished() && slices.ContainsFunc(a.clients, a.keepsUp) {
		return a.handOver()
	}
	if len(a.Config.Successors) > 0 {
		a.updateSuccession()
	}
	a.awaited = false
	for _, c := range a.clients {
		if !c.present() {
			continue
		}
		if c.state == loading && a.Feed.CaughtUp(c.remote) {
			c.state = playing
		}
		if c.linked() {
			a.measureLead(c.remote)
		}
		a.awaited = true
		a.dropIfOverdue(c)
	}
	if a.Pace.Paused && !slices.ContainsFunc(a.clients, a.holdsUpTheStart) {
		a.startClock()
	}
	return nil
}

func (a *Authority) measureLead(r *peers.Remote) {
	p := a.Pace
	if theirs, ok := r.TakePosition(p.Due); ok {
		r.Lead.Sample(float64(p.Due-theirs) - p.Clock.Frames(r.RoundTrip/2))
	}
}

// startClock starts the clock short of the first frame for which an input is missing, so that everyone's
// is in time. After a takeover, the clients have sent some frames again.
func (a *Authority) startClock() {
	p, final := a.Pace, a.Ledger.Final()
	lead, missing := 0, int64(ledger.Never)
	for _, c := range a.clients {
		if c.state == playing {
			lead = max(lead, a.Peers.Network(c.remote).FramesToHide()+3)
		}
		if c.state == playing || c.state == local {
			missing = min(missing, max(final, c.Rows.End()))
		}
	}
	if missing == ledger.Never {
		missing = final
	}
	start := missing - int64(min(lead, match.MaxDelay))
	a.Runner.DropPredictions()
	p.Paused, p.Due = false, min(start, final)
	p.Clock.Shift(float64(start-p.Due) - p.Clock.Owed())
}

func (a *Authority) dropIfOverdue(c *client) {
	now, timeout := a.Pace.Now, a.Config.Timeout
	if c.state == loading {
		timeout = a.Config.StartTimeout
	}
	if a.Ledger.Finished() && c.linked() {
		timeout += time.Duration(c.remote.Status.Delay) * a.Pace.Clock.Period() // it steps that far behind
	}
	downloading := c.state == loading && max(c.remote.Bulk.AckedAt(), c.remote.DownloadedAt) == now
	if c.drawsNearer(a.inherited) || c.state != expected && (!a.awaits(c) || downloading || a.Diagnoses.Involves(c.remote)) {
		c.countdown.OwedSince(now)
	}
	switch {
	case now < c.countdown.Update(a.Parts, c.Peer, c.remote, timeout):
	case c.linked() && len(a.Config.Successors) > 0 && a.mayBeReplaced(a.clients, now):
		a.keepListening(c)
	default:
		a.timeOut(c, fmt.Sprintf("the authority waited %v for it", timeout))
	}
}

func (a *Authority) timeOut(c *client, why string) {
	if c.linked() {
		a.Peers.TimeOut(c.remote, why)
	} else {
		c.state, c.ClosedFor = gone, match.ReasonTimeout
	}
}

// holdsUpTheStart reports whether this authority's first row should wait for a client.
func (a *Authority) holdsUpTheStart(c *client) bool {
	return c.state == loading || c.state == expected && c.heard(a.Pace.Now) && a.Pace.Now-a.beganAt < a.Config.VoteAfter()
}

// awaits reports whether the start or the finish waits for a client.
func (a *Authority) awaits(c *client) bool {
	if a.Pace.Paused && a.holdsUpTheStart(c) {
		return true
	}
	return a.Ledger.Finished() && c.present() && (c.state == expected || c.remote.Hashes.Matched < a.Ledger.Confirmed())
}

// FrameDue implements role.Role. A frame is closed only on the state that it will be stepped into,
// since the game's checks read that state.
func (a *Authority) FrameDue() {
	a.Runner.ReadLocal(func([]byte) bool { return true })
	final, game := a.Ledger.Final(), a.Runner.Game
	if final < a.Pace.Due && final == game.Frame() && !game.Last() {
		a.closeFrame()
	}
}

// AfterSteps implements role.Role.
func (a *Authority) AfterSteps() role.Ending {
	a.Ledger.Agree(a.Ledger.Confirmed())
	switch {
	case !a.Ledger.Finished():
		return role.Playing
	case slices.ContainsFunc(a.clients, a.awaits):
		return role.AwaitingChecks
	}
	a.Feed.Limit = ledger.Never
	return role.Told
}

// WaitingFor implements role.Role.
func (a *Authority) WaitingFor() (waiting []match.Peer) {
	for _, c := range a.clients {
		if a.awaits(c) {
			waiting = append(waiting, c.Peer)
		}
	}
	return waiting
}

// MayExtend implements role.Role.
func (a *Authority) MayExtend(peer match.Peer) bool { return a.clientAt(peer) != nil }

// Awaited implements role.Role. Where nobody can take over, clients that reconnect come back to it.
func (a *Authority) Awaited() bool {
	return a.awaited && (a.Config.Reconnect == 0 || len(a.Config.Successors) > 0)
}

// Sponsor implements role.Role.
func (a *Authority) Sponsor() feed.Sponsor { return a }

// Unseat implements feed.Sponsor.
func (a *Authority) Unseat(peer match.Peer, why string) {
	if c := a.clientAt(peer); c != nil {
		a.timeOut(c, why)
	}
}

// Drop implements role.Role.
func (a *Authority) Drop(peer match.Peer, why string) error {
	c := a.clientAt(peer)
	if c == nil {
		return role.NoSuchPeer(peer)
	}
	if c.linked() {
		a.Peers.Kick(c.remote, why)
	} else {
		c.state, c.ClosedFor = gone, match.ReasonDropped
		a.Peers.KickAbsent(peer, why)
	}
	return nil
}

// Notice implements feed.Sponsor.
func (a *Authority) Notice(r *peers.Remote) (frames int, ok bool) {
	return a.Peers.Network(r).FramesToHide() + 2, !a.Pace.Paused
}
