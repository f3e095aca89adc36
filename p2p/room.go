package p2p

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"sync"
	"time"

	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/internal/protocol"
)

// closeTime bounds each of the two waits of Close: for the peers, and then for the server.
const closeTime = 500 * time.Millisecond

// Room is this peer's place among the others, and a [match.Transport] to them.
type Room struct {
	config  Config
	client  *client
	port    *udpPort // or nil
	inbox   *inbox
	changed chan struct{}
	ctx     context.Context // ends when the goroutines should
	cancel  context.CancelFunc
	running sync.WaitGroup
	closing sync.Once

	mu         sync.Mutex    // taken before the client's, never after
	err        error         // why the room is over
	nextReview chan struct{} // closed and replaced by each review
	view       protocol.Room // as the server last told it
	self       match.Peer
	links      linkSet
	arrival    arrival
	round      int // of the last lineup that Ready returned
}

var _ match.Transport = (*Room)(nil)

func newRoom(config Config, hello protocol.Hello, port *udpPort) *Room {
	r := &Room{config: config, port: port, inbox: newInbox(), changed: make(chan struct{}, 1), nextReview: make(chan struct{})}
	r.ctx, r.cancel = context.WithCancel(context.Background())
	r.client = &client{
		config: config, hello: hello, listener: r, ctx: r.ctx, running: &r.running, missed: make(chan struct{}, 1),
		state: protocol.State{Profile: hello.Profile, Listing: hello.Listing},
	}
	r.links = newLinkSet(&linkContext{
		config: config, traits: hello.Traits, client: r.client, port: port, inbox: r.inbox, ctx: r.ctx, running: &r.running,
		onOpen:   r.onLinkOpen,
		onChange: func() { notify(r.changed) },
	})
	return r
}

// Self returns this peer's number. It is final once [Room.Wait] or [Join] has returned.
func (r *Room) Self() match.Peer {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.self
}

// Peers returns the first Size peers, in the same order everywhere and for the room's whole life.
// They are numbered from 0. Watchers, late players and a headless hub are in [Room.Members].
// One who has left stays here, so take a rematch's players from [Room.Ready].
func (r *Room) Peers() []match.Peer {
	r.mu.Lock()
	defer r.mu.Unlock()
	peers := make([]match.Peer, r.view.Size)
	for i := range peers {
		peers[i] = match.Peer(i)
	}
	return peers
}

// Late reports whether this peer came after the start: a late player or watcher, or one that is
// back with its token. Such a peer sets match.Config.Join.
func (r *Room) Late() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.arrival.late
}

// Send passes a packet to a peer, or drops it if there is no link or the link is far behind.
// A packet over [match.MaxPacket] is not sent, and is an error that leaves the room open.
func (r *Room) Send(to match.Peer, packet []byte) error {
	if len(packet) > match.MaxPacket {
		return fmt.Errorf("p2p: a packet of %d bytes is over the limit of %d", len(packet), match.MaxPacket)
	}
	r.mu.Lock()
	l, err := r.linkTo(to), r.err
	r.mu.Unlock()
	if err != nil {
		return fmt.Errorf("p2p: %w", err)
	}
	if l != nil && len(packet) > 0 {
		l.send(packet)
	}
	return nil
}

// Receive copies the next packet into buf, taking the senders in turn. It returns 0 if none waits.
// A buf of [match.MaxPacket] bytes holds any packet; one that is too short gives
// [io.ErrShortBuffer], and the packet stays.
func (r *Room) Receive(buf []byte) (n int, from match.Peer, err error) {
	r.mu.Lock()
	err = r.err
	r.mu.Unlock()
	if err != nil {
		return 0, 0, fmt.Errorf("p2p: %w", err)
	}
	n, from = r.inbox.take(buf)
	if n > len(buf) {
		return 0, 0, fmt.Errorf("p2p: a packet has %d bytes, and buf %d: %w", n, len(buf), io.ErrShortBuffer)
	}
	return n, from, nil
}

// Readable returns a channel that has a value after a packet has arrived, or the room has ended.
// A loop that selects on it beside its ticker keeps playing in a hidden tab, whose timers the
// browser slows to one a second. It is always the same channel, for one receiver.
func (r *Room) Readable() <-chan struct{} { return r.inbox.arrived }

// Close leaves the room. It first gives the packets already sent, such as a session's goodbye, up
// to half a second to arrive.
func (r *Room) Close() error {
	r.closing.Do(func() {
		r.mu.Lock()
		r.fail(ErrClosed)
		flushing := r.links.flush()
		r.mu.Unlock()
		// A peer that hears of the leaving first may drop a link that is just opening, with its last
		// packets. But a page that is closing never gets to the end of any wait.
		if runtime.GOOS != "js" {
			flushing.Wait()
		}
		r.client.leave()
		flushing.Wait()
		r.cancel()
		r.running.Wait()
		r.port.close()
	})
	return nil
}

// fail ends the room for its user.
func (r *Room) fail(err error) {
	if r.err == nil {
		r.err = err
	}
	notify(r.inbox.arrived)
	notify(r.changed)
	r.review()
}

// notify leaves a value in a channel of capacity 1, unless one is there.
func notify(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
