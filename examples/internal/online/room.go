package online

import (
	"errors"
	"slices"
	"time"

	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p"
)

const (
	// connectTimeout is long, since a slow machine is still busy starting the game, and a player who
	// waits has a button to leave with.
	connectTimeout = time.Minute
	visitors       = 64 // who may come to one room in its whole life
)

// Room is the room that a page is in, if any.
type Room[S, I any] struct {
	URL        string // of the signaling server
	MaxPlayers int    // the rest watch

	// Match is where the page keeps its match. Begin puts a new one there.
	Match *Match[S, I]
	Begin func(p2p.Lineup, match.Config) error

	party   *p2p.Party
	matches int
	inMatch bool
}

// Report is what a page is told of its room.
type Report struct {
	Members []Member
	Problem string // for now server or path, or for good replaced, full or other
	Detail  string
	Match   int  // counts the matches that the page has begun here
	InMatch bool // from a match's start until the player goes back to the lobby
}

// Member is what a page is told of someone in its room.
type Member struct {
	Peer     match.Peer
	Profile  p2p.Profile
	Self     bool
	Ready    bool
	Playing  bool // in the newest match
	Watching bool // the next one
}

// Seat names a room, and the secret that holds this page's place in it.
type Seat struct{ Name, Token string }

// Enter returns at once. A match outside the room goes on until the room has one.
func (r *Room[S, I]) Enter(seat Seat) {
	r.Leave()
	config := p2p.Config{URL: r.URL, Room: seat.Name, Token: seat.Token, Size: 2, Capacity: visitors, ConnectTimeout: connectTimeout}
	r.party = p2p.NewParty(config, r.MaxPlayers)
}

// Leave ends the room's match, and leaves.
func (r *Room[S, I]) Leave() {
	if r.party != nil {
		r.toLobby()        // first, so that the goodbye still has a room to go through
		go r.party.Close() // it waits for the browser, which waits for this call to return
	}
	r.party = nil
	r.matches = 0
}

// Share tells the others of this player's name and wishes.
func (r *Room[S, I]) Share(profile p2p.Profile) error {
	if r.party == nil {
		return nil
	}
	return r.party.Share(profile)
}

// Ready goes back to the lobby, and says whether this player wants the next match to start.
func (r *Room[S, I]) Ready(ready bool) {
	if r.party != nil {
		r.toLobby()
		r.party.SetReady(ready)
	}
}

func (r *Room[S, I]) toLobby() {
	if r.inMatch {
		r.Match.Close()
		r.party.Done()
	}
	r.inMatch = false
}

// Update begins a match when it is time. It returns nil outside a room.
func (r *Room[S, I]) Update() *Report {
	if r.party == nil {
		return nil
	}
	if r.inMatch && r.Match.Over() {
		r.party.Done()
	}
	status, err := r.party.Update()
	members := r.members(status)
	switch {
	case status.Start != nil:
		r.begin(status.Lineup, *status.Start)
	case r.inMatch && err == nil:
		r.follow(members)
	}
	report := &Report{Members: members, Match: r.matches, InMatch: r.inMatch}
	if err != nil || status.Trouble != nil {
		report.Problem = problem(err, status.Trouble)
		report.Detail = errors.Join(err, status.Trouble).Error()
	}
	return report
}

func (r *Room[S, I]) members(status p2p.PartyStatus) (members []Member) {
	for _, m := range status.Members {
		members = append(members, Member{
			Peer:     m.Peer,
			Profile:  m.Profile,
			Self:     m.Peer == r.party.Room().Self(),
			Ready:    m.Ready,
			Playing:  slices.Contains(status.Playing, m.Peer),
			Watching: m.Role == p2p.Watcher,
		})
	}
	return members
}

func (r *Room[S, I]) begin(lineup p2p.Lineup, config match.Config) {
	r.Match.Close()
	r.matches++
	r.inMatch = true
	if err := r.Begin(lineup, config); err != nil {
		*r.Match = Match[S, I]{}
		r.Match.End(Failed, err.Error())
	}
}

// follow tells the match what the room knows sooner than the session does.
func (r *Room[S, I]) follow(members []Member) {
	m := r.Match
	othersPlay := slices.ContainsFunc(members, func(other Member) bool { return other.Playing && !other.Self })
	kind := m.Status().Kind
	nobodyToStartWith := kind == Starting && !othersPlay
	nothingToWatch := kind == Failed && m.Session != nil && m.Player() < 0
	if nobodyToStartWith || nothingToWatch {
		r.toLobby()
		return
	}
	m.noteLeavers(func(peer match.Peer) bool {
		return slices.ContainsFunc(members, func(other Member) bool { return other.Peer == peer })
	})
}

func problem(final, passing error) string {
	switch {
	case errors.Is(final, p2p.ErrReplaced):
		return "replaced"
	case errors.Is(final, p2p.ErrFull):
		return "full"
	case final != nil:
		return "other"
	case errors.Is(passing, p2p.ErrNoServer):
		return "server"
	}
	return "path"
}
