// Package authority is the role of the peer that decides the rows. It closes each frame on its own
// clock, from whatever has arrived (rows.go), and waits for nobody once the match is under way. Each
// member is its client:
//
//	loading ── its Loaded ──▶ playing ── its link closes ──▶ gone
//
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

type clientState int

const (
	loading clientState = iota
	playing
	gone
	local
)

// client is one member, as its authority sees it.
type client struct {
	*ledger.Lane
	state     clientState
	remote    *peers.Remote // nil if it is local, or was gone when it was admitted
	countdown role.Countdown

	taken    int64 // its frames before this one have been used, or were late
	commands ledger.Outbox
	accepted []byte     // its cells as last stepped
	late     ledger.Row // its inputs that have come too late for their frames, merged; no cells if none has
}

func (c *client) linked() bool { return c.state == loading || c.state == playing }

// Authority implements role.Role.
type Authority struct {
	*role.Parts
	role.Defaults
	clients []*client // by ID
	nextID  int       // members from this ID on have not been met
	awaited bool

	sending   *client // whose large command is on its way to all
	sendingAt time.Duration
}

// New returns the role of a host whose lobby has started the match.
func New(parts *role.Parts) *Authority { return &Authority{Parts: parts} }

// Begin implements role.Role.
func (a *Authority) Begin() {
	a.Pace.Paused = true
	a.meet()
	a.Runner.PickDelay()
}

// meet makes clients of the roster's new members.
func (a *Authority) meet() {
	schema := a.Runner.Schema
	for _, m := range a.Ledger.Roster.Members() {
		if m.ID < a.nextID {
			continue
		}
		c := &client{Lane: a.Ledger.Lanes.New(m, 0), remote: a.Peers.FindOpen(m.Identity), taken: m.From}
		c.countdown.OwedSince(a.Pace.Now)
		c.accepted = make([]byte, schema.Width(len(m.Seats)))
		for i := range m.Seats {
			c.accepted[schema.Width(i)] = 1
		}
		switch {
		case m.Peer == a.Config.Self:
			c.state, a.Ledger.Own.Lane = local, c.Lane
		case c.remote == nil:
			c.state, c.ClosedFor = gone, role.WhyUnlinked(m)
		default:
			c.remote.Rely(peers.Founder)
		}
		a.clients, a.nextID = append(a.clients, c), m.ID+1
	}
}

func (a *Authority) linkedBy(r *peers.Remote) *client {
	for _, c := range a.clients {
		if c.remote == r {
			return c
		}
	}
	return nil
}

func (a *Authority) clientAt(peer match.Peer) *client {
	for _, c := range a.clients {
		if c.Peer == peer && c.linked() {
			return c
		}
	}
	return nil
}

// Receive implements role.Role.
func (a *Authority) Receive(r *peers.Remote, message wire.Message) link.Outcome {
	frame, isFrame := message.(*wire.Frame)
	from := a.linkedBy(r)
	if from == nil || !isFrame {
		return link.Malformed
	}
	return role.TakeFrame(a.Parts, r, from.Lane, frame)
}

// Closed implements role.Role.
func (a *Authority) Closed(r *peers.Remote, goodbye wire.Goodbye, _ bool) {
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
	p := a.Pace
	anyLoading, lead := false, 0
	a.awaited = false
	for _, c := range a.clients {
		if !c.linked() {
			continue
		}
		if c.state == loading && a.Feed.CaughtUp(c.remote) {
			c.state = playing
		}
		a.awaited, anyLoading = true, anyLoading || c.state == loading
		if theirs, ok := c.remote.TakePosition(p.Due); ok {
			c.remote.Lead.Sample(float64(p.Due-theirs) - p.Clock.Frames(c.remote.RoundTrip/2))
		}
		if p.Paused {
			lead = max(lead, a.Peers.Network(c.remote).FramesToHide()+3)
		}
		a.dropIfOverdue(c)
	}
	if p.Paused && !anyLoading {
		// The clock starts short of the first frame, so that everyone's first input is in time.
		p.Paused, p.Due = false, a.Ledger.First-int64(min(lead, match.MaxDelay))
	}
	return nil
}

func (a *Authority) dropIfOverdue(c *client) {
	now, timeout := a.Pace.Now, a.Config.Timeout
	if c.state == loading {
		timeout = a.Config.StartTimeout
	}
	if a.Ledger.Finished() {
		timeout += time.Duration(c.remote.Status.Delay) * a.Pace.Clock.Period() // it steps that far behind
	}
	downloading := c.state == loading && max(c.remote.Bulk.AckedAt(), c.remote.DownloadedAt) == now
	if !a.awaits(c) || downloading || a.Diagnoses.Involves(c.remote) {
		c.countdown.OwedSince(now)
	}
	if now >= c.countdown.Update(a.Parts, c.Peer, c.remote, timeout) {
		a.Peers.TimeOut(c.remote, fmt.Sprintf("the authority waited %v for it", timeout))
	}
}

// awaits reports whether the start or the finish waits for a client.
func (a *Authority) awaits(c *client) bool {
	if !c.linked() {
		return false
	}
	if a.Pace.Paused && c.state == loading {
		return true
	}
	return a.Ledger.Finished() && c.remote.Hashes.Matched < a.Ledger.Confirmed()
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

// Awaited implements role.Role.
func (a *Authority) Awaited() bool { return a.awaited }

// Sponsor implements role.Role.
func (a *Authority) Sponsor() feed.Sponsor { return a }

// Unseat implements feed.Sponsor.
func (a *Authority) Unseat(peer match.Peer, why string) {
	if c := a.clientAt(peer); c != nil {
		a.Peers.TimeOut(c.remote, why)
	}
}

// Drop implements role.Role.
func (a *Authority) Drop(peer match.Peer, why string) error {
	c := a.clientAt(peer)
	if c == nil {
		return role.NoSuchPeer(peer)
	}
	a.Peers.Kick(c.remote, why)
	return nil
}

// Notice implements feed.Sponsor.
func (a *Authority) Notice(r *peers.Remote) (frames int, ok bool) {
	return a.Peers.Network(r).FramesToHide() + 2, !a.Pace.Paused
}
