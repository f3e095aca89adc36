package engine_test

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/simnet"
	"github.com/framelock-go/framelock/replay"
	"github.com/framelock-go/framelock/rollback"
	"github.com/framelock-go/framelock/save"
	"github.com/framelock-go/framelock/training"
)

var resumeFaults = simnet.Faults{Delay: 20 * time.Millisecond, Loss: 0.02}

// inEveryResumingShape gives a match with no peers yet: in each mode, a mesh or under peer 0.
func inEveryResumingShape(t *testing.T, players int, test func(t *testing.T, m *rig.Match)) {
	for _, mode := range rig.Modes {
		for name, authority := range map[string]match.Authority{"mesh": {}, "authority": match.AuthorityAt(0)} {
			t.Run(string(mode)+" "+name, func(t *testing.T) {
				m := rig.New(t, 1, mode, players, resumeFaults)
				m.Config.Authority = authority
				test(t, m)
			})
		}
	}
}

func saveFrom(t *testing.T, session save.Saver) []byte {
	var file bytes.Buffer
	require.NoError(t, session.Save(&file))
	return file.Bytes()
}

// finishedSave plays a local match of three to its finish, after a change to it.
func finishedSave(t *testing.T, frames int64, change func(*rig.Match)) []byte {
	m := rig.New(t, 5, rig.Lockstep, 0, simnet.Faults{})
	m.Rules.Frames, m.Config.Players = frames, []match.Peer{0, 0, 0}
	if change != nil {
		change(m)
	}
	p := m.Add(0)
	m.End(time.Minute)
	p.Close()
	return saveFrom(t, p.Session)
}

func resumeAt(files map[match.Peer][]byte) func(*rig.Peer) {
	return func(p *rig.Peer) { p.Config.Resume = files[p.ID] }
}

func TestASavesSetUpTakesThePlaceOfConfigsAtEveryPeer(t *testing.T) {
	settings := strings.Repeat("a long level ", 10_000)
	file := finishedSave(t, 50, func(m *rig.Match) {
		m.Config.Seed, m.Config.Settings, m.Config.TickRate, m.Config.Choices = 77, settings, 30, map[int]string{1: "red"}
	})
	inEveryResumingShape(t, 3, func(t *testing.T, m *rig.Match) {
		m.Rules.Frames, m.Config.Watchers = 200, []match.Peer{8, 9}
		var recording bytes.Buffer
		m.AddAll(resumeAt(map[match.Peer][]byte{2: file}), func(p *rig.Peer) {
			p.Config.Seed, p.Config.TickRate, p.Config.Choices = uint64(p.ID), 40+int(p.ID), map[int]string{int(p.ID): "blue"}
		})
		m.Add(8, func(p *rig.Peer) { p.Config.Record = &recording })
		assert.Zero(t, m.Peers[0].Session.Setup())
		m.Start()
		m.Run(time.Second)
		m.Add(9, func(p *rig.Peer) { p.Config.Sources = []match.Peer{8} })
		m.End(time.Minute)
		m.Agree(m.Peers...)
		for _, p := range m.Peers {
			assert.True(t, assert.ObjectsAreEqual(match.Setup{Players: 3, Seed: 77, Settings: settings, Choices: []string{"", "red", ""}}, p.Session.Setup()), "peer %d", p.ID)
			assert.Equal(t, 30, p.Session.Stats().TickRate)
		}
		assert.EqualValues(t, 50, m.Peers[0].First, "it goes on although it had finished there")
		assert.NotEmpty(t, rig.EventsOf[match.Receiving](m.Peers[0]))

		r, err := replay.New(m.Rules.Game(), bytes.NewReader(recording.Bytes()), int64(recording.Len()))
		require.NoError(t, err)
		require.NoError(t, r.Verify())
		assert.True(t, r.Info().Loaded)
		assert.EqualValues(t, 50, r.Info().First)
	})
}

func TestASeatOfASaveMayBeLeftOpenOrGivenToANewcomer(t *testing.T) {
	file := finishedSave(t, 50, func(m *rig.Match) { m.Config.Players[1] = match.OpenSeat })
	inEveryResumingShape(t, 2, func(t *testing.T, m *rig.Match) {
		m.Rules.Frames, m.Config.Players = 400, append(m.Config.Players, match.OpenSeat)
		m.Add(0, resumeAt(map[match.Peer][]byte{0: file}))
		m.Add(1, func(p *rig.Peer) { p.Config.Choices = map[int]string{1: "green"} })
		m.Start()
		m.Run(time.Second)
		info, err := save.ReadInfo(saveFrom(t, m.Peers[1].Session))
		require.NoError(t, err)
		assert.Equal(t, []match.Peer{0, 1, match.OpenSeat}, info.Players)

		late := m.Add(7, func(p *rig.Peer) { p.Config.Join, p.Config.Players[2], p.Config.Seed = true, 7, 0 })
		m.End(time.Minute)
		m.Agree(m.Peers...)
		assert.True(t, late.Reads())
		assert.Equal(t, []match.Arrival{{Player: 1, Choice: "green"}}, m.Peers[0].Tick(50).Arrivals)
		assert.Equal(t, []int{2}, m.Peers[0].Tick(50).Absent)
	})
}

