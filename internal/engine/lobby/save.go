package lobby

import (
	"slices"

	"github.com/framelock-go/framelock/internal/engine/peers"
)

// settleOrigin finds what the match will start from: the save that a founder has brought, or else
// Config's seed, settings, rate and start state. Those must then be equal at every founder. Since any
// founder may bring a save, a difference in them counts only once all are known, or never will be.
func (l *Lobby) settleOrigin() {
	var named []*peers.Remote
	for _, f := range l.founders {
		if f.came() {
			named = append(named, f.remote)
		}
	}
	if why := l.Saves.Update(named, l.Peers); why != "" {
		other := func(r *peers.Remote) bool { return r.Terms.Save != "" && r.Terms.Save != l.Saves.Name() }
		l.noteMismatch(named[max(0, slices.IndexFunc(named, other))].Peer, why)
	}
	if l.Saves.Name() != "" || slices.ContainsFunc(l.founders, func(f *founder) bool { return f.state < known }) && !l.timedOut() {
		return
	}
	for _, r := range named {
		if why := l.Peers.OriginMismatch(r, true); why != "" {
			l.noteMismatch(r.Peer, why)
		}
	}
}

// timedOut reports whether the start has been awaited for too long. A save or a map on its way is progress.
func (l *Lobby) timedOut() bool {
	return l.Pace.Now-l.StartProgressAt() >= l.Config.StartTimeout && !l.Peers.Extending()
}
