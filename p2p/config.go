package p2p

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"net/url"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/pion/stun/v4"

	"github.com/framelock-go/framelock/p2p/internal/address"
	"github.com/framelock-go/framelock/p2p/internal/protocol"
)

const defaultConnectTimeout = 15 * time.Second

// Config says which room to enter, and as what. It needs a URL, a Size, and exactly one of Room,
// NewCode, Code and Quick.
type Config struct {
	URL string // the signaling server: ws, wss, http or https

	Room    string // the room by its name; whoever comes first makes it
	NewCode bool   // a new one, with a short code to pass to a friend: see [Enter] and [Room.Code]
	Code    string // by its code, in either letter case; it must exist
	Quick   string // with whoever else waits with this key, Size and Capacity

	// Size is how many peers play from the start, from 1 to 256. With Code, or for a watcher of a
	// room that exists, 0 takes the room's.
	Size int

	// Capacity, if over Size, lets late players in, up to that many peers that play in all.
	// 0 takes the room's, which is Size unless a player states more before the start.
	Capacity int

	Role Role

	// Star makes the room wait for a hub. It is needed only where the players may all arrive
	// before the hub does, as they would then start as a mesh.
	Star bool

	// Standby, at a hub, readies the room for match.Config.Successors: each player keeps an idle link
	// to the next two successors, and may link to any other. So the players learn each other's
	// addresses. It does nothing at other peers.
	Standby bool

	// Token is a secret of this peer's choosing, the same as match.Config.Token. A process that
	// enters with it again gets this peer's number, at once and even in a full room. The server is
	// sent only a hash of it.
	Token string

	Ticket  string  // for a server that decides who may enter: see signaling.Config.Admit
	Profile Profile // what the lobby shows of this peer, until [Room.Share] changes it

	// Public, with Room or NewCode, shows the room to [List] for as long as this peer is in it.
	Public Listing

	// ICEServers, if not nil, take the place of the STUN and TURN servers that the signaling
	// server names.
	ICEServers []ICEServer

	// RelayOnly sends everything through a TURN relay, which hides this peer's address from the others.
	RelayOnly bool

	// ListenUDP, such as ":7351", has all this peer's links share that UDP port, so that a hub can
	// run behind a firewall or in a container. If empty, each link opens its own. It is not for a
	// browser, and each room needs a port of its own.
	ListenUDP string

	// PublicIP is an address from which the port of ListenUDP is forwarded to this machine. It is
	// needed only where STUN does not show it.
	PublicIP netip.Addr

	// ConnectTimeout is how long to try to reach the server, and then a peer that has arrived;
	// 0 means 15 s. Only the context limits the wait for peers to arrive.
	ConnectTimeout time.Duration

	Logger *slog.Logger // optional
}

// ICEServer is a STUN or TURN server, as a browser's RTCIceServer describes it.
type ICEServer struct {
	URLs       []string // such as "turn:example.com:3478?transport=udp"
	Username   string   // for TURN
	Credential string   // for TURN
}

// Role is what a peer does in a room.
type Role int

const (
	// Player counts towards Size, or comes late and takes a place up to Capacity.
	Player Role = iota
	// Watcher counts towards neither, and may come at any time. It is linked to a peer when one of
	// the two sends to the other.
	Watcher
	// Hub is a player that makes the room a star: the other players connect to it alone.
	Hub
	// HeadlessHub is a hub that does not play, and does not count towards Size.
	HeadlessHub
)

func (r Role) String() string {
	if r < Player || r > HeadlessHub {
		return fmt.Sprintf("Role(%d)", int(r))
	}
	return [...]string{"player", "watcher", "hub", "headless hub"}[r]
}

// prepare checks the config, fills in its defaults, and returns what to tell the server.
func (c *Config) prepare() (protocol.Hello, error) {
	server, err := parseServerURL(c.URL)
	if err != nil {
		return protocol.Hello{}, err
	}
	c.URL = server.String()
	if c.ConnectTimeout < 0 {
		return protocol.Hello{}, fmt.Errorf("the ConnectTimeout is %v; leave it 0 for the default", c.ConnectTimeout)
	}
	c.ConnectTimeout = cmp.Or(c.ConnectTimeout, defaultConnectTimeout)
	if c.Logger == nil {
		c.Logger = slog.New(slog.DiscardHandler)
	}
	if err := checkICEServers(c.ICEServers); err != nil {
		return protocol.Hello{}, err
	}
	if err := c.checkPort(); err != nil {
		return protocol.Hello{}, err
	}
	key := sha256.Sum256([]byte("framelock p2p room key\x00" + cmp.Or(c.Token, rand.Text())))
	hello := protocol.Hello{
		Room: c.Room, Code: protocol.TidyCode(c.Code), NewCode: c.NewCode, Quick: c.Quick,
		Size: c.Size, Capacity: c.Capacity, Star: c.Star, Standby: c.Standby,
		Role:     protocol.Role(c.Role),
		Key:      base64.RawURLEncoding.EncodeToString(key[:]),
		Session:  rand.Text(),
		Ticket:   c.Ticket,
		Profile:  protocol.Profile(c.Profile),
		Listing:  protocol.Listing(c.Public),
		Traits:   c.traits(server.Hostname()),
		Revision: protocol.Revision,
	}
	return hello, hello.Check()
}

func (c *Config) checkPort() error {
	switch {
	case c.ListenUDP != "" && c.RelayOnly:
		return errors.New("ListenUDP shows this peer's address, and RelayOnly hides it; set one of them")
	case c.ListenUDP == "" && c.PublicIP.IsValid():
		return errors.New("a PublicIP needs the port that is forwarded from it, in ListenUDP")
	}
	return nil
}

func (c *Config) traits(serverHost string) protocol.Traits {
	traits := protocol.Traits{Token: c.Token != "", Local: address.IsLoopbackHost(serverHost), Browser: runtime.GOOS == "js"}
	if traits.Local && !traits.Browser {
		traits.Machine = address.Machine()
		traits.OutsideICE = anyOutside(c.ICEServers)
	}
	return traits
}

var webSocketSchemes = map[string]string{"ws": "ws", "wss": "wss", "http": "ws", "https": "wss"}

// parseServerURL returns the URL of the server's WebSocket.
func parseServerURL(raw string) (*url.URL, error) {
	server, err := url.Parse(raw)
	if err != nil || server.Hostname() == "" || webSocketSchemes[server.Scheme] == "" {
		return nil, fmt.Errorf("the URL %q is not a ws, wss, http or https one, such as ws://localhost:7350", raw)
	}
	server.Scheme, server.Fragment = webSocketSchemes[server.Scheme], ""
	return server, nil
}

func checkICEServers(servers []ICEServer) error {
	for _, server := range servers {
		for _, raw := range server.URLs {
			if _, err := stun.ParseURI(raw); err != nil {
				return fmt.Errorf("the ICE server %q is not a URL such as stun:example.com:3478: %w", raw, err)
			}
			if isRelay(raw) && (server.Username == "" || server.Credential == "") {
				return fmt.Errorf("the TURN server %q needs a Username and a Credential", raw)
			}
		}
	}
	return nil
}

func isRelay(url string) bool { return strings.HasPrefix(url, "turn") }

func hasRelay(servers []ICEServer) bool {
	return slices.ContainsFunc(servers, func(s ICEServer) bool { return slices.ContainsFunc(s.URLs, isRelay) })
}