func TestPeersThatBringDifferentSavesAreRefused(t *testing.T) {
	files := map[match.Peer][]byte{1: finishedSave(t, 50, nil), 2: finishedSave(t, 51, nil)}
	inEveryResumingShape(t, 3, func(t *testing.T, m *rig.Match) {
		m.AddAll(resumeAt(files))
		m.End(10 * time.Second)
		for _, p := range m.Peers {
			require.ErrorIs(t, p.Err, match.ErrMismatch)
			require.ErrorContains(t, p.Err, "Config.Resume is the save")
			assert.EqualValues(t, -1, p.Session.Frame())
		}
	})
}

func TestEachPeersSaveOfOneFrameIsTheSameSave(t *testing.T) {
	inEveryResumingShape(t, 2, func(t *testing.T, m *rig.Match) {
		m.Rules.Frames = 60
		m.AddAll()
		m.End(time.Minute)
		files := map[match.Peer][]byte{0: saveFrom(t, m.Peers[0].Session), 1: saveFrom(t, m.Peers[1].Session)}

		again := rig.New(t, 2, m.Mode, 2, resumeFaults)
		again.Rules.Frames, again.Config.Authority = 90, m.Config.Authority
		again.AddAll(resumeAt(files))
		again.End(time.Minute)
		again.Agree(again.Peers...)
	})
}

func TestASlowDownloadOfASaveOutlastsTheStartTimeout(t *testing.T) {
	file := finishedSave(t, 5, func(m *rig.Match) { m.Rules.Terrain = 600_000 })
	inEveryResumingShape(t, 3, func(t *testing.T, m *rig.Match) {
		m.Rules.Frames, m.Config.StartTimeout = 30, 4*time.Second
		require.NoError(t, m.Net.SetLink(2, 0, simnet.Faults{Delay: 20 * time.Millisecond, Bandwidth: 60_000}))
		m.AddAll(resumeAt(map[match.Peer][]byte{2: file}))
		m.End(time.Minute)
		m.Agree(m.Peers...)
		assert.Greater(t, m.Net.Elapsed(), 8*time.Second)
	})
}

func TestTheSaveIsFetchedFromAnotherHolderIfTheFirstStartsAgain(t *testing.T) {
	file := finishedSave(t, 5, func(m *rig.Match) { m.Rules.Terrain = 600_000 })
	inEveryResumingShape(t, 3, func(_ *testing.T, m *rig.Match) {
		m.Rules.Frames = 30
		m.AddAll(resumeAt(map[match.Peer][]byte{1: file, 2: file}))
		m.Await(time.Minute, "the download", func() bool { return len(rig.EventsOf[match.Receiving](m.Peers[0])) > 0 })
		holder := m.Peers[rig.EventsOf[match.Receiving](m.Peers[0])[0].From]
		holder.Close()
		m.Add(holder.ID)
		m.End(time.Minute)
		m.Agree(m.Peers[0], m.Peers[3-holder.ID], m.Peers[3])
	})
}

func TestSaveWorksFromStartedOnWhateverEndsTheMatch(t *testing.T) {
	m := rig.New(t, 1, rig.Rollback, 2, resumeFaults)
	m.AddAll()
	p := m.Peers[1]
	require.ErrorContains(t, p.Session.Save(io.Discard), "before Started")
	p.Tamper = func(w *rig.World, _ *match.Tick[rig.Pad]) {
		if w.Frame == 40 {
			panic("torn")
		}
	}
	m.Await(time.Minute, "the panic", func() bool { return p.Err != nil })
	info, err := save.ReadInfo(saveFrom(t, p.Session))
	require.NoError(t, err)
	frame, state := p.Session.Confirmed()
	assert.Equal(t, []any{frame, m.Hash(state)}, []any{info.Frame, info.Hash})

	_, full := io.Pipe()
	require.NoError(t, full.Close())
	require.ErrorIs(t, p.Session.Save(full), io.ErrClosedPipe)
	require.ErrorContains(t, p.Session.Save(nil), "nil writer")
}

func resumeAs[S any](file []byte, name string, players int, migrate func(*S, match.Old) error) (*S, error) {
	game := match.Game[S, struct{}]{Name: name, Migrate: migrate, Step: func(*S, *match.Tick[struct{}]) {}}
	session, err := rollback.New(game, match.Config{Players: make([]match.Peer, players), Resume: file})
	if err != nil {
		return nil, err
	}
	_, err = session.Update(time.Unix(0, 0), nil)
	return session.State(), err
}

