package follower

import (
	"errors"
	"slices"

	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/internal/engine/role"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

// Watcher is the role of a peer that has no player. It may have several sources to choose from, and
// steps what it holds at the match's own speed even when all are gone.
type Watcher struct{ subscription }

// NewWatcher returns a watcher that has asked nobody yet.
func NewWatcher(parts *role.Parts) *Watcher { return &Watcher{subscribe(parts)} }

// Update implements role.Role.
func (w *Watcher) Update() role.Successor {
	if w.keepSource(w.preferred(), w.mayServe) == hopeless {
		switch l := w.Ledger; {
		case l.Started() && !l.Finished() && l.Confirmed() < l.Confirmable():
			w.Pace.Paused = false
		case w.holdsLastState() && !errors.Is(w.cause, match.ErrRefused):
			w.finishesAlone = true
		default:
			w.Out.Fail(w.cause)
		}
	}
	if w.state != searching {
		w.dismissSpares()
	}
	return nil
}

// mayServe rules out a successor that is not in the match yet. It may never get in, and would say nothing.
func (w *Watcher) mayServe(r *peers.Remote) bool {
	c := w.Config
	return r.Terms.Running || len(c.Sources) > 0 || c.Mesh() || c.Authority == match.AuthorityAt(r.Peer)
}

// dismissSpares closes the links to the candidates that answered second.
func (w *Watcher) dismissSpares() {
	for _, r := range w.Peers.All() {
		if r.State() == peers.Stranger && w.Pace.Now-r.OpenedAt > 2*moveOnAfter && slices.Contains(w.candidates, r.Peer) {
			r.Close(wire.Goodbye{Reason: wire.Left})
		}
	}
}

// AfterSteps implements role.Role.
func (w *Watcher) AfterSteps() role.Ending {
	w.reportLoaded()
	return w.afterSteps(justBehind)
}

// Closed implements role.Role. Where one source refuses a watcher, another may have it.
func (w *Watcher) Closed(r *peers.Remote, goodbye wire.Goodbye, theirs bool) {
	needsNewState := goodbye.Why == match.ReasonTimeout && w.Config.Reconnect > 0
	if w.sourceSaid(wire.Refused, r, goodbye, theirs) && !needsNewState {
		w.cause = refusal(r, goodbye)
		w.strikeSource()
		return
	}
	w.subscription.Closed(r, goodbye, theirs)
}
