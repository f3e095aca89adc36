package signaling

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/internal/protocol"
)

// room is one instance's view of a record, with the members who are connected here. Each of them
// has been told exactly what is in seen.
type room struct {
	instance *instance
	key      string
	users    int // guarded by instance.mu

	mu      sync.Mutex
	seen    record
	clients map[match.Peer]*client
}

// enter seats a client and welcomes it.
func (r *room) enter(ctx context.Context, c *client, e entry) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	var peer match.Peer
	err := r.update(ctx, func(rec *record) (err error) {
		peer, err = e.enter(rec, time.Now())
		return err
	})
	if err != nil {
		return err
	}
	c.peer, c.roomID = peer, r.seen.ID
	r.clients[peer] = c
	c.send(protocol.Message{Welcome: &protocol.Welcome{Self: peer, Room: r.seen.Room, ICEServers: c.iceServers(), Revision: protocol.Revision}})
	return nil
}

// leave takes a client out, unless a newer connection holds its number.
func (r *room) leave(ctx context.Context, c *client, goodbye bool) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.clients[c.peer] != c {
		return nil
	}
	delete(r.clients, c.peer)
	return r.updateAs(ctx, c, func(rec *record) { rec.disconnect(c.peer, goodbye, time.Now()) })
}

func (r *room) setState(ctx context.Context, c *client, state protocol.State) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.updateAs(ctx, c, func(rec *record) { rec.setState(c.peer, state) })
}

// sweep keeps the record alive, and lets it notice dead instances and long absences.
func (r *room) sweep(ctx context.Context) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.update(ctx, func(*record) error { return nil })
}

// addListed adds this room to the entries of each game for which a member here lists it.
func (r *room) addListed(byGame map[string][]listEntry) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, c := range r.clients {
		if game := c.request.Public; game != "" {
			byGame[game] = append(byGame[game], c.listEntry(r.key))
		}
	}
}

func (r *room) updateAs(ctx context.Context, c *client, change func(*record)) error {
	return r.update(ctx, func(rec *record) error {
		if rec.Places[c.peer] == c.place {
			change(rec)
		}
		return nil
	})
}

// update changes the record in the store, and tells everyone whom that concerns.
func (r *room) update(ctx context.Context, change func(*record) error) error {
	var before, after record
	err := swap(ctx, r.instance.store, r.key, func(old []byte) (next []byte, err error) {
		if before, err = decode(old); err != nil {
			return nil, err
		}
		after = before.clone()
		if err := r.dropDeadInstances(ctx, &after); err != nil {
			return nil, err
		}
		if err := change(&after); err != nil {
			return nil, err
		}
		after.settle(time.Now())
		if !after.exists() {
			return nil, nil
		}
		return json.Marshal(after)
	})
	if err != nil {
		return err
	}
	r.show(after)
	if !after.equal(&before) {
		for _, other := range before.instances() {
			r.instance.tell(ctx, other, envelope{Room: r.key})
		}
	}
	r.instance.tendQueue(ctx, &before, &after)
	return nil
}

func (r *room) dropDeadInstances(ctx context.Context, rec *record) error {
	for _, other := range rec.instances() {
		if other == r.instance.id {
			continue
		}
		alive, err := r.instance.store.Listening(ctx, other)
		if err != nil {
			return err
		}
		if !alive {
			rec.loseInstance(other, time.Now())
			rec.settle(time.Now())
		}
	}
	return nil
}

func load(ctx context.Context, store Store, key string) (record, error) {
	data, err := store.Get(ctx, key)
	if err != nil {
		return record{}, err
	}
	return decode(data)
}

func decode(data []byte) (rec record, err error) {
	if data != nil {
		if err := json.Unmarshal(data, &rec); err != nil {
			return rec, fmt.Errorf("reading a room from the store: %w", err)
		}
	}
	return rec, nil
}

// show tells the members here what has changed, and hangs up on those who have lost their place.
func (r *room) show(next record) {
	var change []byte
	if diff := r.seen.Diff(&next.Room); diff != nil {
		change = protocol.Encode(protocol.Message{Change: diff})
	}
	for peer, c := range r.clients {
		at, online := next.Places[peer]
		switch {
		case at == c.place:
			if change != nil {
				c.sendEncoded(change)
			}
			continue
		case online && next.ID == c.roomID && next.Member(peer).ID == r.seen.Member(peer).ID && next.Member(peer).Session != c.session:
			c.refuse(errReplaced)
		default:
			c.hangUp()
		}
		delete(r.clients, peer)
	}
	r.seen = next
}

// signal passes a signal on to another member, in the sender's name.
func (r *room) signal(ctx context.Context, from *client, signal protocol.Signal) {
	r.mu.Lock()
	defer r.mu.Unlock()
	to := signal.Peer
	at, online := r.seen.Places[to]
	if !online || r.clients[from.peer] != from || r.seen.Member(to).Session != signal.Session {
		return
	}
	signal.Peer, signal.Session = from.peer, from.session
	if c := r.clients[to]; c != nil {
		c.send(protocol.Message{Signal: &signal})
	} else {
		r.instance.tell(ctx, at.Instance, envelope{Room: r.key, To: at, Signal: &signal})
	}
}

// receive takes a message from another instance. A signal must not overtake the news of its
// sender, so for a sender that is not known yet the record is read first.
func (r *room) receive(ctx context.Context, e envelope) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if e.Signal == nil || !r.knows(e.Signal) {
		next, err := load(ctx, r.instance.store, r.key)
		if err != nil {
			return err
		}
		r.show(next)
	}
	if e.Signal != nil && r.knows(e.Signal) {
		for _, c := range r.clients {
			if c.place == e.To {
				c.send(protocol.Message{Signal: e.Signal})
			}
		}
	}
	return nil
}

func (r *room) knows(signal *protocol.Signal) bool {
	return slices.ContainsFunc(r.seen.Members, func(m protocol.Member) bool {
		return m.Peer == signal.Peer && m.Session == signal.Session
	})
}
