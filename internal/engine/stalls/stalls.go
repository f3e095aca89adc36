// Package stalls says why a match stood still. A peer stands still in a hitch, when its own game calls
// Update late (hitch.go), or in a wait for others (wait.go). It tells its peers of both, ahead of the
// inputs that are late for it. So when a wait ends, the reason is already here: the awaited peer's
// hitch, its own wait for a third, or, if it tells of neither, its link.
package stalls

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/engine/announce"
	"github.com/framelock-go/framelock/internal/engine/pace"
	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

// noticeable is the shortest stall that a player would notice, unless a frame is longer still.
const noticeable = 50 * time.Millisecond

// Recorder keeps stalls in the replay.
type Recorder interface{ Stall(match.Stall) }

// Waiter is the role, which knows who holds up the next frame.
type Waiter interface{ WaitingFor() []match.Peer }

// Watch is one session's look-out for stalls.
type Watch struct {
	self     match.Peer
	pace     *pace.Pace
	peers    *peers.Set
	recorder Recorder
	out      *announce.Announcer

	loop     loop
	wait     wait
	stalling bool          // at the last Update
	gap      time.Duration // before the present Update, less a hitch
	last     match.Stall
	hitch    match.Stall // the newest
	hitchAt  time.Duration
	hitches  worstHitch
	told     []*told
	holdup   wire.Holdup
}

// told is what one peer has said of its holdups.
type told struct {
	remote  *peers.Remote
	hitches worstHitch
}

// New returns a watch that has seen nothing.
func New(self match.Peer, p *pace.Pace, set *peers.Set, recorder Recorder, out *announce.Announcer) *Watch {
	return &Watch{self: self, pace: p, peers: set, recorder: recorder, out: out}
}

func (w *Watch) threshold() time.Duration { return max(noticeable, w.pace.Clock.Period()) }

// Called takes the time since the last Update, which left the game at a frame.
func (w *Watch) Called(gap time.Duration, frame int64) {
	p := w.pace
	excess, cause := w.loop.called(gap, &p.Clock, w.threshold())
	w.gap = gap - excess
	if excess == 0 || !p.Moved || p.Paused || p.Held || !w.out.Running() {
		return
	}
	w.End()
	w.hitches.note(p.Real, gap)
	w.hitch, w.hitchAt = match.Stall{Frame: frame, Duration: excess, Peer: w.self, Cause: cause}, p.Now
	w.report(w.hitch, gap)
}

// Stepped follows the steps of an Update, of which there were some, and comes before its inputs are sent.
func (w *Watch) Stepped(steps int, frame int64, role Waiter) {
	w.loop.steps = steps
	if w.stalling {
		w.wait.duration += w.gap
	}
	w.stalling = w.pace.Stalling()
	// A longer window can let a few frames through in the middle of an outage.
	if moved := !w.stalling || frame != w.wait.frame; moved && !w.wait.unanswered(w.pace.Now) {
		w.End()
	}
	if !w.stalling {
		return
	}
	if !w.wait.active {
		w.wait.begin(frame)
	}
	// Most waits are over at once, and to ask whom they are for would cost an allocation.
	if w.wait.duration+w.gap >= w.threshold()/2 {
		for _, peer := range role.WaitingFor() {
			w.wait.awaited(peer, w.linkTo(peer), w.pace.Now, w.gap)
		}
	}
}

// End reports the wait that is going on, if it is long enough.
func (w *Watch) End() {
	if !w.wait.active {
		return
	}
	w.wait.active = false
	if w.wait.duration < w.threshold() || len(w.wait.suspects) == 0 {
		return
	}
	stall, loop := w.wait.blame(w.self, w.pace.Now), w.pace.Clock.LoopTime()
	switch {
	case stall.Cause != match.CauseLink:
	case w.pace.Now-w.hitchAt <= w.hitch.Duration+loop:
		stall.Peer, stall.Cause = w.self, w.hitch.Cause // the others have yet to get going again
	case loop >= 2*w.threshold() && stall.Duration <= loop*3/2:
		stall.Peer, stall.Cause = w.self, match.CauseMachine // the inputs may have been here long since
	}
	w.report(stall, 0)
}

func (w *Watch) linkTo(peer match.Peer) *peers.Remote {
	for _, r := range slices.Backward(w.peers.All()) {
		if r.Peer == peer && r.Needed() {
			return r
		}
	}
	return nil
}

func (w *Watch) report(stall match.Stall, hitch time.Duration) {
	w.last = stall
	w.recorder.Stall(stall)
	if log := w.out.Log(); log.Enabled(context.Background(), slog.LevelInfo) {
		log.Info(stall.String(), "culprit", stall.Peer, "cause", stall.Cause.String(), "duration", stall.Duration)
	}
	w.holdup = wire.Holdup{Duration: min(stall.Duration, wire.MaxHoldup), Peer: stall.Peer, Cause: stall.Cause, Hitch: min(hitch, wire.MaxHoldup)}
	for _, r := range w.peers.All() {
		// Only members and followers wait for this peer. A source wants its hitches, for Stats.
		waits := r.State() == peers.Member || r.Follows()
		if !r.Closed() && r.Hashes.Active && (waits || hitch > 0) {
			r.Send(&w.holdup)
		}
	}
}

// Take takes a peer's word that it was held up.
func (w *Watch) Take(r *peers.Remote, holdup *wire.Holdup) {
	w.wait.excuse(r, holdup)
	if holdup.Hitch == 0 {
		return
	}
	t := w.toldBy(r)
	if t == nil {
		t = &told{remote: r}
		w.told = append(slices.DeleteFunc(w.told, func(old *told) bool { return old.remote.Forgotten() }), t)
	}
	t.hitches.note(w.pace.Real, holdup.Hitch)
}

func (w *Watch) toldBy(r *peers.Remote) *told {
	for _, t := range w.told {
		if t.remote == r {
			return t
		}
	}
	return nil
}

// AddStats fills in the last stall, and the hitches of this peer and of those in stats.Peers.
func (w *Watch) AddStats(stats *match.Stats) {
	stats.LastStall, stats.Hitch = w.last, w.hitches.recent(w.pace.Real)
	for _, t := range w.told {
		for i := range stats.Peers {
			if peer := &stats.Peers[i]; peer.Peer == t.remote.Peer {
				peer.Hitch = max(peer.Hitch, t.hitches.recent(w.pace.Real))
			}
		}
	}
}
