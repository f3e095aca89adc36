package p2p

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/internal/protocol"
)

// roomOf numbers the members in order. The room is a star if it has a hub.
func roomOf(size int, roles ...Role) *protocol.Room {
	room := &protocol.Room{Header: protocol.Header{Size: size}}
	for peer, role := range roles {
		room.Put(protocol.Member{Peer: match.Peer(peer), Role: protocol.Role(role), Session: "first"})
	}
	room.Star = room.Hub() != nil
	return room
}

// without starts a room, and has some of its peers leave.
func without(room *protocol.Room, left ...match.Peer) *protocol.Room {
	room.Started = true
	for _, peer := range left {
		room.Member(peer).Presence = protocol.Left
	}
	return room
}

func withLineup(room *protocol.Room, members int) *protocol.Room {
	room.Lineup = protocol.Lineup{Round: 1, Members: room.Members[:members]}
	return room
}

// standing returns a star of six with standby links.
func standing(left ...match.Peer) *protocol.Room {
	room := roomOf(6, Hub, Player, Player, Player, Player, Player)
	room.Standby = true
	return without(room, left...)
}

func seenBy(room *protocol.Room, peer match.Peer) topology {
	return newTopology(room, *room.Member(peer))
}

func TestWhoLinksToWhom(t *testing.T) {
	// A row for each member: A is always, d on demand, and - never.
	for name, c := range map[string]struct {
		room *protocol.Room
		want []string
	}{
		"a mesh":         {roomOf(2, Player, Player, Player, Watcher, Watcher), []string{"-AAdd", "A-Add", "AA-dd", "ddd-d", "dddd-"}},
		"a star":         {roomOf(3, Player, Hub, Player, Watcher), []string{"-A-d", "A-Ad", "-A-d", "ddd-"}},
		"a headless hub": {roomOf(2, Player, Player, HeadlessHub), []string{"--A", "--A", "AA-"}},

		"standbys":                {standing(), []string{"-AAAAA", "A-AAAA", "AA-AAA", "AAA-dd", "AAAd-d", "AAAdd-"}},
		"one of which has left":   {standing(1), []string{"-AAAAA", "A-AAdd", "AA-AAA", "AAA-AA", "AdAA-d", "AdAAd-"}},
		"one of which takes over": {standing(0), []string{"-AAAAA", "A-AAAA", "AA-AAA", "AAA-AA", "AAAA-d", "AAAAd-"}},
		"no standbys, and no hub": {without(roomOf(3, Hub, Player, Player), 0), []string{"-AA", "A-d", "Ad-"}},
		"a hub after the lineup":  {withLineup(roomOf(3, Player, Player, Player, HeadlessHub), 3), []string{"-AAA", "A--A", "A--A", "AAA-"}},
	} {
		var got []string
		for _, a := range c.room.Members {
			row := ""
			for _, b := range c.room.Members {
				row += map[linkRule]string{never: "-", onDemand: "d", always: "A"}[seenBy(c.room, a.Peer).rule(b)]
			}
			got = append(got, row)
		}
		assert.Equal(t, c.want, got, name)
	}
}

func TestALinkStartsOnlyToAMemberThatTheServerReaches(t *testing.T) {
	room := roomOf(3, Player, Player, Player)
	room.Member(2).Presence = protocol.Away
	assert.NotNil(t, seenBy(room, 0).linkable(1))
	assert.Nil(t, seenBy(room, 0).linkable(2))
	assert.Nil(t, seenBy(room, 0).linkable(9))
}

func TestWhichLinksAreKept(t *testing.T) {
	room := roomOf(3, Hub, Player, Player, Watcher)
	room.Member(2).Presence = protocol.Left
	const long = unusedLimit + 1
	for name, c := range map[string]struct {
		link         linkState
		joined, kept bool
	}{
		"a neighbour's, however idle":      {linkState{1, "first", false, long}, true, true},
		"a replaced process's":             {linkState{1, "older", true, 0}, true, false},
		"a watcher's in use":               {linkState{3, "first", true, 0}, true, true},
		"a watcher's that is idle":         {linkState{3, "first", true, long}, true, false},
		"a leaver's that still works":      {linkState{2, "first", true, 0}, true, true},
		"a leaver's that has closed":       {linkState{2, "first", false, 0}, true, false},
		"one that the server has lost":     {linkState{9, "first", true, 0}, true, true},
		"the same, before this one joined": {linkState{9, "first", true, 0}, false, false},
	} {
		assert.Equal(t, c.kept, seenBy(room, 0).keeps(c.link, c.joined), name)
	}
}

func TestAFirstPeerJoinsOnceItHasReachedTheOtherFirstPeers(t *testing.T) {
	view, now := seenBy(roomOf(3, Player, Player, Player, Player), 0), time.Unix(1, 0)
	a := newArrival(view)
	a.reached[1] = true
	assert.False(t, a.advance(view, now))
	assert.False(t, a.advance(view, now.Add(time.Hour)))
	assert.Equal(t, []match.Peer{2}, a.missing(view), "it does not wait for the late player")
	a.reached[2] = true
	assert.True(t, a.advance(view, now))
}

func TestAFirstPeerDoesNotWaitForItsStandbyLinks(t *testing.T) {
	room := standing()
	room.Started = false
	for _, peer := range []match.Peer{1, 5} {
		view := seenBy(room, peer)
		a := newArrival(view)
		assert.Equal(t, []match.Peer{0}, a.needed(view))
	}
}

func TestALinkInUseOutlastsTheReturnOfTheHub(t *testing.T) {
	view := seenBy(without(roomOf(3, Hub, Player, Player)), 1)
	assert.True(t, view.keeps(linkState{2, "first", true, 0}, true))
	assert.False(t, view.keeps(linkState{2, "first", true, unusedLimit + 1}, true))
	assert.False(t, view.keeps(linkState{2, "first", true, 0}, false), "a mesh has just become a star")
}

func TestALatePeerWaitsOnlyBrieflyForOneThatDoesNotAnswer(t *testing.T) {
	view, now := seenBy(roomOf(2, Player, Player, Player), 2), time.Unix(1, 0)
	a := newArrival(view)
	a.reached[1] = true
	assert.False(t, a.advance(view, now))
	assert.True(t, a.advance(view, now.Add(lateGrace+1)))
}

func TestAWatcherTriesOneSourceAfterAnother(t *testing.T) {
	view, now := seenBy(roomOf(2, Player, Player, Watcher), 2), time.Unix(1, 0)
	view.room.Started = true
	a := newArrival(view)
	assert.False(t, a.advance(view, now))
	assert.Equal(t, []match.Peer{0}, a.sourcesToTry(view, now))
	assert.Equal(t, []match.Peer{0, 1}, a.sourcesToTry(view, now.Add(lateGrace)))
	a.reached[1] = true
	assert.True(t, a.advance(view, now))
	assert.Empty(t, a.sourcesToTry(view, now))
}
