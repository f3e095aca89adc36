package protocol

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/framelock-go/framelock/match"
)

// Role is what a member does in a room.
type Role int

// The roles, in the order of p2p.Role.
const (
	Player Role = iota
	Watcher
	Hub
	HeadlessHub
)

// Plays reports whether the role takes a seat.
func (r Role) Plays() bool { return r == Player || r == Hub }

// IsHub reports whether the role is the centre of a star.
func (r Role) IsHub() bool { return r == Hub || r == HeadlessHub }

// Presence says whether the server can reach a member. Its links may work whatever this says.
type Presence int

// The presences.
const (
	Online Presence = iota
	Away            // its connection broke a moment ago
	Left            // it said so, or has been away for long; its number is held
)

// Traits are what a member says once about itself.
type Traits struct {
	Token   bool `json:"token,omitempty"`   // its key outlives its process, so it may come back
	Local   bool `json:"local,omitempty"`   // it reached the server on loopback
	Browser bool `json:"browser,omitempty"` // it cannot choose its network interfaces

	// Only from a native member that is Local.
	Machine    string `json:"machine,omitempty"`    // equal for members that share a loopback interface
	OutsideICE bool   `json:"outsideICE,omitempty"` // it has its own STUN or TURN server, beyond loopback
}

// Profile is the value that a member shares in the lobby.
type Profile struct {
	Name     string `json:"name,omitempty"`
	Seats    int    `json:"seats,omitempty"`
	Settings string `json:"settings,omitempty"`
	Data     string `json:"data,omitempty"`
}

// Check refuses a profile that is too large, or that JSON would change.
func (p Profile) Check() error {
	if p.Seats < 0 || p.Seats > match.MaxPlayers {
		return fmt.Errorf("the Profile has %d Seats, which is not from 0 to %d", p.Seats, match.MaxPlayers)
	}
	if !utf8.ValidString(p.Name) || !utf8.ValidString(p.Settings) || !utf8.ValidString(p.Data) {
		return errors.New("the Profile holds a string that is not UTF-8; write binary data in hex or base64")
	}
	if n := len(Encode(p)); n > MaxProfile {
		return fmt.Errorf("the Profile has %d bytes as JSON, and the limit is %d", n, MaxProfile)
	}
	return nil
}

// Member is one peer of a room.
type Member struct {
	Peer     match.Peer `json:"peer"`
	Role     Role       `json:"role,omitempty"`
	ID       string     `json:"id"` // a hash of Hello.Key
	Session  string     `json:"session"`
	Traits   Traits     `json:"traits,omitzero"`
	Presence Presence   `json:"presence,omitempty"`
	Profile  Profile    `json:"profile,omitzero"`
	Ready    int        `json:"ready,omitempty"`
}

// Header is a room without its members.
//
// The first peers are numbered from 0 to Size-1. Until the room has started, one who leaves frees
// its number. Everyone else takes Next, so those numbers are never used twice.
type Header struct {
	ID       string     `json:"id"` // tells this room from an earlier one of the same name
	Name     string     `json:"name,omitempty"`
	Code     string     `json:"code,omitempty"`
	Size     int        `json:"size"`
	Capacity int        `json:"capacity"`
	Star     bool       `json:"star,omitempty"`
	Standby  bool       `json:"standby,omitempty"` // the players keep links to the hub's successors
	Started  bool       `json:"started,omitempty"`
	Next     match.Peer `json:"next"`
	Round    int        `json:"round,omitempty"` // how many times all have been ready
}

// Lineup is the members as they were at the moment when all were ready.
type Lineup struct {
	Round   int      `json:"round"`
	Members []Member `json:"members"`
}

// Host returns who is the authority in a star: the hub, or without one the first player. It returns
// nil for an empty lineup.
func (l Lineup) Host() *Member {
	members := Room{Members: l.Members}
	return cmp.Or(members.Hub(), members.Find(func(m Member) bool { return m.Role.Plays() }))
}

// Room is the server's word on a room.
type Room struct {
	Header
	Members []Member `json:"members"` // in order of number
	Lineup  Lineup   `json:"lineup,omitzero"`
}

