package p2p

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/internal/protocol"
)

// Profile is the small value that a peer shares with its room: at most 1 KiB as JSON.
type Profile struct {
	Name     string
	Seats    int    // how many players play at this peer; 0 means 1
	Settings string // the stage and the rules that this peer proposes; see [Lineup]
	Data     string // the game's own: a character, a team, a vote
}

// Member is one peer of a room, as this peer sees it.
type Member struct {
	Peer    match.Peer
	Role    Role
	Profile Profile
	Ready   bool // it is waiting in [Room.Ready]

	// The link from this peer. There is none to itself, nor as a rule between two clients of a hub.
	Connected bool
	Relayed   bool          // through a TURN relay
	RoundTrip time.Duration // smoothed; 0 until it is measured
}

// Lineup is what all peers agreed on when the last of them became ready. It is equal at every
// peer, and its fields but Profiles are those of [match.Config].
type Lineup struct {
	Players   []match.Peer    // each peer that plays, in order, once for each of its Seats
	Settings  string          // the hub's, or else those of the first player who proposes any
	Watchers  []match.Peer    // those who were there at that moment
	Authority match.Authority // in a star the hub, or the first player if the hub has left
	Profiles  map[match.Peer]Profile

	// Successors are, in a star, the peers that play other than the authority. Set [Config.Standby]
	// to use them.
	Successors []match.Peer
}

// Code returns the code with which others can enter, or "" for a room that has a name.
func (r *Room) Code() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.view.Code
}

// Hub returns the centre of a star, for [match.AuthorityAt], or false if there is none. It names one
// that has left until another comes, so take a rematch's authority from [Room.Ready].
func (r *Room) Hub() (match.Peer, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if hub := r.view.Hub(); hub != nil {
		return hub.Peer, true
	}
	return 0, false
}

// Watchers returns the watchers who are in the room now, in order; this peer too, if it watches.
func (r *Room) Watchers() (watchers []match.Peer) {
	for _, m := range r.Members() {
		if m.Role == Watcher {
			watchers = append(watchers, m.Peer)
		}
	}
	return watchers
}

// Members returns who is in the room now, this peer too, in order of number.
func (r *Room) Members() []Member {
	r.mu.Lock()
	defer r.mu.Unlock()
	members := make([]Member, 0, len(r.view.Members))
	for _, m := range r.view.Members {
		if m.Peer == r.self {
			own := r.client.ownState()
			m.Profile, m.Ready = own.Profile, own.Ready
		}
		member := Member{Peer: m.Peer, Role: Role(m.Role), Profile: Profile(m.Profile), Ready: m.Ready > r.view.Round}
		if l := r.links.get(m.Peer); l != nil {
			member.Connected, member.Relayed, member.RoundTrip = l.status()
		}
		if m.Presence != protocol.Left || member.Connected {
			members = append(members, member)
		}
	}
	return members
}

// Changed returns a channel that has a value after [Room.Members] may have changed, or the room
// has ended. It is always the same channel, for one receiver.
func (r *Room) Changed() <-chan struct{} { return r.changed }

// Share replaces this peer's profile. The newest one reaches every member through the server, and
// those who come later too; while the server is out of reach it waits.
func (r *Room) Share(profile Profile) error {
	if err := protocol.Profile(profile).Check(); err != nil {
		return fmt.Errorf("p2p: %w", err)
	}
	return r.share(func(s *protocol.State) { s.Profile = protocol.Profile(profile) })
}

func (r *Room) share(change func(*protocol.State)) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.err != nil {
		return fmt.Errorf("p2p: %w", r.err)
	}
	r.client.changeState(change)
	notify(r.changed)
	return nil
}

// Ready does what [Room.Wait] does, marks this peer ready, and returns once every player in the
// room, and the hub, is ready too. Cancelling ctx takes the mark back. Call it before each match.
//
// Nobody waits for a watcher, whose Ready returns the newest lineup that it has not had yet.
func (r *Room) Ready(ctx context.Context) (lineup Lineup, err error) {
	defer func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.setReady(0)
	}()
	err = r.await(ctx, func() (bool, error) {
		if r.arrival.joined && r.view.Lineup.Round > r.round {
			r.round, lineup = r.view.Lineup.Round, newLineup(&r.view)
			return true, nil
		}
		if !r.arrival.joined {
			return false, r.waitError(time.Now())
		}
		if ctx.Err() == nil {
			r.setReady(r.view.Round + 1)
		}
		return false, nil
	})
	return lineup, err
}

func (r *Room) setReady(round int) {
	if r.client.ownState().Ready != round && r.config.Role != Watcher {
		r.client.changeState(func(s *protocol.State) { s.Ready = round })
		notify(r.changed)
	}
}

// Lineup returns the newest lineup, or false if there has been none. It tells a peer that comes
// late how the running match was set up.
func (r *Room) Lineup() (Lineup, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return newLineup(&r.view), r.view.Lineup.Round > 0
}

func newLineup(room *protocol.Room) Lineup {
	lineup := Lineup{Profiles: map[match.Peer]Profile{}}
	host := room.Lineup.Host()
	for _, m := range room.Lineup.Members {
		lineup.Profiles[m.Peer] = Profile(m.Profile)
		if m.Role == protocol.Watcher {
			lineup.Watchers = append(lineup.Watchers, m.Peer)
		}
		if m.Role.Plays() {
			lineup.Settings = cmp.Or(lineup.Settings, m.Profile.Settings)
			for range min(max(m.Profile.Seats, 1), match.MaxPlayers) {
				lineup.Players = append(lineup.Players, m.Peer)
			}
		}
		switch {
		case !room.Star || m.Role == protocol.Watcher || host == nil:
		case m.Peer == host.Peer:
			lineup.Authority = match.AuthorityAt(m.Peer)
			lineup.Settings = cmp.Or(m.Profile.Settings, lineup.Settings)
		default:
			lineup.Successors = append(lineup.Successors, m.Peer)
		}
	}
	return lineup
}
