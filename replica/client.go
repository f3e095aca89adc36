package replica

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/framelock-go/framelock/internal/engine/pace"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/internal/network/link"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/internal/state/plan"
	"github.com/framelock-go/framelock/match"
)

// steering is the share of its speed by which a client's clock bends at the host's word.
const steering = 0.03

// ClientConfig describes one thin client. Only Transport and Host are required.
type ClientConfig struct {
	Transport match.Transport // closing a client leaves it open
	Host      match.Peer
	Watch     bool // ask for a view and no seat

	Delay   time.Duration // how far behind the newest update the others are drawn: at most 1 s; 0 means 100 ms
	Timeout time.Duration // how long the host may be silent, and six times that before it first answers; 0 means 10 s
	Rand    io.Reader     // the source of a nonce; nil means crypto/rand
}

// Client is a thin client: it sends its inputs to a [Host], and holds what that lets it see. It is for
// one goroutine at a time. To come back after an error, make a new one at the same peer.
type Client[I, V any] struct {
	config   ClientConfig
	terms    terms
	input    *plan.Typed[I]
	effects  []*plan.Plan
	itemOf   func(match.Command) (ledger.Item, error)
	port     port
	table    *link.Table
	link     *link.Link // nil until the host answers
	nonce    uint64
	watch    stopwatch
	updating bool

	started, finished bool
	player            int
	clock             pace.Clock
	playhead          playhead

	scene     scene[V]
	own       *thing[V]
	predictor predictor[I, V]

	receipt      receipt
	receiptOwed  bool
	commandsSent int
	commandsDone int // modulo 2 × commandWindow

	events  []match.Event
	message []byte
	read    I // a field, so that it stays off the heap
	err     error
}

// NewClient checks the game and the set-up, and returns a client. Nothing is sent before its first Update.
func NewClient[S, I, V any](game Game[S, I, V], config ClientConfig) (*Client[I, V], error) {
	rules, err := compile(game)
	switch {
	case err != nil:
		return nil, err
	case config.Transport == nil:
		return nil, errors.New("replica: ClientConfig.Transport is nil; a client needs one to reach its host")
	case config.Host == config.Transport.Self() || config.Host == match.OpenSeat:
		return nil, fmt.Errorf("replica: ClientConfig.Host is %d, which is not another peer; name the host", config.Host)
	case config.Delay < 0 || config.Delay > time.Second:
		return nil, fmt.Errorf("replica: ClientConfig.Delay is %v; it must be 0 to 1s", config.Delay)
	case config.Timeout < 0:
		return nil, fmt.Errorf("replica: ClientConfig.Timeout is %v; it must not be negative", config.Timeout)
	}
	config.Timeout = min(cmp.Or(config.Timeout, 10*time.Second), 1000*time.Hour)
	c := &Client[I, V]{
		config: config, terms: rules.terms(), input: rules.base.Input, effects: rules.effects, itemOf: rules.base.Item,
		player: noPlayer, clock: pace.NewClock(60),
		playhead:  playhead{delay: cmp.Or(config.Delay, 100*time.Millisecond), newest: -1},
		scene:     scene[V]{codec: rules.value, size: rules.valueSize, byID: map[ID]*thing[V]{}},
		predictor: predictor[I, V]{move: game.Move, codec: rules.value},
	}
	if c.nonce, err = drawNonce(config.Rand); err != nil {
		return nil, err
	}
	c.port = port{Transport: config.Transport, take: c.takePart}
	c.table = link.NewTable(&c.port, c.nonce, true)
	c.table.MayOpen = func(ledger.Identity, bool, bool) bool { return c.link == nil }
	c.table.Opened = c.opened
	c.table.OtherVersion = func(_ match.Peer, version int) {
		c.fail(fmt.Errorf("%w: the host speaks version %d of the protocol, and this client %d", match.ErrMismatch, version, wire.Version))
	}
	return c, nil
}

// Update does the work that is due at now, at whatever rate it is called. It calls read once for each frame
// of the match, and moves the client's own thing by that input at once. read may be nil at a watcher, or if
// I is struct{}.
//
// The events are valid until the next call: match.Started, [Appeared], [Vanished], match.Effect,
// match.Overruled (of inputs, one a second at most), match.RateChanged and match.Finished. An error is final.
// It wraps match.ErrMismatch, ErrRefused, ErrTimeout, ErrDropped, ErrAuthorityLost or ErrClosed, or the transport's.
func (c *Client[I, V]) Update(now time.Time, read func() I) ([]match.Event, error) {
	if c.updating {
		return nil, errors.New("replica: Update was called from inside Update")
	}
	if c.err != nil {
		return nil, c.err
	}
	c.updating = true
	defer func() { c.updating = false }()
	c.events, c.predictor.corrected = c.events[:0], false
	gap, started := c.watch.tick(now), c.started

	c.port.receiveInto(c.table, c.watch.now)
	if c.link == nil {
		c.call()
	} else {
		c.hear()
	}
	if started && c.err == nil {
		c.clock.Called(gap)
		c.playhead.advance(c.watch.now, gap, &c.clock)
		c.readInputs(c.clock.Advance(gap), read)
	}
	if c.link != nil && !c.link.Closed() {
		c.send()
	}
	c.port.flush()
	if failed := cmp.Or(c.table.Err(), c.port.err); failed != nil && !c.finished {
		c.fail(fmt.Errorf("replica: the transport failed: %w", failed))
	}
	return c.events, c.err
}