// Change takes a [Room] from one version to the next.
type Change struct {
	Header  Header       `json:"header"`
	Members []Member     `json:"members,omitempty"` // new or changed
	Removed []match.Peer `json:"removed,omitempty"`
	Lineup  Lineup       `json:"lineup,omitzero"` // if there is a new one
}

func (r *Room) search(peer match.Peer) (int, bool) {
	return slices.BinarySearchFunc(r.Members, peer, func(m Member, p match.Peer) int { return cmp.Compare(m.Peer, p) })
}

// Member returns the member with that number, or nil.
func (r *Room) Member(peer match.Peer) *Member {
	if i, ok := r.search(peer); ok {
		return &r.Members[i]
	}
	return nil
}

// Find returns the first member that matches, or nil.
func (r *Room) Find(matches func(Member) bool) *Member {
	if i := slices.IndexFunc(r.Members, matches); i >= 0 {
		return &r.Members[i]
	}
	return nil
}

// Count returns how many members match.
func (r *Room) Count(matches func(Member) bool) (n int) {
	for _, m := range r.Members {
		if matches(m) {
			n++
		}
	}
	return n
}

// Hub returns the centre of the star, or nil.
func (r *Room) Hub() *Member { return r.Find(func(m Member) bool { return m.Role.IsHub() }) }

// First reports whether m is one of the first Size peers.
func (r *Room) First(m Member) bool { return m.Peer < match.Peer(r.Size) }

// Complete reports whether the first peers, and the hub of a star, have all come.
func (r *Room) Complete() bool {
	return r.Started || (r.Count(r.First) == r.Size && (!r.Star || r.Hub() != nil))
}

// Put adds a member, or replaces the one with its number.
func (r *Room) Put(m Member) {
	if i, ok := r.search(m.Peer); ok {
		r.Members[i] = m
	} else {
		r.Members = slices.Insert(r.Members, i, m)
	}
}

// Remove takes a member out.
func (r *Room) Remove(peer match.Peer) {
	if i, ok := r.search(peer); ok {
		r.Members = slices.Delete(r.Members, i, i+1)
	}
}

// Diff returns what takes r to next, or nil if they are equal.
func (r *Room) Diff(next *Room) *Change {
	change := &Change{Header: next.Header}
	for _, m := range next.Members {
		if old := r.Member(m.Peer); old == nil || *old != m {
			change.Members = append(change.Members, m)
		}
	}
	for _, m := range r.Members {
		if next.Member(m.Peer) == nil {
			change.Removed = append(change.Removed, m.Peer)
		}
	}
	if next.Lineup.Round != r.Lineup.Round {
		change.Lineup = next.Lineup
	} else if r.Header == next.Header && change.Members == nil && change.Removed == nil {
		return nil
	}
	return change
}

// Apply is the inverse of [Room.Diff].
func (r *Room) Apply(change *Change) {
	r.Header = change.Header
	for _, m := range change.Members {
		r.Put(m)
	}
	for _, peer := range change.Removed {
		r.Remove(peer)
	}
	if change.Lineup.Round != 0 {
		r.Lineup = change.Lineup
	}
}

// Outline returns a copy with who holds which number, and nothing that members say again when they
// reconnect.
func (r *Room) Outline() Room {
	outline := Room{Header: r.Header, Members: slices.Clone(r.Members)}
	for i := range outline.Members {
		outline.Members[i].Profile, outline.Members[i].Ready = Profile{}, 0
	}
	return outline
}

// Check refuses a room that no server would have made.
func (r *Room) Check() error {
	if err := checkSize(r.Size, r.Capacity); err != nil {
		return err
	}
	const half = 1 << 30 // leaves the counters room to grow
	if !validID(r.ID) || (r.Name == "" && !validCode(r.Code)) || r.Capacity == 0 || r.Next < match.Peer(r.Size) || r.Next > half || r.Round < 0 || r.Round > half {
		return errors.New("the room's header is out of range")
	}
	for i, m := range r.Members {
		ordered := m.Peer < r.Next && (i == 0 || r.Members[i-1].Peer < m.Peer)
		known := m.Role >= Player && m.Role <= HeadlessHub && m.Presence >= Online && m.Presence <= Left
		if !ordered || !known || !validID(m.ID) || !validID(m.Session) {
			return fmt.Errorf("member %d is out of order or out of range", m.Peer)
		}
	}
	return nil
}
