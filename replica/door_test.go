package replica

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/lockstep"
	"github.com/framelock-go/framelock/match"
)

func TestAClientOfAnotherGameOrLayoutIsToldWhy(t *testing.T) {
	s := newStage(t, 1, 4, 0, rough).open()
	wider, err := NewClient(Game[world, pad, [9]int32]{Game: s.game.Game}, ClientConfig{Transport: s.net.Transport(3), Host: hostPeer})
	require.NoError(t, err)
	s.each = func() { _, err = wider.Update(s.net.Now(), nil) }
	s.game.Effects = nil
	noEffects := s.join(0)
	s.game.Commands = nil
	noCommands := s.join(1)
	s.game.Name = "dots/2"
	renamed := s.join(2)
	s.run(2 * time.Second)
	for cause, err := range map[string]error{
		"the layout of the thing type differs":  err,
		"the layout of Game.Effects differs":    noEffects.err,
		"the layout of Game.Commands differs":   noCommands.err,
		`"dots/1" at the host and "dots/2" at `: renamed.err,
	} {
		require.ErrorIs(t, err, match.ErrMismatch)
		require.ErrorContains(t, err, cause)
	}
}

func TestWhoGetsASeatOrAView(t *testing.T) {
	s := newStage(t, 1, 3, 1, clean)
	s.thin.Players[1], s.thin.Players[2], s.thin.Watchers = match.OpenSeat, match.OpenSeat, []match.Peer{30}
	s.thin.Admit = func(peer match.Peer, _ bool) bool { return peer != 13 }
	s.open()
	try := func(peer match.Peer, changes ...func(*ClientConfig)) *actor {
		a := s.join(peer, changes...)
		s.run(time.Second)
		return a
	}
	refused := func(a *actor, why string) {
		t.Helper()
		require.ErrorIs(t, a.err, match.ErrRefused)
		require.ErrorContains(t, a.err, why)
	}
	refused(try(13), "does not let it play")
	refused(try(13, watching), "does not let it watch")
	refused(try(0, watching), "may not watch")
	refused(try(30), "may not play")
	first, second := try(20), try(21)
	assert.Equal(t, []int{1, 2}, []int{first.Player(), second.Player()})
	refused(try(22), "no open one is free")
	require.NoError(t, first.Close())
	require.NoError(t, second.Close())
	back := try(21)
	assert.Equal(t, 2, back.Player())
	require.ErrorContains(t, try(31, watching).Send(order{}), "a watcher sends no commands")

	require.NoError(t, s.host.Drop(21))
	s.run(20 * time.Second)
	require.ErrorIs(t, back.err, match.ErrDropped)
	refused(try(21), "the host dropped it")

	owner := try(0)
	assert.Len(t, s.host.Stats().Peers, 2)
	require.NoError(t, s.host.Close())
	s.net.Advance(time.Second)
	s.updateClients()
	require.ErrorIs(t, owner.err, match.ErrAuthorityLost)
}

func TestAThinClientCannotComeAsAFullPeer(t *testing.T) {
	s := newStage(t, 1, 1, 1, clean)
	s.config.Admit = func(match.Peer, bool) bool { return true }
	s.open()
	for peer, sees := range map[match.Peer]bool{0: false, 7: true} {
		config := s.config
		config.Transport, config.Watchers = s.net.Transport(peer), []match.Peer{peer}
		full, err := lockstep.New(s.game.Game, config)
		require.NoError(t, err)
		s.each = func() { _, _ = full.Update(s.net.Now(), nil) }
		s.run(2 * time.Second)
		assert.Equal(t, sees, full.Frame() >= 0, "peer %d", peer)
	}
}

func TestAClientThatMisbehavesIsDroppedAndTheOthersPlayOn(t *testing.T) {
	write := func(kind wire.Kind, payload []byte, times int) func(*stage, *actor) {
		return func(_ *stage, a *actor) {
			for range times {
				a.link.Urgent.Write(kind, payload)
			}
		}
	}
	command := field.AppendBytes([]byte{0}, make([]byte, 12))
	for why, misbehave := range map[string]func(*stage, *actor){
		"no input of this game":         write(kindInput, []byte{0, 1}, 1),
		"no command of this game":       write(kindCommand, []byte{0, 1, 1}, 1),
		"more commands than the queue":  write(kindCommand, command, commandWindow+1),
		"unknown or out of turn":        write(kindTerms, nil, 1),
		"flooded the host":              write(kindInput, []byte{0, 1, 1}, 200),
		"an update that was never sent": func(_ *stage, a *actor) { a.receipt.newest, a.receiptOwed = 1<<30, true },
		"heard nothing from it":         func(s *stage, a *actor) { s.net.Cut(a.peer, hostPeer) },
		"it flooded": func(s *stage, a *actor) {
			for range 200 {
				require.NoError(t, s.net.Transport(a.peer).Send(hostPeer, []byte{marker, 1, 2}))
			}
		},
	} {
		t.Run(why, func(t *testing.T) {
			s := newStage(t, 1, 2, 10, clean)
			s.config.Timeout, s.stillAt = 2*time.Second, 100
			bad, good := s.open().join(0), s.join(1)
			s.run(time.Second)
			s.each = func() {
				if bad.err == nil {
					misbehave(s, bad)
				}
			}
			s.run(3 * time.Second)
			require.ErrorIs(t, bad.err, match.ErrDropped)
			require.ErrorContains(t, bad.err, why)
			assert.False(t, s.state().Players[0].Present)
			assert.Len(t, s.host.guests, 1)
			s.requireView(good)
		})
	}
}

