package signaling

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/internal/protocol"
	"github.com/framelock-go/framelock/p2p/internal/wait"
)

const (
	storeTimeout = 5 * time.Second
	storeTurns   = 32 // clients that use the store at once
)

// instance is a server during one unbroken connection to its store. When that breaks, the instance
// ends with all its clients, which then reconnect to the next one and rebuild their rooms. To the
// other instances that is the same as a crash, so there is one way to recover and not two.
type instance struct {
	id        string
	store     Store
	directory *directory
	limits    Limits
	log       *slog.Logger
	ctx       context.Context
	end       context.CancelFunc
	messages  <-chan []byte
	turns     chan struct{}

	mu    sync.Mutex
	rooms map[string]*room
}

// envelope goes from one instance to another. With no signal, it says that the room has changed.
type envelope struct {
	Room   string           `json:"room"`
	To     place            `json:"to,omitzero"`
	Signal *protocol.Signal `json:"signal,omitempty"`
}

func newInstance(ctx context.Context, config Config) (*instance, error) {
	in := &instance{id: rand.Text(), limits: config.Limits, log: config.Logger, rooms: map[string]*room{}}
	in.turns = make(chan struct{}, storeTurns)
	in.ctx, in.end = context.WithCancel(ctx)
	in.store = retryingStore{config.Store, in.ctx}
	in.directory = &directory{store: in.store, limits: in.limits}
	var err error
	if in.messages, err = in.store.Listen(in.ctx, in.id); err != nil {
		in.end()
		return nil, err
	}
	return in, nil
}

// run returns when the instance has ended.
func (in *instance) run() {
	var sweeper sync.WaitGroup
	sweeper.Go(in.sweep)
	for message := range in.messages {
		var e envelope
		if json.Unmarshal(message, &e) == nil {
			in.inRoom(e.Room, func(ctx context.Context, r *room) error { return r.receive(ctx, e) })
		}
	}
	in.end()
	sweeper.Wait()
}

func (in *instance) sweep() {
	for wait.Sleep(in.ctx, sweepEvery) {
		in.mu.Lock()
		keys := slices.Collect(maps.Keys(in.rooms))
		in.mu.Unlock()
		listed := map[string][]listEntry{}
		for _, key := range keys {
			in.inRoom(key, func(ctx context.Context, r *room) error {
				r.addListed(listed)
				return r.sweep(ctx)
			})
		}
		for game, entries := range listed {
			in.check(in.inTurn(in.ctx, func(ctx context.Context) error { return in.directory.renew(ctx, game, entries...) }))
		}
	}
}

// inRoom does a chore for a room, if anyone here is in it.
func (in *instance) inRoom(key string, chore func(context.Context, *room) error) {
	in.mu.Lock()
	r := in.rooms[key]
	in.mu.Unlock()
	if r == nil || in.ctx.Err() != nil {
		return
	}
	ctx, cancel := context.WithTimeout(in.ctx, storeTimeout)
	defer cancel()
	in.check(chore(ctx, r))
}

// inTurn does a client's work on the store. Its time counts from its turn, so that a crowd that
// comes or goes at once is not taken for a store that has failed, which would bring a larger crowd.
func (in *instance) inTurn(ctx context.Context, work func(context.Context) error) error {
	select {
	case in.turns <- struct{}{}:
		defer func() { <-in.turns }()
	case <-ctx.Done():
		return ctx.Err()
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	return work(ctx)
}

// check ends the instance if the store failed however often it was tried, since its rooms may no
// longer be what it thinks.
func (in *instance) check(err error) {
	if err != nil && in.ctx.Err() == nil {
		in.log.Error("the store failed", "error", err)
		in.end()
	}
}

func (in *instance) tell(ctx context.Context, other string, e envelope) {
	if other != in.id {
		in.check(in.store.Send(ctx, other, protocol.Encode(e)))
	}
}

// enter seats a client in the room that e names. The caller must release the room.
func (in *instance) enter(ctx context.Context, c *client, e entry) (*room, error) {
	r, err := in.acquire(e.key())
	if err != nil {
		return nil, err
	}
	err = in.list(ctx, c, e)
	if err == nil {
		err = r.enter(ctx, c, e)
	}
	if err != nil {
		in.check(in.unlist(ctx, c, r))
		in.release(r)
		return nil, err
	}
	return r, nil
}

// list puts a client's room in its game's list, if it asks for that. A full list refuses a new
// client, but not one that is back: its match matters more than its listing.
func (in *instance) list(ctx context.Context, c *client, e entry) error {
	switch {
	case c.request.Public == "":
		return nil
	case e.resume != nil:
		return in.directory.renew(ctx, c.request.Public, c.listEntry(e.key()))
	}
	return in.directory.add(ctx, c.request.Public, c.listEntry(e.key()))
}

func (in *instance) unlist(ctx context.Context, c *client, r *room) error {
	if c.request.Public == "" {
		return nil
	}
	return in.directory.withdraw(ctx, c.request.Public, r.key)
}

func (in *instance) acquire(key string) (*room, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	r := in.rooms[key]
	if r == nil {
		if len(in.rooms) >= in.limits.Rooms {
			return nil, protocol.Refuse(protocol.OverLimit, "the server has %d rooms, which is its limit; try again later", len(in.rooms))
		}
		r = &room{instance: in, key: key, clients: map[match.Peer]*client{}}
		in.rooms[key] = r
	}
	r.users++
	return r, nil
}

func (in *instance) release(r *room) {
	in.mu.Lock()
	defer in.mu.Unlock()
	r.users--
	if r.users == 0 {
		delete(in.rooms, r.key)
	}
}

func (in *instance) roomCount() int {
	in.mu.Lock()
	defer in.mu.Unlock()
	return len(in.rooms)
}