func TestASaveLoadsUnderNewTypesOrSaysWhyNot(t *testing.T) {
	file := finishedSave(t, 300, nil)
	type patched struct {
		Units []struct {
			Shield int
			Health int64 `snapshot:"was=HP"`
		}
		Frame int16
	}
	state, err := resumeAs[patched](file, "rig/2", 3, nil)
	require.NoError(t, err)
	assert.Equal(t, []int64{300, 40, 0}, []int64{int64(state.Frame), state.Units[19].Health, int64(state.Units[19].Shield)})

	type narrow struct{ Frame int8 }
	_, err = resumeAs[narrow](file, "rig/2", 3, nil)
	require.ErrorIs(t, err, save.ErrLayout)
	require.EqualError(t, err, "match: Config.Resume: another layout: Frame is 300, which does not fit int8; read it in Game.Migrate")
	_, err = resumeAs(file, "rig/2", 3, func(*narrow, match.Old) error { return nil })
	require.ErrorIs(t, err, save.ErrLayout, "a migration settles only what it reads")
	seconds, err := resumeAs(file, "rig/2", 3, func(n *narrow, old match.Old) error {
		var frames int64
		err := old.Read("Frame", &frames)
		n.Frame = int8(frames / 60)
		return err
	})
	require.NoError(t, err)
	assert.EqualValues(t, 5, seconds.Frame)

	refused := errors.New("too old")
	_, err = resumeAs(file, "rig/2", 3, func(*rig.World, match.Old) error { return refused })
	require.ErrorIs(t, err, refused, "a new name is enough for a migration to run")
	_, err = resumeAs(file, "rig/1", 3, func(*rig.World, match.Old) error { return refused })
	require.NoError(t, err)
	_, err = resumeAs(file, "rig/2", 3, func(*rig.World, match.Old) error { panic("oops") })
	require.ErrorContains(t, err, "panicked while migrating it: oops")
	_, err = resumeAs[patched](file, "other/1", 3, nil)
	require.ErrorIs(t, err, save.ErrGame)
	_, err = resumeAs[patched](file, "rig/1", 2, nil)
	require.ErrorContains(t, err, "it has 3 players, and Config.Players has 2")
	_, err = resumeAs[patched]([]byte{}, "rig/1", 3, nil)
	require.ErrorIs(t, err, save.ErrCut)
}

func TestAMatchGoesOnFromAnyFrameOfAReplay(t *testing.T) {
	var recording bytes.Buffer
	finishedSave(t, 100, func(m *rig.Match) { m.Config.Record, m.Config.Players[2] = &recording, match.OpenSeat })
	m := rig.New(t, 5, rig.Rollback, 2, resumeFaults)
	m.Rules.Frames, m.Config.Players = 100, append(m.Config.Players, match.OpenSeat)
	r, err := replay.New(m.Rules.Game(), bytes.NewReader(recording.Bytes()), int64(recording.Len()))
	require.NoError(t, err)
	require.NoError(t, r.SeekTo(33))
	file := saveFrom(t, r)
	info, err := save.ReadInfo(file)
	require.NoError(t, err)
	assert.Equal(t, m.Config.Players, info.Players)

	m.AddAll(resumeAt(map[match.Peer][]byte{1: file}))
	m.End(time.Minute)
	assert.Equal(t, r.Info().Hash, m.Peers[0].Finished.Hash)
}

func TestNewRefusesAMatchThatItsRecordingCouldNotHold(t *testing.T) {
	game := rig.Rules{}.Game()
	game.Name = strings.Repeat("n", 3<<20)
	_, err := rollback.New(game, match.Config{Players: []match.Peer{0}, Record: io.Discard})
	require.ErrorContains(t, err, "Config.Record cannot hold this match: the game's name and the layouts")
}

func TestTheSyncTestTakesASaveAndARewind(t *testing.T) {
	session, err := rollback.New(rig.Rules{}.Game(), match.Config{Players: make([]match.Peer, 3), Resume: finishedSave(t, 50, nil)}, rollback.CheckSync())
	require.NoError(t, err)
	for now := time.Unix(0, 0); session.Frame() < 100; now = now.Add(time.Second / 60) {
		_, err := session.Update(now, func(player int, frame int64) rig.Pad { return rig.PadAt(1, player, frame) })
		require.NoError(t, err)
	}
	controls, err := training.Of(session)
	require.NoError(t, err)
	for now := time.Unix(9, 0); session.Frame() < 150; now = now.Add(time.Second / 60) {
		_, err := session.Update(now, func(int, int64) rig.Pad { return rig.Pad{Stick: 1} })
		require.NoError(t, err)
		if now.Equal(time.Unix(9, 0)) {
			_, err = controls.Rewind(5)
			require.NoError(t, err)
		}
	}
	assert.Equal(t, session.Frame(), session.State().Frame)
}
