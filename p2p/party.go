package p2p

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/internal/protocol"
	"github.com/framelock-go/framelock/p2p/internal/wait"
)

const (
	// serverGrace is how long the server may be out of reach before that is worth telling a player.
	serverGrace = 2 * time.Second

	partyHoldSeats = time.Hour
	partyReconnect = 2 * time.Minute
)

// Party keeps a peer in a [Room] through one match after another, for a game loop that cannot wait.
// A peer that comes back with its Config.Token is given its match again, and one that comes late
// watches. Every peer of the room must use a Party. It is for one goroutine at a time.
type Party struct {
	maxPlayers int
	cancel     context.CancelFunc
	entries    chan entry // closed when no more will come

	entry   entry // the newest
	profile Profile
	wish    partyWish
}

// entry is the result of one call of Enter.
type entry struct {
	room *Room
	err  error
}

// PartyStatus is how a party stands.
type PartyStatus struct {
	// Members is empty until the server has admitted this peer. Here Ready means that one wants the next
	// match to start, and one beyond NewParty's maxPlayers has the role Watcher.
	Members []Member

	// Playing are the members who play or host the newest match, and are not done with it.
	Playing []match.Peer

	// Trouble is why no match can start for now: [ErrNoServer] or [ErrNoPath]. The party keeps
	// trying, and a match that runs is not affected.
	Trouble error

	// Start is set once for each match, when it is time to make its session, which replaces any earlier
	// one. It has all that is needed to start the match, take a seat back or watch. It holds seats for an
	// hour, reconnects for two minutes and lets the whole room watch. Add the game's own fields.
	Start *match.Config

	// Lineup is set with Start.
	Lineup Lineup
}

// NewParty returns at once, and enters the room in the background. A match is played by at least
// config.Size peers and at most maxPlayers, which is equal at every peer; 0 means any number. Whoever comes
// after those watches, and can play once one of them has left. So that they can enter, give a generous
// config.Capacity: it counts each Token that has ever come.
func NewParty(config Config, maxPlayers int) *Party {
	ctx, cancel := context.WithCancel(context.Background())
	p := &Party{maxPlayers: maxPlayers, cancel: cancel, entries: make(chan entry, 1), profile: config.Profile}
	go p.enter(ctx, config)
	return p
}

// enter tries until the server has given an answer.
func (p *Party) enter(ctx context.Context, config Config) {
	defer close(p.entries)
	if p.maxPlayers != 0 && p.maxPlayers < max(config.Size, 1) {
		p.entries <- entry{err: fmt.Errorf("p2p: a party of Size %d has maxPlayers %d; give as many or more, or 0 for any number", config.Size, p.maxPlayers)}
		return
	}
	for {
		room, err := Enter(ctx, config)
		select {
		case <-p.entries: // an earlier failure that nobody has read
		default:
		}
		p.entries <- entry{room, err}
		if !errors.Is(err, ErrNoServer) || !wait.Sleep(ctx, serverGrace) {
			return
		}
	}
}

// Room returns the room, or nil until the server has admitted this peer. It is for such calls as Self,
// Code and Readable: leave Ready, Lineup, Share and Close to the party.
func (p *Party) Room() *Room { return p.entry.room }

// Share is [Room.Share], at any time.
func (p *Party) Share(profile Profile) error {
	if err := protocol.Profile(profile).Check(); err != nil {
		return fmt.Errorf("p2p: %w", err)
	}
	p.profile = profile
	return nil
}

// SetReady says whether this peer wants the next match to start, which it does once all but the
// watchers do. It counts when this peer is in no match, and each start takes it back.
func (p *Party) SetReady(ready bool) { p.wish.ready = ready }

// Done says that this peer's session is over.
func (p *Party) Done() { p.wish.playing = false }

// Update tells the others what has changed, and returns how the party stands. Call it a few times a
// second or more, in a match too. An error is final, such as [ErrFull] or [ErrReplaced].
func (p *Party) Update() (PartyStatus, error) {
	select {
	case e, ok := <-p.entries:
		if ok {
			p.entry = e
		}
	default:
	}
	r := p.entry.room
	switch {
	case errors.Is(p.entry.err, ErrNoServer):
		return PartyStatus{Trouble: p.entry.err}, nil
	case r == nil:
		return PartyStatus{}, p.entry.err
	}
	members := r.Members()

	r.mu.Lock()
	defer r.mu.Unlock()
	if r.err != nil {
		return PartyStatus{}, fmt.Errorf("p2p: %w", r.err)
	}
	status := PartyStatus{Trouble: r.trouble(time.Now())}
	view := newPartyView(r.view, r.self, p.maxPlayers)
	if r.arrival.joined && view.Round != p.wish.round && view.matchIsOn() {
		p.wish = partyWish{round: view.Round, playing: view.hasPart(r.self)}
		status.Lineup = newLineup(&view.Room)
		status.Start = p.matchConfig(r, status.Lineup)
	}
	p.publish(r, view)
	status.Members, status.Playing = p.describe(members, view)
	return status, nil
}

// Close leaves the room, and waits as [Room.Close] does.
func (p *Party) Close() error {
	p.cancel()
	for e := range p.entries {
		p.entry = e
	}
	p.entry.err = fmt.Errorf("p2p: %w", ErrClosed)
	if p.entry.room == nil {
		return nil
	}
	return p.entry.room.Close()
}

// The rest need the room's lock.

func (r *Room) trouble(now time.Time) error {
	err := r.client.outage(now, serverGrace)
	if err == nil && !r.arrival.joined {
		err = r.waitError(now)
	}
	if err != nil {
		return fmt.Errorf("p2p: %w", err)
	}
	return nil
}

func (p *Party) matchConfig(r *Room, lineup Lineup) *match.Config {
	config := &match.Config{
		Transport: r,
		Players:   lineup.Players,
		Settings:  lineup.Settings,
		Authority: lineup.Authority,
		Token:     r.config.Token,
		Join:      true,
		HoldSeats: partyHoldSeats,
		Reconnect: partyReconnect,
		Admit:     func(match.Peer, bool) bool { return true },
	}
	if r.view.Standby {
		config.Successors = lineup.Successors
	}
	if !p.wish.playing {
		config.Watchers = []match.Peer{r.self}
	}
	return config
}

// publish tells the room this peer's profile and mark, if they have changed.
func (p *Party) publish(r *Room, view partyView) {
	wish := p.wish
	wish.ready = wish.ready && r.arrival.joined
	mark := view.mark(wish)
	if r.config.Role == Watcher {
		mark = 0
	}
	profile := protocol.Profile(p.profile)
	if own := r.client.ownState(); own.Ready == mark && own.Profile == profile {
		return
	}
	r.client.changeState(func(s *protocol.State) {
		s.Ready = mark
		s.Profile = profile
	})
}

// describe adds to each member who has not left what the party knows of it.
func (p *Party) describe(members []Member, view partyView) (described []Member, playing []match.Peer) {
	for _, m := range view.Members {
		i := slices.IndexFunc(members, func(member Member) bool { return member.Peer == m.Peer })
		if i < 0 {
			continue // it has come this instant
		}
		member, plays := members[i], view.plays(m)
		member.Role = Role(m.Role)
		if m.Peer == view.self {
			member.Profile = p.profile
			member.Ready = p.wish.ready && !p.wish.playing
			plays = p.wish.playing
		}
		member.Ready = member.Ready && member.Role != Watcher
		described = append(described, member)
		if plays {
			playing = append(playing, m.Peer)
		}
	}
	return described, playing
}
