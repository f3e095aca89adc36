package replica

import (
	"fmt"

	"github.com/framelock-go/framelock/internal/engine/pace"
	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

// takePart is the port's take. It applies an update, unless a later one has overtaken it.
func (c *Client[I, V]) takePart(from match.Peer, part []byte) bool {
	if from != c.config.Host {
		return true
	}
	if len(part) == 0 || part[0] != partUpdate {
		return false
	}
	if !c.started || c.finished || c.err != nil {
		return true
	}
	body, sealed := wire.Unseal(part, c.key())
	r := field.NewReader(body)
	h := readHeader(&r)
	if !sealed || h.seq <= c.receipt.newest {
		return true
	}
	own := c.scene.change(&r, &h, c.playhead.shown())
	if !r.OK() {
		c.rejectHost()
		return true
	}
	c.link.Heard = c.watch.now
	c.receipt.add(h.seq)
	c.receiptOwed, c.commandsDone = true, h.commands
	c.playhead.hear(h.frame, c.watch.now)
	c.clock.Slow = [4]float64{faster: -steering, slower: steering}[h.steer]
	c.predictor.settle(h.stepped)
	switch {
	case own != nil:
		c.own = own
		if c.player != noPlayer {
			c.predictor.reconcile(own)
		}
	case c.scene.at(h.own) != c.own:
		c.own, c.predictor.own = nil, nil
	}
	return true
}

// hear takes the host's messages, and ends the client if the host has gone.
func (c *Client[I, V]) hear() {
	l := c.link
	for !l.Closed() && !c.finished {
		kind, payload, ok := l.Bulk.Peek()
		if !ok {
			break
		}
		r := field.NewReader(payload)
		c.takeMessage(kind, &r)
		l.Bulk.Pop()
		if !r.Done() {
			c.rejectHost()
		}
	}
	switch {
	case c.finished || l.Closed():
	case l.Goodbye != nil:
		c.fail(fmt.Errorf("%w: peer %d says: %s", errorOf(l.Goodbye.Reason), l.Peer, l.Goodbye.Text))
	case l.Fault() != "":
		c.rejectHost()
	case c.watch.now-l.Heard > c.config.Timeout:
		c.fail(fmt.Errorf("%w: peer %d has been silent for %v", match.ErrAuthorityLost, l.Peer, c.config.Timeout))
	}
}

func errorOf(reason wire.Reason) error {
	switch reason {
	case wire.Mismatch:
		return match.ErrMismatch
	case wire.Refused:
		return match.ErrRefused
	case wire.Dropped, wire.Kicked:
		return match.ErrDropped
	}
	return match.ErrAuthorityLost
}

func (c *Client[I, V]) rejectHost() {
	c.fail(fmt.Errorf("%w: peer %d sent a malformed message", match.ErrAuthorityLost, c.config.Host))
}

// takeMessage fails the reader if the message is malformed or out of turn.
func (c *Client[I, V]) takeMessage(kind wire.Kind, r *field.Reader) {
	if c.started == (kind == kindWelcome) {
		r.Fail()
		return
	}
	var event match.Event
	switch kind {
	case kindWelcome:
		event = c.takeWelcome(r)
	case kindAppear:
		c.events = c.scene.appear(r, c.events)
	case kindVanish:
		c.events = c.scene.vanish(r, c.events)
		if c.own != nil && c.scene.byID[c.own.id] != c.own {
			c.own, c.predictor.own = nil, nil
		}
	case kindEffect:
		event = c.takeEffect(r)
	case kindOverruled:
		event = match.Overruled{Player: r.Int(match.MaxPlayers - 1), Frame: r.Frame(), Command: r.Bool(), Amended: r.Bool(), Reason: r.Line()}
	case kindRate:
		changed := match.RateChanged{Frame: r.Frame(), TickRate: max(1, r.Int(match.MaxTickRate))}
		c.clock.SetRate(changed.TickRate)
		event = changed
	case kindFinished:
		event = c.takeFinish(r)
	default:
		r.Fail()
	}
	if event != nil && r.Done() {
		c.events = append(c.events, event)
	}
}

func (c *Client[I, V]) takeWelcome(r *field.Reader) match.Event {
	c.player = r.Int(match.MaxPlayers) - 1
	c.playhead.hear(r.Frame(), c.watch.now)
	c.clock = pace.NewClock(max(1, r.Int(match.MaxTickRate)))
	c.playhead.at = float64(c.playhead.newest) - c.clock.Frames(c.playhead.delay)
	c.started = true
	return match.Started{}
}

func (c *Client[I, V]) takeEffect(r *field.Reader) match.Event {
	frame, i := r.Frame(), r.Int(len(c.effects)-1)
	if !r.OK() {
		return nil
	}
	value, err := c.effects[i].DecodeAny(r.Rest())
	if err != nil {
		r.Fail()
	}
	return match.Effect{Frame: frame, Value: value}
}

func (c *Client[I, V]) takeFinish(r *field.Reader) match.Event {
	end := match.Finished{Frame: r.Frame()}
	copy(end.Hash[:], r.Take(len(end.Hash)))
	c.finished = true
	c.playhead.hear(end.Frame, c.watch.now)
	c.predictor.finish()
	return end
}
