package signaling

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"strconv"
	"time"

	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/internal/protocol"
)

// entry is one client's try at one room. Its hello names that room by Room or by Code.
type entry struct {
	hello    protocol.Hello
	resume   *protocol.Resume // nil on a first connection
	at       place
	queue    string // set if a quick match chose the room
	watchers int    // the most that a room may have
}

func (e entry) key() string {
	if e.hello.Code != "" {
		return "code/" + e.hello.Code
	}
	return "room/" + e.hello.Room
}

func (e entry) title() string { return "room " + strconv.Quote(cmp.Or(e.hello.Code, e.hello.Room)) }

// member returns the client as the room will list it. All members see the ID, so it must not give
// the key away.
func (e entry) member(peer match.Peer) protocol.Member {
	id := sha256.Sum256([]byte(e.key() + "\x00" + e.hello.Key))
	return protocol.Member{
		Peer:    peer,
		Role:    e.hello.Role,
		ID:      base64.RawURLEncoding.EncodeToString(id[:16]),
		Session: e.hello.Session,
		Traits:  e.hello.Traits,
		Profile: e.hello.Profile,
	}
}

// enter gives the client a number in r, or says why not.
func (e entry) enter(r *record, now time.Time) (match.Peer, error) {
	if e.resume != nil && e.resume.Room.Started {
		return e.reenter(r, now)
	}
	if err := e.open(r); err != nil {
		return 0, err
	}
	if err := e.agree(r); err != nil {
		return 0, err
	}
	peer, err := e.number(r)
	if err != nil {
		return 0, err
	}
	r.Star = r.Star || e.hello.Star || e.hello.Role.IsHub()
	r.Standby = r.Standby || (e.hello.Standby && e.hello.Role.IsHub())
	r.seat(e.member(peer), e.at, e.hello.Listing)
	return peer, nil
}

// errTaken has the server try another code. No client sees it.
var errTaken = errors.New("the code is taken")

// open makes the room if there is none and this client may.
func (e entry) open(r *record) error {
	h := e.hello
	size, capacity := h.Size, h.Capacity
	switch {
	case r.exists() && (h.NewCode || (e.queue != "" && (e.queue != r.Queue || r.Complete()))):
		return errTaken
	case r.exists():
		return nil
	case e.resume != nil && e.queue == "":
		size, capacity = e.resume.Room.Size, e.resume.Room.Capacity
	case h.Code != "" && !h.NewCode && e.queue == "":
		return protocol.Refuse(protocol.NoRoom, "no room has the code %s; check it, or ask for a new one", h.Code)
	case size == 0:
		return protocol.Refuse(protocol.NoRoom, "nobody is in %s; a watcher that gives a Size may wait there", e.title())
	}
	r.Queue = e.queue
	r.Header = protocol.Header{
		ID: rand.Text(), Name: h.Room, Code: h.Code,
		Size: size, Capacity: max(size, capacity), Next: match.Peer(size),
	}
	return nil
}

// agree refuses a client that has another room in mind. Whoever first states a capacity before the
// start sets it, so that it does not matter who comes first.
func (e entry) agree(r *record) error {
	h := e.hello
	if !r.Started && r.Capacity == r.Size && h.Role != protocol.Watcher {
		r.Capacity = max(r.Size, h.Capacity)
	}
	switch {
	case h.Size != 0 && h.Size != r.Size:
		return protocol.Refuse(protocol.Mismatch, "%s has a Size of %d, not %d; give the same Size, or use another room", e.title(), r.Size, h.Size)
	case h.Capacity != 0 && h.Capacity != r.Capacity && h.Role != protocol.Watcher:
		return protocol.Refuse(protocol.Mismatch, "%s has a Capacity of %d, not %d; give the same, or 0", e.title(), r.Capacity, h.Capacity)
	case !r.Star && (h.Star || h.Role.IsHub()) && (r.Complete() || h.Role == protocol.Watcher):
		return protocol.Refuse(protocol.Mismatch, "%s is a mesh; for a star, let the hub enter first, or set Star at every player", e.title())
	}
	return nil
}

