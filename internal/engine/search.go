package engine

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/check"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

// moveOnAfter is how long a follower stays with a silent source when there is another to ask.
const moveOnAfter = 1500 * time.Millisecond

// search is a follower's hold on its source.
type search struct {
	candidates []match.Peer // the first is the one to ask; those that said goodbye are out
	source     *remote
	welcomed   bool
	patience

	turnAt time.Duration // when it began to ask
	lostAt time.Duration // when it last heard a source that had welcomed it
	cause  error         // why the last source was lost

	entry    check.Entry // of the first state
	received int         // bytes of it, as last told
}

// keepSource finds a source, gets the first state from it, and moves on when it fails.
func (f *follower) keepSource() {
	if f.source == nil {
		f.ask()
	} else {
		f.attend()
	}
	if f.cfg.watcher && f.source != nil {
		f.dismissSpares()
	}
	if f.err != nil || f.cfg.watcher || f.cfg.star {
		return
	}
	// A player on its way in needs a link to every member by the time that it is admitted.
	f.table.Call(f.now, f.candidates...)
	if f.play != nil {
		for _, m := range f.play.roster.Members() {
			if m.Cut == ledger.Never && m.Peer != f.cfg.self {
				f.table.Call(f.now, m.Peer)
			}
		}
	}
	if f.now > f.cfg.StartTimeout && f.self == nil && f.started && !f.play.finished() && !f.over {
		f.fail(fmt.Errorf("%w: this peer got no seat within %v", match.ErrTimeout, f.cfg.StartTimeout), wire.Left)
	}
}

func (f *follower) ask() {
	// The first candidate has a head start, so that a watcher does not burden a player for nothing.
	asked, joins := f.candidates, !f.cfg.watcher && !f.cfg.star
	if waited := f.now - f.turnAt; !joins && (waited < quietAfter || waited < moveOnAfter && !f.started) {
		asked = asked[:min(1, len(asked))]
	}
	i := slices.IndexFunc(f.remotes, func(r *remote) bool {
		answers := !r.Closed() && r.guest == nil && r.terms != nil && f.now-r.Heard <= quietAfter
		return answers && (r.terms.running || !joins) && slices.Contains(asked, r.Peer)
	})
	timeout := f.cfg.StartTimeout
	if f.started {
		timeout = f.cfg.Timeout + time.Duration(min(len(f.candidates), 4))*moveOnAfter // some may prove dead too
	}
	switch {
	case i >= 0:
		f.follow(f.remotes[i])
	case len(f.candidates) == 0 || f.now-f.lostAt > timeout:
		f.despair(timeout)
	default:
		f.table.Call(f.now, asked...)
	}
}

// dismissSpares closes a watcher's links to the candidates that answered second.
func (f *follower) dismissSpares() {
	for _, r := range f.remotes {
		if !r.held && r.guest == nil && f.now-r.since > 2*moveOnAfter && slices.Contains(f.candidates, r.Peer) {
			r.Close(wire.Goodbye{Reason: wire.Left})
		}
	}
}

func (f *follower) follow(r *remote) {
	founder := !r.terms.running && !f.cfg.watcher && !f.cfg.Join
	if why := f.mismatch(r, founder); why != "" {
		// The source sees it too once this peer's terms are there.
		if r.Urgent.Backlog() == 0 || f.now-r.since > linger {
			f.end(fmt.Errorf("match: %w: %s", match.ErrMismatch, why), wire.Goodbye{Reason: wire.Mismatch, Text: why})
		}
		return
	}
	f.source, f.welcomed, f.loaded, r.held = r, false, false, true
	f.patience = patience{owedSince: f.now}
	var next int64
	var inputs uint64
	if p := f.play; f.started {
		for next, inputs = p.confirmed(), p.ledger.At(p.confirmed()).Inputs; next < p.log.End(); next++ {
			inputs = check.FoldRow(inputs, p.log.At(next))
		}
	}
	message := binary.LittleEndian.AppendUint64(field.AppendCount(field.AppendBool(nil, f.started), next), inputs)
	r.Urgent.Write(msgAsk, field.AppendBytes(message, f.cfg.token.Prove(f.table.Nonce(), r.Nonce)))
}

// despair ends a follower that has no source left, once it has stepped what it holds.
func (f *follower) despair(waited time.Duration) {
	if p := f.play; f.started && f.cfg.watcher && p.confirmed() < p.Final() && !p.finished() {
		p.held = false
		return
	}
	switch {
	case f.cause != nil:
		f.fail(f.cause, wire.Left)
	case f.started:
		f.fail(fmt.Errorf("%w: no source answered for %v", match.ErrDropped, waited), wire.Left)
	default:
		f.fail(fmt.Errorf("%w: peers %v did not answer within %v", match.ErrTimeout, f.candidates, waited), wire.Left)
	}
}