func (c *Client[I, V]) call() {
	c.table.Call(c.watch.now, c.config.Host)
	if wait := 6 * c.config.Timeout; c.watch.now > wait {
		c.fail(fmt.Errorf("%w: peer %d did not answer in %v; is it a replica.Host?", match.ErrTimeout, c.config.Host, wait))
	}
}

func (c *Client[I, V]) opened(l *link.Link) {
	c.link = l
	l.Urgent.Write(kindTerms, c.terms.append(field.AppendBool(nil, c.config.Watch)))
}

// reading reports whether the client's inputs count now. It stops when the host has long taken none.
func (c *Client[I, V]) reading() bool {
	return c.player != noPlayer && !c.finished && c.err == nil && c.predictor.pending.Len() < maxPending(c.clock.Rate())
}

func (c *Client[I, V]) readInputs(frames int, read func() I) {
	for ; frames > 0 && c.reading(); frames-- {
		if size, _ := c.input.FixedSize(); read == nil && size > 0 {
			c.fail(fmt.Errorf("replica: Update was given no read function, but player %d plays here", c.player))
		} else if read != nil {
			c.read = read()
		}
		if c.err != nil {
			return
		}
		c.predictor.add(c.read)
		seen := max(0, int64(math.Round(c.playhead.at)))
		c.message = c.input.Append(field.AppendCount(c.message[:0], seen), &c.read)
		c.link.Urgent.Write(kindInput, c.message)
	}
}

func (c *Client[I, V]) send() {
	c.link.Flush(c.watch.now, &link.Heartbeat{Interval: heartbeat, LoopTime: c.clock.LoopTime()})
	if c.receiptOwed {
		c.message = wire.Seal(c.receipt.append(c.message[:0]), c.key())
		c.port.add(c.config.Host, c.message)
		c.receiptOwed = false
	}
}

func (c *Client[I, V]) key() uint32 { return wire.Key(c.link.Nonce, c.nonce) }

// Send queues a command, which enters the match exactly once and in order if the client stays. It may be
// 900 bytes long. On an error, such as match.ErrTooLarge or match.ErrQueueFull, it is not queued and the match goes on.
func (c *Client[I, V]) Send(command any) error {
	switch {
	case c.err != nil:
		return c.err
	case c.finished:
		return errors.New("replica: the match has finished")
	case c.config.Watch:
		return errors.New("replica: a watcher sends no commands")
	case !c.started:
		return errors.New("replica: Send comes after the Started event")
	}
	item, err := c.itemOf(match.Command{Value: command})
	switch {
	case err != nil:
		return err
	case len(item.Body) > maxBody:
		return fmt.Errorf("replica: %w: this %T is %d bytes, and a thin client's limit is %d", match.ErrTooLarge, command, len(item.Body), maxBody)
	case (c.commandsSent-c.commandsDone)%(2*commandWindow) >= commandWindow:
		return fmt.Errorf("replica: %w: it holds %d commands", match.ErrQueueFull, commandWindow)
	}
	c.commandsSent++
	c.message = field.AppendBytes(field.AppendCount(c.message[:0], item.Kind-ledger.Command), item.Body)
	c.link.Urgent.Write(kindCommand, c.message)
	return nil
}

// Player returns the client's seat, or -1 before Started and at a watcher.
func (c *Client[I, V]) Player() int { return c.player }

// Frame returns the number of the newest state that the host has told of, or -1 before Started.
func (c *Client[I, V]) Frame() int64 { return c.playhead.newest }

// Stats returns TickRate, the bytes, the host as the one of Peers, and as Rollbacks the corrections of the
// client's own thing. Agreed is -1, since a thin client compares no hash.
func (c *Client[I, V]) Stats() match.Stats {
	stats := match.Stats{Agreed: -1, Rollbacks: c.predictor.corrections, BytesSent: c.port.sent, BytesReceived: c.port.received}
	if c.started {
		stats.TickRate = c.clock.Rate()
	}
	if c.link != nil {
		host := statsOf(c.link, c.watch.now)
		host.BytesSent, host.BytesReceived = stats.BytesSent, stats.BytesReceived
		stats.Peers = []match.PeerStats{host}
	}
	return stats
}

// Close tells the host that this client has left. It does not block, may be called twice, and returns nil.
// The things stay as they are, for drawing.
func (c *Client[I, V]) Close() error {
	c.fail(match.ErrClosed)
	return nil
}

func (c *Client[I, V]) fail(err error) {
	c.err = cmp.Or(c.err, err)
	if c.link != nil {
		c.link.Close(wire.Goodbye{Reason: wire.Left})
		c.port.flush()
	}
}