// number picks the client's number: its old one, a free one among the first, or a fresh one.
func (e entry) number(r *record) (match.Peer, error) {
	role := e.hello.Role
	if old := e.find(&r.Room); old != nil {
		return old.Peer, e.mayReplace(r, *old)
	}
	switch hub := r.Hub(); {
	case role.IsHub() && hub != nil && hub.Presence != protocol.Left:
		return 0, protocol.Refuse(protocol.Full, "%s has a hub already", e.title())
	case role.IsHub() && r.Started:
		r.retireHub()
	case role == protocol.Watcher && r.watchers() >= e.watchers:
		return 0, protocol.Refuse(protocol.Full, "%s has %d watchers, which is the server's limit", e.title(), e.watchers)
	case role.Plays() && r.hasFirstSeat():
		return e.freeSeat(r), nil
	case role == protocol.Hub || (role == protocol.Player && !r.hasLateSeat()):
		remedy := "use another room"
		if e.hello.Traits.Token {
			remedy = "this Token holds none of them"
		}
		return 0, protocol.Refuse(protocol.Full, "%s is full: its %d places are taken; %s", e.title(), r.Capacity, remedy)
	}
	r.Next++
	return r.Next - 1, nil
}

func (e entry) freeSeat(r *record) (peer match.Peer) {
	if e.resume != nil && e.resume.Self < match.Peer(r.Size) && r.Member(e.resume.Self) == nil {
		return e.resume.Self
	}
	for r.Member(peer) != nil {
		peer++
	}
	return peer
}

// find returns the member that the client's key owns, or nil.
func (e entry) find(r *protocol.Room) *protocol.Member {
	id := e.member(0).ID
	return r.Find(func(m protocol.Member) bool { return m.ID == id })
}

// mayReplace lets a new process take over from an old one, but not the old one take over again.
// Where a successor may have taken over, a hub can come back as a player.
func (e entry) mayReplace(r *record, old protocol.Member) error {
	stepsDown := r.Standby && old.Role == protocol.Hub && e.hello.Role == protocol.Player
	if old.Role != e.hello.Role && !stepsDown {
		return protocol.Refuse(protocol.Mismatch, "this Token belongs to peer %d of %s, which has another Role; give each peer its own", old.Peer, e.title())
	}
	if e.resume != nil && e.resume.Room.ID == r.ID && old.Session != e.hello.Session && old.Presence == protocol.Online {
		return errReplaced
	}
	return nil
}

var errReplaced = protocol.Refuse(protocol.Replaced, "another process has entered with this peer's Token and taken its place")

// reenter takes back a client whose match is running, so that its number must not change.
func (e entry) reenter(r *record, now time.Time) (match.Peer, error) {
	known, self := &e.resume.Room, e.resume.Self
	if !r.exists() || (!r.Started && !hasStrangers(&r.Room, known)) {
		e.rebuild(r, now)
	}
	// Whoever rebuilt the room could have put its own key on another's number.
	forged := r.Find(func(m protocol.Member) bool {
		was := known.Member(m.Peer)
		return was != nil && was.ID != m.ID
	})
	old := e.find(&r.Room)
	if r.ID != known.ID || forged != nil || old == nil || old.Peer != self {
		return 0, protocol.Refuse(protocol.NoRoom, "%s no longer holds this peer's place", e.title())
	}
	if err := e.mayReplace(r, *old); err != nil {
		return 0, err
	}
	r.Round = max(r.Round, known.Round)
	r.seat(e.member(self), e.at, e.hello.Listing)
	return self, nil
}

func hasStrangers(r, known *protocol.Room) bool {
	return nil != r.Find(func(m protocol.Member) bool {
		return nil == known.Find(func(k protocol.Member) bool { return k.ID == m.ID })
	})
}

// rebuild makes the room again from the client's outline. That gives the client no more power than
// making a new room does: the others check the result against their own outlines.
func (e entry) rebuild(r *record, now time.Time) {
	*r = record{Room: e.resume.Room.Outline()}
	r.Name, r.Code = e.hello.Room, e.hello.Code
	for i := range r.Members {
		if m := &r.Members[i]; m.Presence != protocol.Left {
			r.markAway(m, now)
		}
	}
}
