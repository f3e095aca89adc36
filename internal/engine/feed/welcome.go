package feed

import (
	"fmt"
	"slices"

	"github.com/framelock-go/framelock/internal/network/link"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

// welcome tells a guest where its rows begin, and starts the state on its way if it needs one. It
// does nothing while this peer cannot do so yet.
func (f *Feed) welcome(g *guest) {
	var welcome *wire.Welcome
	if g.request.Resumes {
		welcome = f.resume(g)
	} else {
		welcome = f.begin(g)
	}
	if welcome == nil {
		f.keepWaiting(g)
		return
	}
	g.state, g.welcomedAt, g.RepeatsAsNeeded = loading, f.pace.Now, true
	g.Hashes.Restart(g.next - 1)
	g.Hashes.Active = true
	g.Send(welcome)
	f.sendCheck(g)
}

// keepWaiting tells a watcher now and then not to give up on a source that has nothing old enough to show.
func (f *Feed) keepWaiting(g *guest) {
	if g.Watches() && f.delays() && !g.Closed() && f.pace.Now >= g.recheckAt {
		g.recheckAt = f.pace.Now + f.config.Timeout/2
		g.Send(&wire.Extend{Peer: g.Peer, Wait: min(f.config.Timeout, wire.MaxExtension)})
	}
}

// resume welcomes a guest that has followed this match at another source.
func (f *Feed) resume(g *guest) *wire.Welcome {
	switch l := f.ledger; {
	case g.next > l.Confirmed():
	case g.Needed() && (g.next < l.Oldest() || l.Entry(g.next).Inputs != g.request.Inputs):
		f.peers.TimeOut(g.Remote, "its rows do not lead to those of the new authority")
	case g.next < l.Oldest() && f.tookOver(): // no other source is any use
		why := fmt.Sprintf("it has taken over, and lacks frame %d, which this peer needs next; join again", g.next)
		f.peers.Close(g.Remote, wire.Goodbye{Reason: wire.Refused, Why: match.ReasonTimeout, Text: why})
	case g.next < l.Oldest():
		f.sendElsewhere(g, "its rows do not reach that far back")
	case l.Entry(g.next).Inputs != g.request.Inputs:
		f.peers.Close(g.Remote, wire.Goodbye{Reason: wire.Refused, Text: "its last source went on with another match", Why: match.ReasonTimeout})
	default:
		return &wire.Welcome{Resumes: true}
	}
	return nil
}

// tookOver reports whether this peer decides in another's place. Its term is in the ledger only from its first row on.
func (f *Feed) tookOver() bool {
	l := f.ledger
	return l.Decides && (l.Term().Number > 0 || !f.config.Hosts())
}

// backToTheLastClient returns a frame from which a successor gets every row that another client may lack, and
// would ask it for after a takeover.
func (f *Feed) backToTheLastClient(frame int64, successor *guest) int64 {
	for _, g := range f.guests {
		theirs := f.config.LastHashed(max(g.Hashes.Matched, f.ledger.First))
		otherClient := g.Needed() && g.welcomed() && !g.Closed() && g.Peer != successor.Peer
		if otherClient && theirs >= f.ledger.Oldest() && f.runner.Game.Keeps(theirs) {
			frame = min(frame, theirs)
		}
	}
	return frame
}

// begin welcomes a guest that has no state.
func (f *Feed) begin(g *guest) *wire.Welcome {
	l := f.ledger
	frame := f.config.LastHashed(f.Shown(g.Remote))
	if !g.Watches() && slices.Contains(f.config.Successors, g.Peer) {
		frame = f.backToTheLastClient(frame, g)
	}
	expected := g.Needed() || slices.Contains(f.config.Watchers, g.Peer) && g.Terms.Return == wire.NotReturning
	var state []byte
	switch {
	case l.Oldest() == l.First && (expected || frame <= l.First):
		// Those who were expected see the match from its beginning, while that is still held.
		frame, state = l.First, f.runner.FirstState
	case frame >= l.Oldest() && f.runner.Game.Keeps(frame):
		state = f.runner.Game.Bytes([]byte{}, frame)
	case len(f.held.states) > 0 && f.held.states[0].frame <= frame:
		frame, state = f.held.states[0].frame, f.held.states[0].bytes
	default:
		return nil // this peer has only just joined, or been repaired
	}
	g.next = frame
	welcome := &wire.Welcome{
		Frame: frame, Entry: *l.Entry(frame), WithState: state != nil,
		Seed: l.Setup.Seed, Choices: l.Setup.Choices, Roster: l.Roster, Now: f.pace.Real,
	}
	if state != nil {
		welcome.Entry.Hash = f.runner.Schema.State.Hash(state)
	}
	if f.peers.SaveInvolved(g.Remote) {
		welcome.WithSettings, welcome.SettingsSize = true, len(l.Setup.Settings)
		state = append([]byte(l.Setup.Settings), state...)
	}
	if welcome.WithState || welcome.WithSettings {
		g.Sending = link.SendState(&g.Bulk, link.State{Frame: frame, Bytes: state})
	}
	return welcome
}
