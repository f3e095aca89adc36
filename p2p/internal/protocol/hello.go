package protocol

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/framelock-go/framelock/match"
)

// Version is the WebSocket subprotocol of this version of the protocol.
const Version = versionPrefix + "1"

// Revision counts the additions to this Version, which older clients and servers pass over.
const Revision = 2

// ProbeQuery is in the query of a plain HTTP request that asks only whether the server is there.
const ProbeQuery = "probe"

const (
	versionPrefix = "framelock."
	helloPrefix   = "hello."
)

// The limits that are part of the protocol, in bytes.
const (
	MaxName    = 128
	MaxTicket  = 2 << 10
	MaxProfile = 1 << 10 // as JSON
	maxID      = 64
)

// Hello asks for a place in a room. It rides in the upgrade request, which saves a round trip, and
// as a subprotocol, since that is the one header that a browser lets a page set.
type Hello struct {
	// Exactly one of these five.
	Room    string       `json:"room,omitempty"`
	Code    string       `json:"code,omitempty"`
	NewCode bool         `json:"newCode,omitempty"`
	Quick   string       `json:"quick,omitempty"`
	List    *ListRequest `json:"list,omitempty"` // of the rest, only the Ticket counts

	Size     int  `json:"size,omitempty"`
	Capacity int  `json:"capacity,omitempty"`
	Star     bool `json:"star,omitempty"`
	Standby  bool `json:"standby,omitempty"` // only a hub's counts

	Role    Role    `json:"role,omitempty"`
	Key     string  `json:"key"`     // the secret that owns the member's number
	Session string  `json:"session"` // tells this process from an earlier one with the same key
	Ticket  string  `json:"ticket,omitempty"`
	Traits  Traits  `json:"traits,omitzero"`
	Profile Profile `json:"profile,omitzero"`
	Listing Listing `json:"listing,omitzero"`
	Resume  bool    `json:"resume,omitempty"`

	Revision int `json:"revision,omitempty"`
}

// Subprotocols returns what a client offers in its upgrade request.
func (h Hello) Subprotocols() []string {
	return []string{Version, helloPrefix + base64.RawURLEncoding.EncodeToString(Encode(h))}
}

// ParseHello reads the subprotocols of an upgrade request. It also returns the one to accept: a
// browser hears a refusal only if the server accepts one that it offered, even of another version.
func ParseHello(subprotocols []string) (hello Hello, accept string, err error) {
	var encoded string
	for _, offered := range subprotocols {
		if rest, ok := strings.CutPrefix(offered, helloPrefix); ok {
			encoded = rest
		} else if strings.HasPrefix(offered, versionPrefix) && accept != Version {
			accept = offered
		}
	}
	if accept != Version {
		return hello, accept, Refuse(BadVersion,
			"the server speaks the signaling protocol %q and the client %.32q; update the older of the two", Version, accept)
	}
	data, err := base64.RawURLEncoding.DecodeString(encoded)
	if err == nil {
		err = json.Unmarshal(data, &hello)
	}
	if err == nil {
		err = hello.Check()
	}
	if err != nil {
		return hello, accept, Refuse(BadRequest, "bad hello: %v", err)
	}
	return hello, accept, nil
}

// Check names the first thing that is wrong, in the words of p2p.Config.
func (h Hello) Check() error {
	if len(h.Ticket) > MaxTicket {
		return fmt.Errorf("the Ticket has %d bytes, and the limit is %d", len(h.Ticket), MaxTicket)
	}
	if h.List != nil {
		return checkGame(h.List.Game)
	}
	ways := 0
	for _, set := range []bool{h.Room != "", h.Code != "", h.NewCode, h.Quick != ""} {
		if set {
			ways++
		}
	}
	switch {
	case ways != 1:
		return errors.New("set exactly one of Room, Code, NewCode and Quick")
	case len(h.Room) > MaxName || len(h.Quick) > MaxName || !utf8.ValidString(h.Room+h.Quick):
		return fmt.Errorf("the name in Room or Quick must be UTF-8 of at most %d bytes", MaxName)
	case h.Code != "" && !validCode(h.Code):
		return Refuse(NoRoom, "%.32q is not a room's code, which is %d of the characters %s", h.Code, codeLength, codeAlphabet)
	case h.Role < Player || h.Role > HeadlessHub:
		return fmt.Errorf("there is no Role %d", h.Role)
	case h.Quick != "" && (h.Role != Player || h.Star):
		return errors.New("a Quick match is a mesh of players; give a watcher its Code, and a star a Room or a NewCode")
	case h.Listing.Game != "" && (h.Quick != "" || (h.Code != "" && !h.Resume) || h.Role == Watcher):
		return errors.New("only a player or a hub with a Room or a NewCode can make a room Public")
	case len(h.Traits.Machine) > maxID:
		return fmt.Errorf("a machine's hash has at most %d bytes", maxID)
	case !validID(h.Key) || !validID(h.Session):
		return fmt.Errorf("a key and a session have 16 to %d bytes", maxID)
	}
	if h.Size != 0 || h.Capacity != 0 || (h.Code == "" && h.Role != Watcher) {
		if err := checkSize(h.Size, h.Capacity); err != nil {
			return err
		}
	}
	return cmp.Or(h.Profile.Check(), h.Listing.Check())
}

func checkSize(size, capacity int) error {
	if size < 1 || size > match.MaxPlayers {
		return fmt.Errorf("a Size of %d is not from 1 to %d; it counts the peers that play, this one too", size, match.MaxPlayers)
	}
	if capacity != 0 && (capacity < size || capacity > match.MaxPlayers) {
		return fmt.Errorf("a Capacity of %d is not from the Size, %d, to %d", capacity, size, match.MaxPlayers)
	}
	return nil
}

func validID(id string) bool { return len(id) >= 16 && len(id) <= maxID }

// Encode returns the JSON of one of this package's values, none of which can fail to encode.
func Encode(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}
