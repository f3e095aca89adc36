package engine

import (
	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/internal/network/link"
	"github.com/framelock-go/framelock/internal/network/wire"
)

// The most messages that one Update takes from one link.
const (
	maxUrgentMessages = 1 << 16
	maxBulkMessages   = 2 * link.PiecesPerUpdate
	maxSideMessages   = 1024
)

// receive takes the waiting packets, and hands out their messages.
func (e *engine) receive() {
	e.Peers.Receive()
	for _, r := range e.Peers.All() {
		if e.Out.Err() != nil || r.Closed() {
			continue
		}
		if r.Bulk.Unread() {
			e.drain(r, &r.Bulk, maxBulkMessages, e.takeBulk)
		}
		more := e.drain(r, &r.Urgent, maxUrgentMessages, e.takeUrgent)
		if r.Side.Unread() {
			e.drain(r, &r.Side, maxSideMessages, e.Talk.Take)
		}
		if r.News.HasCheck && r.Hashes.Active {
			r.Hashes.HearPacket(r.News.Check)
		}
		r.News.HasCheck = false
		switch {
		case r.Goodbye != nil && more && r.State() == peers.Source:
			r.Heard = e.Pace.Now // closing the link would lose the rows that are still in it
		case r.Goodbye != nil:
			e.Peers.HeardGoodbye(r)
		case r.Fault() != "":
			e.Peers.Expel(r, r.Fault())
		case !r.Needed() && !r.Standby && e.silentTooLong(r):
			e.Peers.TimeOut(r, "it went silent")
		}
	}
}

// silentTooLong times the links that no role does. A peer that is not under way yet may be loading
// its level, and so may the source that this one is about to ask.
func (e *engine) silentTooLong(r *peers.Remote) bool {
	silence := e.Pace.Now - r.Heard
	if silence <= e.Config.Timeout || e.Pace.Now < e.Peers.ExtendedUntil(r.Peer) {
		return false
	}
	loading := !e.Feed.CaughtUp(r)
	if !r.Follows() {
		joins := len(e.Config.Successors) > 0 && !r.Watches() // and needs this link for as long as it plays
		loading = joins || !e.Ledger.Started() || r.Terms != nil && !r.Terms.Running
	}
	return !loading || silence > e.Config.StartTimeout
}

// drain takes a stream's messages until one has to wait. A finished session only acknowledges them,
// except for the game's own. It reports whether some are left that a later Update will take.
func (e *engine) drain(r *peers.Remote, stream *link.Stream, most int, take func(*peers.Remote, wire.Kind, []byte) link.Outcome) (more bool) {
	for ; most > 0 && e.Out.Err() == nil && !r.Closed(); most-- {
		kind, payload, ok := stream.Peek()
		if !ok {
			return false
		}
		outcome := link.Taken
		if !e.Out.Finished() || stream == &r.Side {
			outcome = take(r, kind, payload)
		}
		if outcome == link.Malformed {
			e.Peers.RejectMessage(r, kind)
		}
		if outcome != link.Taken || r.Closed() {
			return outcome == link.NoRoom
		}
		stream.Pop()
	}
	return most == 0
}

func (e *engine) takeUrgent(r *peers.Remote, kind wire.Kind, payload []byte) link.Outcome {
	message := e.decoder.Decode(kind, payload)
	outcome := e.dispatch(r, message)
	if e.trace != nil && outcome == link.Taken {
		e.trace(r.Peer, message)
	}
	return outcome
}

// dispatch gives a message to the part whose business it is.
func (e *engine) dispatch(r *peers.Remote, message wire.Message) link.Outcome {
	if terms, ok := message.(*wire.Terms); ok {
		e.Peers.TakeTerms(r, terms)
		return link.Taken
	}
	if message == nil || r.Terms == nil {
		return link.Malformed
	}
	switch m := message.(type) {
	case *wire.FeedRequest:
		return e.Feed.TakeRequest(r, m)
	case *wire.SaveRequest:
		e.Saves.Take(r, m)
		return link.Taken
	case *wire.Extend:
		e.Peers.TakeExtend(r, m)
		return link.Taken
	case *wire.Holdup:
		e.stalls.Take(r, m)
		return link.Taken
	case *wire.Loaded:
		e.Feed.TakeLoaded(r)
		return link.Taken
	case *wire.Marks, *wire.StateRequest, *wire.DiagnosisDone:
		if r.Hashes.Active {
			return e.Diagnoses.Receive(r, m)
		}
	}
	return e.role.Receive(r, message)
}

func (e *engine) takeBulk(r *peers.Remote, kind wire.Kind, payload []byte) link.Outcome {
	switch kind {
	case wire.KindBody:
		return r.Rows.TakeBody(payload)
	case wire.KindDiscard:
		return r.Rows.TakeDiscard(payload)
	case wire.KindOffer, wire.KindPiece:
		if r.Receiving == nil {
			return link.Later // the welcome that announces it is still on its way
		}
		if err := r.Receiving.Take(kind, payload); err != nil {
			e.Peers.Expel(r, err.Error())
		}
		return link.Taken
	}
	return link.Malformed
}
