package engine

import (
	"fmt"
	"time"

	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/internal/network/link"
	"github.com/framelock-go/framelock/internal/network/wire"
)

// The bounds on the longest time between two packets of a link.
const (
	shortestInterval = 4 * time.Millisecond
	longestInterval  = 100 * time.Millisecond
)

// send forgets the links that are done with, and sends what is due on the others.
func (e *engine) send() {
	if e.Peers.Sweep(e.Diagnoses.Involves) {
		e.Feed.Sweep()
		e.Diagnoses.Sweep()
	}
	e.Peers.TellWaits(e.Peers.All())
	e.Talk.Update()
	// One packet a frame; but while inputs are missing, or before they flow, none waits for a frame.
	interval := e.Pace.Clock.Period() * 3 / 2
	if !e.Ledger.Started() || e.Pace.Stalled {
		interval /= 2
	}
	interval = max(shortestInterval, min(interval, longestInterval))
	for _, r := range e.Peers.All() {
		if r.Closed() {
			continue
		}
		if r.Sending != nil && r.Sending.Pump(&r.Bulk) {
			r.Sending = nil
		}
		if r.Standby && r.Urgent.Backlog() == 0 {
			e.flush(r, longestInterval)
		} else {
			e.flush(r, interval)
		}
	}
	if err := e.Peers.Err(); err != nil {
		e.Out.Fail(fmt.Errorf("the transport failed: %w", err))
	}
}

// flush sends what is due on one link, with this peer's newest check and position.
func (e *engine) flush(r *peers.Remote, interval time.Duration) {
	l, p, beat := e.Ledger, e.Pace, &e.heartbeat
	*beat = link.Heartbeat{Delay: p.Delay, LoopTime: p.Clock.LoopTime(), Interval: interval}
	if l.Started() {
		if r.Hashes.Active && !r.Follows() { // a follower gets its checks between its rows
			frame := e.frameToCheck(r)
			beat.HasCheck, beat.Check = true, wire.Check{Frame: uint16(frame), Round: r.Hashes.Round, Hash: l.Entry(frame).Check()}
		}
		position := p.Due + int64(p.Clock.Owed())
		beat.Frame = e.Runner.Game.Frame()
		if r.Follows() && (r.Watches() || l.Mesh()) {
			position = e.Feed.Shown(r)
			beat.Frame = max(0, position)
		}
		beat.HasPosition, beat.Position = !p.Paused && !l.Finished(), uint16(position)
	}
	r.Flush(p.Now, beat)
}

// frameToCheck returns the frame whose check the next packet to a peer carries: the newest confirmed.
// But a peer that has missed many checks may not step that far before it has agreed on more. So while
// nothing moves, every other check is of the peer's own newest state.
func (e *engine) frameToCheck(r *peers.Remote) int64 {
	l, theirs := e.Ledger, r.Hashes.Heard()
	waiting := e.Pace.Stalled || l.Finished()
	if waiting && r.Packets()%4 >= 2 && theirs >= l.Oldest() {
		return min(theirs, l.Confirmed())
	}
	return l.Confirmed()
}

// sayGoodbye closes the replay and every link of a session that has ended.
func (e *engine) sayGoodbye(goodbye wire.Goodbye) {
	e.stalls.End()
	e.Recorder.End(false)
	e.Talk.LastWords()
	for _, r := range e.Peers.All() {
		if !r.Closed() {
			e.flush(r, 0)
			r.Close(goodbye)
		}
	}
}
