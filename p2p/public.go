package p2p

import (
	"context"
	"errors"
	"fmt"

	"github.com/framelock-go/framelock/p2p/internal/protocol"
)

// Listing shows a room in its game's list of public rooms: at most 1 KiB as JSON. Anyone who can
// reach the server may read it, and may write one, so draw its strings as plain text.
type Listing struct {
	Game string // which list, such as "duel/1"; put a version in it if versions cannot play each other
	Name string // for players to read
	Text string // the game's own: the map, the rules, a region
}

// PublicRoom is a room that [List] found, as it was at that moment.
type PublicRoom struct {
	Listing
	URL        string // of its server
	Room, Code string // one of them, as in [Config]

	Size, Capacity    int
	Players, Watchers int // the peers that are there
	Started           bool
	Full              bool // it takes no more players; it may still take watchers
}

// Config returns what enters the room. Add a Profile, a Role or a Ticket to it.
func (r PublicRoom) Config() Config {
	return Config{URL: r.URL, Room: r.Room, Code: r.Code, Size: r.Size}
}

// Query asks for one page of a game's public rooms.
type Query struct {
	URL    string // the signaling server
	Game   string // as in [Listing]
	Ticket string // as in [Config]
	After  int64  // the Next of the page before; 0 for the first
}

// Page is up to 25 public rooms, oldest first. A room that stays listed is on exactly one page,
// however the others come and go.
type Page struct {
	Rooms []PublicRoom
	Next  int64 // for Query.After; 0 on the last page
}

var errNoLists = fmt.Errorf("%w: it keeps no list of rooms; update it", ErrVersion)

// List returns one page of the rooms whose makers set Config.Public. It gives up after 15 s.
func List(ctx context.Context, query Query) (Page, error) {
	page, err := list(ctx, query)
	if err != nil {
		return Page{}, fmt.Errorf("p2p: %w", err)
	}
	result := Page{Next: page.Next}
	for _, r := range page.Rooms {
		result.Rooms = append(result.Rooms, PublicRoom{
			Listing: Listing(r.Listing), URL: query.URL, Room: r.Room, Code: r.Code, Size: r.Size, Capacity: r.Capacity,
			Players: r.Players, Watchers: r.Watchers, Started: r.Started, Full: r.Full,
		})
	}
	return result, nil
}

func list(caller context.Context, query Query) (*protocol.Page, error) {
	server, err := parseServerURL(query.URL)
	if err != nil {
		return nil, err
	}
	hello := protocol.Hello{List: &protocol.ListRequest{Game: query.Game, After: query.After}, Ticket: query.Ticket, Revision: protocol.Revision}
	if err := hello.Check(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(caller, defaultConnectTimeout)
	defer cancel()
	page, err := fetchPage(ctx, server.String(), hello)
	switch {
	case errors.Is(err, &protocol.Refusal{Reason: protocol.BadRequest}):
		return nil, errNoLists // the hello has passed the same check here
	case err != nil:
		return nil, explainDial(caller, ctx, server.String(), defaultConnectTimeout, err)
	}
	return page, nil
}

func fetchPage(ctx context.Context, url string, hello protocol.Hello) (*protocol.Page, error) {
	s, err := dialSocket(ctx, url, hello.Subprotocols())
	if err != nil {
		return nil, err
	}
	conn := newServerConn(ctx, s)
	defer conn.close()
	message, err := conn.read(ctx)
	if err == nil && message.Page == nil {
		err = fmt.Errorf("it does not speak %s", protocol.Version)
	}
	return message.Page, err
}

// Describe replaces the Name and the Text of this peer's Config.Public.
func (r *Room) Describe(name, text string) error {
	if r.config.Public.Game == "" {
		return errors.New("p2p: this peer does not list the room; set Config.Public when making it")
	}
	listing := protocol.Listing{Game: r.config.Public.Game, Name: name, Text: text}
	if err := listing.Check(); err != nil {
		return fmt.Errorf("p2p: %w", err)
	}
	return r.share(func(s *protocol.State) { s.Listing = listing })
}
