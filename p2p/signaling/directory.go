package signaling

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/framelock-go/framelock/p2p/internal/protocol"
)

const (
	pageSize  = 25
	entryLife = 3 * sweepEvery // so the rooms of a dead instance leave the list
)

// directory keeps the lists of public rooms. A game's list is one value in the store, which holds
// only the rooms' keys. A page is read from the rooms themselves, so it is never out of date, and a
// player who comes or goes does not touch the list.
type directory struct {
	store  Store
	limits Limits
	mu     sync.Mutex // spares this instance's clients from racing each other for one value
}

// listEntry is one room in a game's list.
type listEntry struct {
	Serial int64  `json:"n"` // grows along the list
	Room   string `json:"room"`
	Owner  string `json:"owner"` // the address that it counts against
	Until  int64  `json:"until"` // in Unix seconds
}

type roomList []listEntry

func listKey(game string) string { return "list/" + game }

// decodeList leaves out the entries whose time is up.
func decodeList(data []byte, now time.Time) (list roomList, err error) {
	if data != nil {
		if err := json.Unmarshal(data, &list); err != nil {
			return nil, fmt.Errorf("reading a list of rooms from the store: %w", err)
		}
	}
	return slices.DeleteFunc(list, func(e listEntry) bool { return e.Until < now.Unix() }), nil
}

// put adds an entry, or renews the one for its room.
func (l *roomList) put(entry listEntry, limits Limits, now time.Time) error {
	entry.Serial, entry.Until = 1, now.Add(entryLife).Unix()
	owned := 0
	for i, e := range *l {
		if e.Room == entry.Room {
			(*l)[i].Until = entry.Until
			return nil
		}
		if e.Owner == entry.Owner {
			owned++
		}
		entry.Serial = e.Serial + 1
	}
	switch {
	case len(*l) >= limits.PublicRooms:
		return protocol.Refuse(protocol.OverLimit, "this game has %d public rooms, which is the server's limit; join one, or make a private one", len(*l))
	case owned >= limits.PublicRoomsPerAddress:
		return protocol.Refuse(protocol.OverLimit, "%s has %d public rooms, which is the server's limit for one address", entry.Owner, owned)
	}
	*l = append(*l, entry)
	return nil
}

func (d *directory) update(ctx context.Context, game string, change func(*roomList) error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	return swap(ctx, d.store, listKey(game), func(old []byte) ([]byte, error) {
		list, err := decodeList(old, time.Now())
		if err != nil {
			return nil, err
		}
		if err := change(&list); err != nil || len(list) == 0 {
			return nil, err
		}
		return json.Marshal(list)
	})
}

// add lists a room, or returns the limit that it is over.
func (d *directory) add(ctx context.Context, game string, entry listEntry) error {
	return d.update(ctx, game, func(list *roomList) error { return list.put(entry, d.limits, time.Now()) })
}

// renew keeps rooms listed. One that is missing is added if the limits allow, now or a later time.
func (d *directory) renew(ctx context.Context, game string, entries ...listEntry) error {
	return d.update(ctx, game, func(list *roomList) error {
		for _, entry := range entries {
			_ = list.put(entry, d.limits, time.Now())
		}
		return nil
	})
}

// withdraw takes a room off the list, unless some member still shows it there.
func (d *directory) withdraw(ctx context.Context, game, room string) error {
	rec, err := load(ctx, d.store, room)
	if _, shown := rec.public(game); shown || err != nil {
		return err
	}
	return d.update(ctx, game, func(list *roomList) error {
		*list = slices.DeleteFunc(*list, func(e listEntry) bool { return e.Room == room })
		return nil
	})
}

func (d *directory) page(ctx context.Context, request protocol.ListRequest) (page protocol.Page, err error) {
	data, err := d.store.Get(ctx, listKey(request.Game))
	if err != nil {
		return page, err
	}
	list, err := decodeList(data, time.Now())
	if err != nil {
		return page, err
	}
	list = slices.DeleteFunc(list, func(e listEntry) bool { return e.Serial <= request.After })
	if len(list) > pageSize {
		list = list[:pageSize]
		page.Next = list[pageSize-1].Serial
	}
	for _, entry := range list {
		rec, err := load(ctx, d.store, entry.Room)
		if err != nil {
			return page, err
		}
		if room, shown := rec.public(request.Game); shown {
			page.Rooms = append(page.Rooms, room)
		}
	}
	return page, nil
}
