package signaling

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/netip"
	"path"
	"time"
)

// Config describes a [Server]. The zero value keeps rooms in memory, admits everyone and names no
// STUN or TURN server, which is enough for one machine or one LAN.
type Config struct {
	// Admit, if set, decides who may enter; see [Tickets]. The client is told the error's text.
	// It is asked again each time a client reconnects.
	Admit func(ctx context.Context, request Request) error

	// ICEServers, if set, names the STUN and TURN servers for an admitted client; see package
	// relay. It is called every few seconds for each client, to renew credentials.
	ICEServers func(request Request) []ICEServer

	// Origins are the hosts of the pages that may connect, as patterns of package path, such as
	// "*.example.com" or "localhost:*". A page from the server's own host and port always may,
	// and so may a page on loopback when the server is reached on loopback.
	Origins []string

	// Proxies are the addresses whose X-Forwarded-For header is believed.
	Proxies []netip.Prefix

	Store  Store // nil: rooms are in this server's memory
	Limits Limits
	Logger *slog.Logger // optional
}

// ICEServer is a STUN or TURN server, as a browser's RTCIceServer describes it.
type ICEServer struct {
	URLs       []string // such as "turn:example.com:3478?transport=udp"
	Username   string   // for TURN
	Credential string   // for TURN
}

// Request describes a client that asks to enter.
type Request struct {
	// The room, as in p2p.Config. All three are empty for a client that asks for a new code, and
	// one that reconnects to that room names its Code.
	Room, Code, Quick string

	Public string // the game in whose list the client shows its room, if any
	List   string // if set, the client enters no room, and asks for this game's public ones

	Watcher, Hub bool
	Ticket       string     // p2p.Config.Ticket
	Addr         netip.Addr // the client's, behind any trusted proxy

	// Host is the host that the client dialled, with its port if it named one, for use in a turns:
	// URL. It is empty for a native client of the first release, which is slow through such a relay.
	Host string
}

// Limits bound what clients can ask of one instance. A zero field takes its value from
// [DefaultLimits]. A client that goes past one is told which, and disconnected.
type Limits struct {
	Connections           int
	ConnectionsPerAddress int // an IPv6 /64 counts as one address
	ConnectRate           int // new connections a second from one address, after a burst of ConnectionsPerAddress
	Rooms                 int
	Watchers              int           // in one room
	MessageBytes          int           // of one message from a client
	MessageRate           int           // messages a second from one client, after a burst of ten times as many
	Idle                  time.Duration // how long a client may say nothing; it pings every 15 s

	// These hold for one game, over all the instances.
	PublicRooms           int
	PublicRoomsPerAddress int
}

// DefaultLimits returns limits that a hub of 256 peers, or a LAN party behind one address, stays under.
func DefaultLimits() Limits {
	return Limits{
		Connections:           20_000,
		ConnectionsPerAddress: 512,
		ConnectRate:           50,
		Rooms:                 10_000,
		Watchers:              128,
		MessageBytes:          96 << 10,
		MessageRate:           200,
		Idle:                  90 * time.Second, // a hidden tab's timers may fire only once a minute
		PublicRooms:           1000,
		PublicRoomsPerAddress: 32,
	}
}

func (c Config) withDefaults() (Config, error) {
	l, d := c.Limits, DefaultLimits()
	if min(l.Connections, l.ConnectionsPerAddress, l.ConnectRate, l.Rooms, l.Watchers, l.MessageBytes, l.MessageRate, l.PublicRooms, l.PublicRoomsPerAddress) < 0 || l.Idle < 0 {
		return c, fmt.Errorf("signaling: a limit is negative in %+v; leave it 0 for the default", l)
	}
	for _, pattern := range c.Origins {
		if _, err := path.Match(pattern, ""); err != nil {
			return c, fmt.Errorf("signaling: the origin %q is not a pattern such as *.example.com: %w", pattern, err)
		}
	}
	c.Limits = Limits{
		Connections:           cmp.Or(l.Connections, d.Connections),
		ConnectionsPerAddress: cmp.Or(l.ConnectionsPerAddress, d.ConnectionsPerAddress),
		ConnectRate:           cmp.Or(l.ConnectRate, d.ConnectRate),
		Rooms:                 cmp.Or(l.Rooms, d.Rooms),
		Watchers:              cmp.Or(l.Watchers, d.Watchers),
		MessageBytes:          cmp.Or(l.MessageBytes, d.MessageBytes),
		MessageRate:           cmp.Or(l.MessageRate, d.MessageRate),
		Idle:                  cmp.Or(l.Idle, d.Idle),
		PublicRooms:           cmp.Or(l.PublicRooms, d.PublicRooms),
		PublicRoomsPerAddress: cmp.Or(l.PublicRoomsPerAddress, d.PublicRoomsPerAddress),
	}
	if c.Store == nil {
		c.Store = newMemoryStore()
	}
	if c.Logger == nil {
		c.Logger = slog.New(slog.DiscardHandler)
	}
	return c, nil
}
