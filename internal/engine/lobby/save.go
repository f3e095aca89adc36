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
		l.noteMismatch(why)
	}
	if l.Saves.Name() != "" || slices.ContainsFunc(l.founders, func(f *founder) bool { return f.state < known }) && !l.timedOut() {
		return
	}
	for _, r := range named {
		if why := l.Peers.OriginMismatch(r, true); why != "" {
			l.noteMismatch(why)
		}
	}
}

// timedOut reports whether the start has been awaited for too long. A save or a map on its way is progress.
func (l *Lobby) timedOut() bool {
	return l.Pace.Now-l.StartProgressAt() >= l.Config.StartTimeout && !l.Peers.Extending()
}
