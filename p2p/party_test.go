//go:build !js

package p2p_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p"
	"github.com/framelock-go/framelock/p2p/internal/nettest"
	"github.com/framelock-go/framelock/p2p/signaling"
	"github.com/framelock-go/framelock/rollback"
)

// visitor is a game loop around a party.
type visitor struct {
	*p2p.Party
	status  p2p.PartyStatus
	err     error
	matches []p2p.PartyStatus // those with a Start
	session match.Session[World, Pad]
	joins   int // players who came into its running matches
}

// evening runs the visitors' loops in turn.
type evening struct {
	t          *testing.T
	config     p2p.Config
	maxPlayers int
	visitors   []*visitor
}

func newEvening(t *testing.T, url string) *evening {
	return &evening{t: t, maxPlayers: 2, config: p2p.Config{URL: url, Room: "evening", Size: 2, Capacity: 16, ConnectTimeout: nettest.Patience}}
}

func (e *evening) come(token string) *visitor {
	v := &visitor{Party: p2p.NewParty(holding(e.config, token), e.maxPlayers)}
	require.NoError(e.t, v.Share(p2p.Profile{Name: token}))
	e.t.Cleanup(func() { e.leave(v) })
	e.visitors = append(e.visitors, v)
	e.until(token+" has an answer", func() bool { return v.status.Members != nil || v.status.Trouble != nil || v.err != nil })
	return v
}

func (e *evening) leave(v *visitor) {
	v.finish()
	require.NoError(e.t, v.Close())
	e.visitors = slices.DeleteFunc(e.visitors, func(other *visitor) bool { return other == v })
}

func (v *visitor) finish() {
	if v.session != nil {
		_ = v.session.Close()
	}
	v.session = nil
	v.Done()
}

func (e *evening) until(what string, holds func() bool) {
	e.t.Helper()
	nettest.Until(e.t, what, func() bool {
		for _, v := range e.visitors {
			v.update(e.t)
		}
		return holds()
	})
}

func (v *visitor) update(t *testing.T) {
	v.status, v.err = v.Update()
	if v.status.Start != nil {
		v.matches = append(v.matches, v.status)
		var err error
		v.session, err = rollback.New(race, *v.status.Start)
		require.NoError(t, err)
	}
	if v.session == nil {
		return
	}
	events, err := v.session.Update(time.Now(), func(int, int64) Pad { return Pad{} }) // a race that nobody wins
	require.NoError(t, err)
	for _, event := range events {
		if _, ok := event.(match.Joined); ok {
			v.joins++
		}
	}
}

func (v *visitor) frame() int64 {
	if v.session == nil {
		return -1
	}
	return v.session.Frame()
}

// sees returns the names of the members that match.
func (v *visitor) sees(matches func(p2p.PartyStatus, p2p.Member) bool) (names string) {
	for _, m := range v.status.Members {
		if matches(v.status, m) {
			names += m.Profile.Name
		}
	}
	return names
}

func anyone(p2p.PartyStatus, p2p.Member) bool         { return true }
func isReady(_ p2p.PartyStatus, m p2p.Member) bool    { return m.Ready }
func isPlaying(s p2p.PartyStatus, m p2p.Member) bool  { return slices.Contains(s.Playing, m.Peer) }
func isWatching(_ p2p.PartyStatus, m p2p.Member) bool { return m.Role == p2p.Watcher }

func (e *evening) play(players ...*visitor) {
	e.t.Helper()
	for _, v := range players {
		v.SetReady(true)
	}
	e.until("the match runs", func() bool { return !slices.ContainsFunc(players, func(v *visitor) bool { return v.frame() < 10 }) })
}