// attend watches the source for silence, and takes the first state once it is whole.
func (f *follower) attend() {
	r, timeout := f.source, f.cfg.Timeout
	if r.Closed() {
		f.outlast()
		return
	}
	if f.owedSince = f.now; !f.started || f.play.held {
		timeout = max(timeout, f.cfg.StartTimeout)
	}
	if f.welcomed && (f.started || r.getting == nil || len(r.getting.Bytes) != f.received) {
		f.lostAt = r.Heard
	}
	deadline := f.wait(&f.patience, r.Peer, r, timeout)
	if len(f.candidates) > 1 {
		deadline = min(deadline, max(r.Heard+moveOnAfter+r.RoundTrip, f.extended))
	}
	switch {
	case f.now >= deadline:
		f.cause = f.sourceError(r.Peer, fmt.Sprintf("it was silent for %v", (f.now-r.Heard).Round(100*time.Millisecond)))
		if r.Close(wire.Goodbye{Reason: wire.Left}); len(f.candidates) <= 1 {
			f.candidates = nil
		}
	case f.now-f.lostAt > max(timeout, f.cfg.StartTimeout) && f.now > f.extended:
		f.fail(fmt.Errorf("%w: peer %d did not bring this peer into the match within %v", match.ErrTimeout, r.Peer, f.cfg.StartTimeout), wire.Left)
	case f.welcomed && !f.started:
		f.load()
	}
}

// outlast goes on after the source's link has closed: to the finish if that is among the rows held,
// and otherwise to another source.
func (f *follower) outlast() {
	r, p := f.source, f.play
	if f.started && (r.party.inquiry != nil || p.finished() && p.agreed == p.confirmed()) {
		return
	}
	if f.started && f.welcomed && (f.over || len(f.candidates) == 0) && p.agreed < r.hashes.Heard() && !p.finished() {
		p.held, f.clock.Slow = false, 0
		if !f.cfg.watcher {
			f.clock.Shift(max(0, float64(p.log.End()-p.due)-f.clock.Owed()))
		}
		return
	}
	f.startOver()
}

func (f *follower) sourceError(peer match.Peer, why string) error {
	switch {
	case f.cfg.star && peer == f.cfg.authority:
		return fmt.Errorf("%w: peer %d: %s", match.ErrAuthorityLost, peer, why)
	case f.started:
		return fmt.Errorf("%w: no source is left; the last was peer %d, and %s", match.ErrDropped, peer, why)
	}
	return fmt.Errorf("%w: no source is left; the last was peer %d, and %s", match.ErrTimeout, peer, why)
}

// startOver forgets every link and asks anew, under a new nonce. What is confirmed stays.
func (f *follower) startOver() {
	if len(f.candidates) == 0 {
		f.source = nil
		f.despair(0)
		return
	}
	nonce, err := f.drawNonce()
	if err != nil {
		f.end(err, wire.Goodbye{Reason: wire.Failed})
		return
	}
	for _, r := range f.remotes {
		if r.guest == nil || !r.terms.watcher { // a player on its way in knows this peer by its nonce
			r.Close(wire.Goodbye{Reason: wire.Left})
			r.held, r.comparing = false, false
		}
	}
	f.table.Renew(nonce)
	if f.turnAt = f.now; f.source != nil && slices.Contains(f.candidates, f.source.Peer) {
		last := f.source.Peer
		f.candidates = append(slices.DeleteFunc(f.candidates, func(peer match.Peer) bool { return peer == last }), last)
	}
	if f.source, f.self, f.welcomed, f.over = nil, nil, false, false; !f.started {
		f.play = nil
	}
	f.replan(false)
}

func (f *follower) lost(r *remote, goodbye wire.Goodbye, theirs bool) {
	if r != f.source {
		if theirs && goodbye.Reason == wire.Mismatch && !f.started && slices.Contains(f.candidates, r.Peer) {
			f.fail(fmt.Errorf("%w: %s", match.ErrMismatch, goodbye.Text), wire.Left)
		}
		return
	}
	why := goodbye.Text
	switch {
	case !theirs:
		f.cause = fmt.Errorf("%w: peer %d's match was not taken: %s", match.ErrRefused, r.Peer, why)
		if f.started {
			f.cause = f.sourceError(r.Peer, why)
		}
	case r.party.inquiry != nil && goodbye.Reason != wire.Left:
		r.party.inquiry.fatal = true
	case goodbye.Reason == wire.Mismatch:
		f.fail(fmt.Errorf("%w: %s", match.ErrMismatch, why), wire.Left)
	case goodbye.Reason == wire.Desync:
		f.emit(match.Desync{Frame: goodbye.Frame, LastAgreed: goodbye.Frame - 1, Peer: r.Peer})
		f.end(fmt.Errorf("match: %w: peer %d's match ended on one at frame %d", match.ErrDesync, r.Peer, goodbye.Frame), goodbye)
	case goodbye.Reason == wire.Dropped && !f.cfg.watcher && !f.cfg.star:
		return // a join that met a departure is undone, and tried again
	case goodbye.Reason == wire.Dropped:
		f.fail(fmt.Errorf("%w by peer %d: %s", match.ErrDropped, r.Peer, why), wire.Left)
	case goodbye.Reason == wire.Refused:
		if f.cause = fmt.Errorf("%w: peer %d says: %s", match.ErrRefused, r.Peer, why); !f.cfg.watcher {
			f.fail(f.cause, wire.Left)
		}
	default:
		f.cause = f.sourceError(r.Peer, cmp.Or(why, "it left"))
	}
	f.candidates = slices.DeleteFunc(f.candidates, func(peer match.Peer) bool { return peer == r.Peer })
	if f.started {
		f.lostAt = f.now // the next candidate gets a whole timeout
	}
}
