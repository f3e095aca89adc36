package engine

import (
	"fmt"
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/courier"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/network/link"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

// authority is the role of the peer that decides the rows. It closes each frame on its own clock
// (deadline.go), and waits for nobody once the match is under way.
type authority struct {
	*core
	clients []*client // by ID, the authority's own players among them
	nextID  int
	notes   []ledger.Item

	shipping   *client // whose large command is on its way to all
	shippingAt time.Duration
	lastAt     time.Duration
}

// client is one member, as its authority sees it.
type client struct {
	*lane
	remote *remote // nil for the authority's own players
	patience
	gone bool

	taken    int64 // its frames before this one have been used, or were late
	commands ledger.Outbox
	accepted []byte // its cells as last stepped
}

func startAuthority(l *lobby) {
	if !l.begin() {
		return
	}
	a := &authority{core: l.core}
	l.role, l.play.held = a, true
	a.meet()
	a.replan(true)
}

// meet makes clients of the roster's new members.
func (a *authority) meet() {
	for _, m := range a.play.roster.Members() {
		if m.ID < a.nextID {
			continue
		}
		cl := &client{lane: a.newLane(m, 0), taken: m.From, accepted: make([]byte, a.schema.width(len(m.Seats)))}
		cl.owedSince = a.now
		for i := range m.Seats {
			cl.accepted[a.schema.width(i)] = 1
		}
		a.clients, a.nextID = append(a.clients, cl), m.ID+1
		if m.Peer == a.cfg.self {
			a.local.lane = cl.lane
		} else if i := slices.IndexFunc(a.remotes, func(r *remote) bool { return r.Peer == m.Peer && r.Nonce == m.Nonce && !r.Closed() }); i >= 0 {
			cl.remote = a.remotes[i]
			cl.remote.held, cl.remote.client = true, cl
		} else {
			cl.gone = true
		}
	}
}

func (a *authority) take(r *remote, kind link.Kind, payload []byte) courier.Outcome {
	if r.client == nil || kind != link.Frame {
		return malformed
	}
	return a.takeLane(r, r.client.lane, payload)
}

func (a *authority) lost(r *remote, _ wire.Goodbye, _ bool) {
	if r.client != nil {
		r.client.gone, r.held = true, false
	}
}

func (cl *client) linked() bool { return cl.remote != nil && !cl.gone }

func (cl *client) loaded() bool { return cl.remote.guest != nil && cl.remote.guest.loaded }

func (a *authority) update() {
	p := a.play
	loading, lead := false, 0
	p.company = false
	for _, cl := range a.clients {
		if !cl.linked() {
			continue
		}
		r, timeout := cl.remote, a.cfg.Timeout
		if !cl.loaded() {
			loading, timeout = true, a.cfg.StartTimeout
		}
		if p.finished() {
			timeout += time.Duration(r.Status.Delay) * a.clock.Period() // it steps that far behind
		}
		if !a.awaits(cl) || r.party.inquiry != nil {
			cl.owedSince = a.now
		}
		if theirs, ok := r.position(p.due); ok {
			r.lead.Sample(float64(p.due-theirs) - a.clock.Frames(r.RoundTrip/2))
		}
		if p.company = true; p.held {
			lead = max(lead, a.network(r).Cover()+3)
		}
		if a.now >= a.wait(&cl.patience, cl.Peer, r, timeout) {
			a.expel(r, fmt.Sprintf("the authority waited %v for it", timeout))
		}
	}
	if p.held && !loading {
		// The clock starts short of frame 0, so that everyone's first input is in time.
		p.held, p.due = false, -int64(min(lead, match.MaxDelay))
	}
}

// awaits reports whether the start or the finish waits for a client.
func (a *authority) awaits(cl *client) bool {
	p := a.play
	return cl.linked() && (p.held && !cl.loaded() || p.finished() && cl.remote.hashes.Matched < p.confirmed())
}

func (a *authority) supply() {
	a.readLocal(func([]byte) bool { return true })
	if p := a.play; p.log.End() < p.due && p.log.End() == a.game.Frame() && !a.game.Last() {
		a.closeFrame()
		p.agreed = p.log.End() - 1 // keeps Final from holding a long bite back
	}
}

func (a *authority) settle() {
	p := a.play
	if p.agreed = p.confirmed(); !p.finished() {
		return
	}
	if slices.ContainsFunc(a.clients, a.awaits) {
		a.lastAt = a.now
	} else {
		a.finishAfter(true, &a.lastAt)
	}
}

func (a *authority) waitingFor() (peers []match.Peer) {
	for _, cl := range a.clients {
		if a.awaits(cl) {
			peers = append(peers, cl.Peer)
		}
	}
	return peers
}

func (a *authority) clientAt(peer match.Peer) *client {
	for _, cl := range a.clients {
		if cl.Peer == peer && cl.linked() {
			return cl
		}
	}
	return nil
}

func (a *authority) drop(peer match.Peer, why string) bool {
	cl := a.clientAt(peer)
	if cl != nil {
		a.expel(cl.remote, why)
	}
	return cl != nil
}

func (a *authority) extend(peer match.Peer, wait time.Duration) bool {
	cl := a.clientAt(peer)
	if cl != nil {
		cl.extend(a.now + wait)
		cl.remote.Urgent.Write(msgExtend, appendExtension(peer, wait))
	}
	return cl != nil
}

func (a *authority) note(item ledger.Item) error {
	if len(a.notes) >= ledger.MaxQueued {
		return fmt.Errorf("match: %w", match.ErrQueueFull)
	}
	a.notes = append(a.notes, item)
	return nil
}

func (a *authority) notice(r *remote) (int, bool) {
	return min(a.network(r).Cover()+2, ledger.MaxNotice), !a.play.held
}