func TestAPartyGivesASeatBackAndLetsALateComerWatchAndThenPlay(t *testing.T) {
	t.Parallel()
	e := newEvening(t, nettest.Serve(t, signaling.Config{}).URL)
	a, b := e.come("a"), e.come("b")
	e.play(a, b)

	e.leave(a)
	a = e.come("a")
	e.until("a has its seat back", func() bool { return b.joins == 1 && a.frame() >= 10 })

	c := e.come("c")
	c.SetReady(true) // for the match that it found, and not for one that a leaver makes room in
	e.until("c watches", func() bool { return c.frame() >= 10 && c.sees(isPlaying) == "ab" })
	assert.Equal(t, "c", c.sees(isWatching))
	assert.Equal(t, []match.Peer{2}, c.matches[0].Start.Watchers)

	for _, v := range e.visitors {
		v.finish()
	}
	e.play(a, b) // nobody waits for c
	e.until("c watches the rematch", func() bool { return c.frame() >= 0 })
	assert.Equal(t, []match.Peer{0, 1}, c.matches[1].Lineup.Players)

	for _, v := range e.visitors {
		v.finish()
	}
	b.SetReady(true)
	e.until("b is ready", func() bool { return c.sees(isReady) == "b" })
	e.leave(a)
	e.until("c is a player", func() bool { return c.sees(anyone) == "bc" && c.sees(isWatching) == "" })
	assert.Len(t, c.matches, 2, "c is not put into a match unasked")
	e.play(c, b)
	assert.Equal(t, []match.Peer{1, 2}, b.matches[2].Lineup.Players)
}

func TestAPartyStartsNoMatchThatIsOverOrShortOfPlayers(t *testing.T) {
	t.Parallel()
	e := newEvening(t, nettest.Serve(t, signaling.Config{}).URL)
	a, b := e.come("a"), e.come("b")
	e.play(a, b)
	a.finish()
	b.finish()
	a.SetReady(true)
	e.until("a wants a rematch", func() bool { return b.sees(isReady) == "a" })

	e.leave(b) // the server now finds all who are left ready
	e.until("a is alone", func() bool { return a.sees(anyone) == "a" })
	b = e.come("b")
	e.until("a is still ready", func() bool { return b.sees(isReady) == "a" })
	assert.Len(t, a.matches, 1)
	assert.Empty(t, b.matches)
	e.play(b, a)

	a.finish()
	b.finish()
	e.until("the match is over", func() bool { return a.sees(isPlaying) == "" && b.sees(isPlaying) == "" })
	again := e.come("b")
	e.until("the old b is replaced", func() bool { return errors.Is(b.err, p2p.ErrReplaced) })
	require.NoError(t, again.Room().Wait(nettest.Context(t)))
	again.update(t)
	assert.Empty(t, again.matches)
}

func TestAPartySaysThatTheServerIsAwayAndOutlastsThat(t *testing.T) {
	t.Parallel()
	service := nettest.Serve(t, signaling.Config{})
	e := newEvening(t, service.URL)
	a := e.come("a")
	service.Stop()
	b := e.come("b")
	e.until("both are told", func() bool {
		return errors.Is(a.status.Trouble, p2p.ErrNoServer) && errors.Is(b.status.Trouble, p2p.ErrNoServer)
	})
	service.Start()
	e.play(a, b)
	require.NoError(t, errors.Join(a.status.Trouble, b.status.Trouble, a.err, b.err))

	e.config.Size = 3
	require.ErrorContains(t, e.come("c").err, "a party of Size 3 has maxPlayers 2")
	e.maxPlayers = 0
	assert.ErrorIs(t, e.come("c").err, p2p.ErrMismatch)
}

func TestAPartyOnStandbyOutlivesItsHubAndTakesItBack(t *testing.T) {
	t.Parallel()
	e := newEvening(t, nettest.Serve(t, signaling.Config{}).URL)
	e.maxPlayers = 0
	e.config.Size = 3
	e.config.Standby = true
	e.config.Role = p2p.Hub
	hub := e.come("hub")
	e.config.Role = p2p.Player
	a, b := e.come("a"), e.come("b")
	e.play(hub, a, b)

	e.leave(hub)
	e.until("a has taken over", func() bool { return b.session.Stats().Authority == match.AuthorityAt(1) })
	e.config.Role = p2p.Hub
	hub = e.come("hub")
	e.until("the hub has its seat back", func() bool { return b.joins == 1 && hub.frame() >= 10 })
}