func TestAClientThatCannotKeepUpWithItsEventsIsDropped(t *testing.T) {
	s := newStage(t, 1, 1, 0, clean)
	s.alsoStep(func(_ *world, tick *match.Tick[pad]) {
		for i := range int64(50) {
			tick.Emit(chime{Serial: i})
		}
	})
	a := s.open().join(0)
	s.run(5 * time.Second)
	require.ErrorContains(t, a.err, "HostConfig.Budget")
}

func TestASilentOrMissingHostIsAnError(t *testing.T) {
	s := newStage(t, 1, 1, 0, clean).open()
	brief := func(c *ClientConfig) { c.Timeout = time.Second }
	cut, astray := s.join(0, brief), s.join(1, brief, func(c *ClientConfig) { c.Host = 5 })
	s.run(time.Second)
	s.net.Partition(0)
	s.run(6 * time.Second)
	require.ErrorIs(t, cut.err, match.ErrAuthorityLost)
	require.ErrorIs(t, astray.err, match.ErrTimeout)
}

// Each side gets well-sealed bytes that mean nothing, which the links' checksums would otherwise keep out.
func TestRandomMessagesPanicNeitherSide(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		junk := func() []byte {
			data := make([]byte, random.IntN(24))
			for i := range data {
				data[i] = byte(random.IntN(1 << random.IntN(9)))
			}
			return data
		}
		s := newStage(t, seed, 2, 3, clean)
		s.stillAt = 10
		a, good := s.open().join(0), s.join(1)
		s.run(time.Second)
		g := s.host.byPeer[0]
		switch seed % 3 {
		case 0:
			a.link.Urgent.Write(wire.Kind(random.IntN(4)), junk())
		case 1:
			g.link.Bulk.Write(wire.Kind(random.IntN(9)), junk())
		default:
			s.host.port.add(0, wire.Seal(slices.Concat([]byte{partUpdate, 100}, junk()), g.key))
		}
		require.NoError(t, s.net.Transport(0).Send(hostPeer, append([]byte{marker}, junk()...)))
		s.run(time.Second / 2)
		s.requireView(good)
	}
}

func TestAMistakeInTheSetUpIsNamed(t *testing.T) {
	for want, change := range map[string]func(*stage){
		"Game.View is nil":          func(s *stage) { s.game.View = nil },
		"Game.Hears is nil":         func(s *stage) { s.game.Hears = nil },
		"Game.Effects[0] is nil or": func(s *stage) { s.game.Effects = []any{&chime{}} },
		"Game.LookBack is 241":      func(s *stage) { s.game.LookBack = 241 },
		"Config.Transport is nil":   func(s *stage) { s.config.Transport = nil },
		"match.AuthorityAt(1000)":   func(s *stage) { s.config.Authority = match.Authority{} },
		"Budget is 45":              func(s *stage) { s.thin.Budget = 45 },
		"UpdateRate is -1":          func(s *stage) { s.thin.UpdateRate = -1 },
		"names player 2":            func(s *stage) { s.thin.Players[2] = 5 },
		"must be the host":          func(s *stage) { s.config.Players[1] = 1 },
		"names peer 0 twice":        func(s *stage) { s.thin.Watchers = []match.Peer{0} },
		"would see everything":      func(s *stage) { s.config.Watchers = []match.Peer{0} },
	} {
		s := newStage(t, 1, 2, 0, clean)
		change(s)
		_, err := NewHost(s.game, s.config, s.thin)
		require.ErrorContains(t, err, want)
	}
	s := newStage(t, 1, 1, 0, clean)
	_, err := NewClient(Game[world, pad, string]{Game: s.game.Game}, ClientConfig{})
	require.ErrorContains(t, err, "no fixed size")
	_, err = NewClient(s.game, ClientConfig{Transport: s.net.Transport(0)})
	require.ErrorContains(t, err, "name the host")
}

func TestAViewThatListsAThingTwiceEndsTheMatchWithTheCause(t *testing.T) {
	s := newStage(t, 1, 1, 0, clean)
	s.game.View = func(_ *world, _ Viewer, view *View[dot]) {
		view.Add(7, dot{}, 1)
		view.Add(7, dot{}, 1)
	}
	a := s.open().join(0)
	var err error
	for range 60 {
		s.net.Advance(frameTime)
		_, err = s.host.Update(s.net.Now(), nil)
		s.updateClients()
	}
	require.ErrorContains(t, err, "it lists thing 7 twice")
	require.ErrorIs(t, a.err, match.ErrAuthorityLost)
}
