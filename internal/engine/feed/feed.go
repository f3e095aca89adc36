// Package feed serves those who follow this peer: watchers, an authority's clients, and players on
// their way into a mesh. Each is a guest, which gets one state and then the agreed rows.
//
//	asking ── judge ──▶ allowed ── welcome ──▶ loading ── its Loaded ──▶ caughtUp
//
// A guest that claims seats gets them from the role's [Sponsor] once it has caught up. Nobody ever
// waits for a guest: its rows wait in the ledger, and one that falls off their end is dropped.
package feed

import (
	"cmp"
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/engine/announce"
	"github.com/framelock-go/framelock/internal/engine/game"
	"github.com/framelock-go/framelock/internal/engine/pace"
	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/internal/engine/setup"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/network/link"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

const (
	// CheckEvery is the number of rows between two checks in a feed.
	CheckEvery = 4

	// A feed pauses while this much is unacknowledged on the urgent or the bulk stream.
	maxBacklog = 32 << 10
	// MaxBulkBacklog is that limit for the bulk stream.
	MaxBulkBacklog = 1 << 20
)

type guestState int

const (
	asking guestState = iota
	allowed
	loading
	caughtUp
)

// guest is a peer that follows this one.
type guest struct {
	*peers.Remote
	request wire.FeedRequest
	state   guestState

	next   int64 // the row that it gets next
	overAt int64 // the urgent stream's length after MatchOver; 0 if that is not sent

	welcomedAt time.Duration
	caughtUpAt time.Duration
	recheckAt  time.Duration // when to look again at what it waits for

	// For a player on its way in.
	proposedAt  time.Duration
	proposedFor int64 // about the row that the proposal is in
}

func (g *guest) welcomed() bool { return g.state >= loading }

// Feed is one session's guests.
type Feed struct {
	// Limit is the newest state that a guest without a seat may know of, or ledger.Never.
	Limit int64

	config *setup.Config
	ledger *ledger.Ledger
	pace   *pace.Pace
	peers  *peers.Set
	runner *game.Runner
	out    *announce.Announcer

	guests  []*guest // in the order of their links
	held    holdBack
	fastest int // the highest tick rate so far: a slower one must not shorten the time that older rows cover
	check   wire.FeedCheck
}

// New returns a feed with no guests.
func New(config *setup.Config, l *ledger.Ledger, p *pace.Pace, set *peers.Set, runner *game.Runner, out *announce.Announcer) *Feed {
	return &Feed{Limit: ledger.Never, config: config, ledger: l, pace: p, peers: set, runner: runner, out: out, held: holdBack{shown: -1, newest: moment{frame: -1}}}
}

func (f *Feed) guestAt(r *peers.Remote) *guest {
	for _, g := range f.guests {
		if g.Remote == r {
			return g
		}
	}
	return nil
}

// TakeRequest makes a guest of the session that asks.
func (f *Feed) TakeRequest(r *peers.Remote, request *wire.FeedRequest) link.Outcome {
	if r.Follows() || r.Hashes.Active {
		return link.Malformed
	}
	r.Asked()
	f.guests = append(f.guests, &guest{Remote: r, request: *request, next: request.Next})
	slices.SortFunc(f.guests, func(a, b *guest) int { return cmp.Compare(a.Number, b.Number) })
	return link.Taken
}

// TakeLoaded notes that a guest has caught up.
func (f *Feed) TakeLoaded(r *peers.Remote) {
	if g := f.guestAt(r); g != nil && g.state == loading {
		g.state, g.caughtUpAt = caughtUp, f.pace.Now
	}
}

// CaughtUp reports whether a session is a guest that has said so.
func (f *Feed) CaughtUp(r *peers.Remote) bool {
	g := f.guestAt(r)
	return g != nil && g.state == caughtUp
}

// Resumed reports whether a session is a guest that brought its state from another source.
func (f *Feed) Resumed(r *peers.Remote) bool {
	g := f.guestAt(r)
	return g != nil && g.request.Resumes
}

// Sent returns the newest state whose rows a guest has been sent, or false if it gets none.
func (f *Feed) Sent(r *peers.Remote) (frame int64, fed bool) {
	if g := f.guestAt(r); g != nil && g.welcomed() {
		return g.next, true
	}
	return 0, false
}

// Stop ends the feed of a guest that makes its own rows from now on.
func (f *Feed) Stop(r *peers.Remote) {
	f.guests = slices.DeleteFunc(f.guests, func(g *guest) bool { return g.Remote == r })
}

// Sweep forgets the guests whose links are forgotten.
func (f *Feed) Sweep() { f.guests = slices.DeleteFunc(f.guests, (*guest).Forgotten) }

// Serves reports whether there is a guest at a peer.
func (f *Feed) Serves(peer match.Peer) bool {
	return slices.ContainsFunc(f.guests, func(g *guest) bool { return g.Peer == peer && !g.Closed() })
}

// Drop drops the watchers and would-be players at a peer, and reports whether there were any.
func (f *Feed) Drop(peer match.Peer, why string) (found bool) {
	for _, g := range f.guests {
		if g.Peer == peer && !g.Needed() && !g.Closed() {
			f.peers.Kick(g.Remote, why)
			found = true
		}
	}
	return found
}

// Update moves each guest on. sponsor is nil if this peer has no say in who plays.
func (f *Feed) Update(sponsor Sponsor) {
	f.fastest = max(f.fastest, f.pace.Clock.Rate())
	if f.delays() {
		f.holdBackWatchers()
	}
	for _, g := range f.guests {
		if !g.Closed() && g.state == asking {
			f.judge(g, sponsor)
		}
		if !g.Closed() && g.state == allowed {
			f.welcome(g)
		}
		if g.Closed() || !g.welcomed() {
			continue
		}
		if sponsor != nil && !g.Needed() && !g.Watches() {
			f.seat(g, sponsor)
		}
		if !g.Closed() {
			f.sendRows(g, f.out.Finished())
		}
	}
}
