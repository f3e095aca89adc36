package p2p

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/internal/protocol"
)

// linkContext is what all the links of a room share.
type linkContext struct {
	config  Config
	traits  protocol.Traits // this peer's
	client  *client
	port    *udpPort // or nil
	inbox   *inbox
	ctx     context.Context
	running *sync.WaitGroup

	onOpen   func(*link)
	onChange func() // the lobby should show something new. It takes no lock
}

// link is the way to one process of one peer. It outlasts its connections: its goroutine makes the
// first, and mends or replaces one that fails.
type link struct {
	shared *linkContext
	member protocol.Member // as it was when the link began
	offers bool            // this end makes the offers
	log    *slog.Logger
	ctx    context.Context
	stop   context.CancelFunc
	pinger *pinger

	signals    chan protocol.Signal
	candidates chan localCandidate
	changed    chan struct{}
	serverBack chan struct{}

	connection   atomic.Pointer[connection] // nil unless it has opened
	relayed      atomic.Bool
	used         atomic.Int64           // when a packet last went either way, as time since the pinger's epoch
	why          atomic.Value           // string: what stands in the way
	relayFailure atomic.Pointer[string] // why this end got no relay, unless it has had one since

	handshake // the goroutine's own
}

type localCandidate struct {
	of   *connection
	text string
}

func newLink(shared *linkContext, self match.Peer, m protocol.Member) *link {
	l := &link{
		shared: shared, member: m, offers: self > m.Peer,
		log:        shared.config.Logger.With("peer", m.Peer),
		pinger:     newPinger(time.Now()),
		signals:    make(chan protocol.Signal, maxCandidates),
		candidates: make(chan localCandidate, maxCandidates),
		changed:    make(chan struct{}, 1),
		serverBack: make(chan struct{}, 1),
	}
	l.ctx, l.stop = context.WithCancel(shared.ctx)
	l.why.Store(noAnswer)
	return l
}

func (l *link) run() {
	defer l.retire()
	ticker := time.NewTicker(pingEvery)
	defer ticker.Stop()
	l.begin()
	for {
		select {
		case signal := <-l.signals:
			l.handle(signal)
		case candidate := <-l.candidates:
			l.trickle(candidate)
		case <-l.changed:
			l.noteChange()
		case <-l.serverBack:
			l.callIfBroken()
		case <-ticker.C:
			l.tick()
		case <-l.ctx.Done():
			return
		}
	}
}

// deliver hands the link a signal. A peer that sends them faster than they can be used loses some.
func (l *link) deliver(signal protocol.Signal) {
	select {
	case l.signals <- signal:
	default:
	}
}

// replace makes a new connection in place of the current one.
func (l *link) replace(thorough bool) (err error) {
	l.retire()
	servers, theirs := l.shared.client.iceServers(), l.member.Traits
	l.current, err = newConnection(connectionConfig{
		servers:        servers,
		relayOnly:      l.shared.config.RelayOnly,
		interfaces:     chooseInterfaces(l.shared.traits, theirs, servers, thorough),
		port:           l.shared.port,
		thorough:       thorough,
		browser:        theirs.Browser,
		offers:         l.offers,
		onChange:       func() { notify(l.changed) },
		onRelayFailure: func(cause string) { l.relayFailure.Store(&cause) },
		onPacket: func(packet []byte) {
			if l.ctx.Err() == nil {
				l.touch()
				l.shared.inbox.put(l.member.Peer, packet)
			}
		},
		onPing: func(c *connection, message []byte) {
			if reply := l.pinger.receive(message, time.Now()); reply != nil {
				c.sendPing(reply)
			}
		},
		onCandidate: func(c *connection, text string) {
			select {
			case l.candidates <- localCandidate{c, text}:
			default:
			}
		},
	})
	return err
}

// retire closes the current connection, in the background, since that can wait for a dead relay.
func (l *link) retire() {
	if l.current != nil {
		l.connection.Store(nil)
		l.shared.running.Go(l.current.close)
		l.current = nil
	}
}

func (l *link) noteChange() {
	switch c := l.current; {
	case c != nil && c.closed.Load():
		l.log.Debug("p2p: the connection closed")
		l.retire()
		l.shared.onChange()
	case c.open() && l.connection.Load() == nil:
		l.pinger.reset()
		l.succeeded()
		c.sendPing(l.pinger.ping(time.Now()))
		l.relayed.Store(c.relayed())
		l.connection.Store(c)
		l.shared.onChange()
		l.shared.onOpen(l)
		l.log.Info("p2p: connected", "relayed", l.relayed.Load())
	}
}

func (l *link) tick() {
	if c := l.connection.Load(); c != nil {
		c.sendPing(l.pinger.ping(time.Now()))
		defer l.shared.onChange()
	}
	if !l.working() {
		l.retry()
	} else if l.pinger.answeredSince(l.began) {
		l.succeeded()
		l.ticks++
		if l.ticks%4 == 1 { // a browser may move to a better path at any time
			l.relayed.Store(l.current.relayed())
		}
	}
}

func (l *link) working() bool {
	silent, _ := l.pinger.status()
	return l.connection.Load().open() && !silent
}

func (l *link) status() (connected, relayed bool, roundTrip time.Duration) {
	if !l.working() {
		return false, false, 0
	}
	_, roundTrip = l.pinger.status()
	return true, l.relayed.Load(), roundTrip
}

func (l *link) obstacle() string { return l.why.Load().(string) }

func (l *link) touch() { l.used.Store(int64(time.Since(l.pinger.epoch))) }

func (l *link) state(now time.Time) linkState {
	return linkState{
		peer:    l.member.Peer,
		session: l.member.Session,
		open:    l.connection.Load() != nil,
		unused:  now.Sub(l.pinger.epoch) - time.Duration(l.used.Load()),
	}
}

func (l *link) send(packet []byte) {
	l.touch()
	if c := l.connection.Load(); c != nil && c.packets.BufferedAmount() < maxBuffered {
		_ = c.packets.Send(packet) // a channel that has just closed is silence
	}
}

// flush returns when what was sent has arrived, as shown by the answer to a ping that follows it.
func (l *link) flush() {
	start := time.Now()
	deadline := time.After(closeTime)
	for l.working() && !l.pinger.answeredSince(start) {
		if c := l.connection.Load(); c != nil {
			c.sendPing(l.pinger.ping(time.Now()))
		}
		select {
		case <-l.pinger.answered:
		case <-time.After(closeTime / 4):
		case <-deadline:
			return
		}
	}
}
