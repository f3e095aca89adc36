package replay_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/record"
	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/simnet"
	"github.com/framelock-go/framelock/replay"
)

var lossy = simnet.Faults{Delay: 30 * time.Millisecond, Loss: 0.05}

func records(p *rig.Peer)            { p.Config.Record = new(bytes.Buffer) }
func recordingOf(p *rig.Peer) []byte { return p.Config.Record.(*bytes.Buffer).Bytes() }

// inEveryShape gives a match with no peers yet, in each mode, as a mesh and under player 0's authority.
func inEveryShape(t *testing.T, players int, test func(t *testing.T, m *rig.Match)) {
	for _, mode := range rig.Modes {
		for name, authority := range map[string]match.Authority{"mesh": {}, "authority": match.AuthorityAt(0)} {
			t.Run(fmt.Sprint(mode, " ", name), func(t *testing.T) {
				m := rig.New(t, 1, mode, players, lossy)
				m.Config.Authority = authority
				test(t, m)
			})
		}
	}
}

func healAt(frame int64) func(*rig.World, *testTick) {
	return func(w *rig.World, _ *testTick) {
		if w.Frame == frame {
			w.Units[17].HP++
		}
	}
}

func TestEachPeersReplayHoldsCommandsDeparturesJoinsAndRates(t *testing.T) {
	inEveryShape(t, 3, func(t *testing.T, m *rig.Match) {
		m.Rules.Frames, m.Config.Players, m.Config.Watchers = 900, append(m.Config.Players, match.OpenSeat), []match.Peer{9}
		m.Config.Seed = 0 // drawn by the peers, so that only the file knows it
		m.AddAll(records)
		m.Start()
		first, leaver := m.Peers[0], m.Peers[2]
		require.NoError(t, first.Session.Send(0, rig.Order{Data: []byte("hold")}))
		require.NoError(t, m.Peers[1].Session.Send(1, rig.Order{Data: bytes.Repeat([]byte("long"), 3000)}))
		m.Run(2 * time.Second)
		leaver.Close()
		m.Run(time.Second)
		late := m.Add(7, records, func(p *rig.Peer) {
			p.Config.Join, p.Config.Players[3], p.Config.Choices = true, 7, map[int]string{3: "green"}
		})
		watcher := m.Add(9, records)
		m.Run(3 * time.Second)
		require.NoError(t, first.Session.SetTickRate(120))
		m.End(time.Minute)

		for _, p := range []*rig.Peer{first, m.Peers[1], late, watcher} {
			r := opened(t, m.Rules.Game(), recordingOf(p))
			require.NoError(t, r.Verify(), "peer %d", p.ID)
			assert.Equal(t, first.Finished.Hash, r.Hash())
			assert.Equal(t, p.First, r.Info().First)
			assert.True(t, r.Info().Finished)
			assert.Equal(t, 120, r.TickRate())
		}
		assert.Positive(t, late.First)

		r := opened(t, m.Rules.Game(), recordingOf(first))
		faster := rig.EventsOf[match.RateChanged](first)[0]
		assert.Equal(t, []match.Event{rig.EventsOf[match.Left](first)[0], rig.EventsOf[match.Joined](first)[0], faster}, r.Info().Events)
		assert.InDelta(t, float64(faster.Frame)/60+float64(900-faster.Frame)/120, r.Info().Duration.Seconds(), 0.001)
		assert.Equal(t, 60, r.TickRate())
		commands := 0
		for tick, err := r.Step(); !errors.Is(err, io.EOF); tick, err = r.Step() {
			require.NoError(t, err)
			seen := rig.Tick{Inputs: tick.Inputs, Commands: tick.Commands, Arrivals: tick.Arrivals}
			seen.Absent = slices.DeleteFunc([]int{0, 1, 2, 3}, tick.Present)
			require.True(t, seen.Equal(first.Tick(tick.Frame)), "frame %d", tick.Frame)
			commands += len(tick.Commands)
		}
		assert.Equal(t, 2, commands)

		r = opened(t, m.Rules.Game(), recordingOf(leaver))
		require.NoError(t, r.Verify())
		assert.Equal(t, leaver.Confirmed, r.Frame())
		assert.False(t, r.Info().Finished || r.Info().Cut)
	})
}

func TestAReplayGoesThroughARepair(t *testing.T) {
	for _, c := range []struct {
		hashEvery      int
		wrong, noticed int64
	}{{1, 100, 100}, {1, 600, 600}, {7, 100, 105}, {7, 598, 602}, {1, 700, 700}} {
		inEveryShape(t, 3, func(t *testing.T, m *rig.Match) {
			m.Rules.Frames, m.Config.Repair, m.Config.HashEvery = 700, match.RepairFromMajority(1), c.hashEvery
			m.AddAll(records)
			m.Peers[2].Tamper = healAt(c.wrong)
			m.End(time.Minute)
			m.Agree(m.Peers...)

			for _, p := range m.Peers {
				r := opened(t, m.Rules.Game(), recordingOf(p))
				require.NoError(t, r.Verify(), "%+v at peer %d", c, p.ID)
				assert.Equal(t, p.Finished.Hash, r.Hash())
			}
			buggy := after(m.Rules.Game(), healAt(c.wrong))
			r := opened(t, buggy, recordingOf(m.Peers[2]))
			assert.Equal(t, []match.Event{match.Repaired{Peer: 2, Frame: c.noticed}}, r.Info().Events)
			require.NoError(t, r.Verify(), "the code that was repaired also plays its own replay")
			require.NoError(t, r.SeekTo(c.noticed-1))
			_, err := r.Step()
			require.NoError(t, err)
			assert.EqualValues(t, 40, r.State().Units[17].HP, "a step takes the repair")
		})
	}
}

func TestEachPeerHoldsAReportThatOpensAlone(t *testing.T) {
	inEveryShape(t, 2, func(t *testing.T, m *rig.Match) {
		m.Rules.Frames = 1000
		m.AddAll(records)
		m.Peers[1].Tamper = healAt(777)
		m.End(time.Minute)
		games := []testGame{m.Rules.Game(), after(m.Rules.Game(), healAt(777))}

		for i, p := range m.Peers {
			desync := rig.EventsOf[match.Desync](p)[0]
			file, err := record.Open(bytes.NewReader(desync.Report), int64(len(desync.Report)))
			require.NoError(t, err)
			assert.Equal(t, m.Config.Seed, file.Setup.Seed)
			here, there := file.Desync.Sides[0], file.Desync.Sides[1]
			assert.Equal(t, []any{p.ID, 1 - p.ID, record.Platform(), record.Platform()}, []any{here.Peer, there.Peer, here.Platform, there.Platform})
			ours, errOurs := file.SideState(0)
			theirs, errTheirs := file.SideState(1)
			require.NoError(t, errors.Join(errOurs, errTheirs))
			differences, err := file.State.Diff(ours, theirs, 0)
			require.NoError(t, err)
			assert.Equal(t, fmt.Sprintf("[{Units[17].HP %d %d}]", 40+i, 41-i), fmt.Sprint(differences))

			// The report repeats the desync, and so does the replay.
			want := fmt.Sprintf("replay: frame 777 differs from the recording: Units[17].HP is %d here and %d in the file", 41-i, 40+i)
			require.NoError(t, opened(t, games[i], desync.Report).Verify())
			require.EqualError(t, opened(t, games[1-i], desync.Report).Verify(), want)
			require.NoError(t, opened(t, games[i], recordingOf(p)).Verify())
			if p.Err != nil {
				require.EqualError(t, opened(t, games[1-i], recordingOf(p)).Verify(), want)
			}
		}
	})
}

func TestTheReportOfFrame0PutsInitToTheTest(t *testing.T) {
	m := rig.New(t, 1, rig.Rollback, 2, lossy)
	sound := m.Rules.Game()
	m.Add(0)
	m.Add(1, func(p *rig.Peer) {
		p.Forgetful = true
		p.Game.Init = func(w *rig.World, setup match.Setup) {
			sound.Init(w, setup)
			w.Units[17].HP++
		}
	})
	m.End(time.Minute)
	report := rig.EventsOf[match.Desync](m.Peers[0])[0].Report
	require.NoError(t, opened(t, sound, report).Verify())
	require.ErrorContains(t, opened(t, m.Peers[1].Game, report).Verify(), "frame 0 differs from the recording: Units[17].HP is 41 here")
}

func TestASessionThatPanicsLeavesAWholeReplay(t *testing.T) {
	inEveryShape(t, 2, func(t *testing.T, m *rig.Match) {
		m.AddAll(records)
		p := m.Peers[1]
		p.Tamper = func(w *rig.World, _ *testTick) {
			if w.Frame == 100 {
				panic("torn")
			}
		}
		m.Await(time.Minute, "the panic", func() bool { return p.Err != nil })
		r := opened(t, m.Rules.Game(), recordingOf(p))
		require.NoError(t, r.Verify())
		assert.False(t, r.Info().Cut)
		assert.Greater(t, r.Frame(), int64(80))
	})
}

func TestARunningMatchIsNeverASecondAheadOfItsFile(t *testing.T) {
	inEveryShape(t, 2, func(t *testing.T, m *rig.Match) {
		m.AddAll(records)
		m.Start()
		for range 30 {
			m.Run(130 * time.Millisecond)
			for _, p := range m.Peers {
				info := opened(t, m.Rules.Game(), recordingOf(p)).Info()
				require.True(t, info.Cut)
				require.Less(t, p.Session.Frame()-info.Last, int64(60))
			}
		}
	})
}

// fullDisk takes so many bytes, and then fails.
type fullDisk struct {
	bytes.Buffer
	room, refused int
}

var errFull = errors.New("no space left")

func (d *fullDisk) Write(p []byte) (int, error) {
	n, _ := d.Buffer.Write(p[:min(len(p), d.room-d.Len())])
	if n < len(p) {
		d.refused++
		return n, errFull
	}
	return n, nil
}

func (*fullDisk) Close() error { return nil }

func TestAFailingWriterIsReportedOnceAndTheMatchGoesOn(t *testing.T) {
	game := rig.Rules{Frames: 700}.Game()
	whole, hashes := recorded(t, game, match.Config{})
	for _, room := range []int{0, 2000, len(whole) - 1} {
		disk := &fullDisk{room: room}
		events := playLocally(t, game, match.Config{Record: disk}, pad, nil)
		require.Len(t, events, 3)
		require.ErrorIs(t, events[1].(match.RecordFailed).Err, errFull)
		assert.Equal(t, match.Finished{Frame: 700, Hash: hashes[700]}, events[2])
		assert.Equal(t, 1, disk.refused)

		r, err := read(game, disk.Bytes())
		if room == 0 {
			require.ErrorIs(t, err, replay.ErrCut)
			continue
		}
		require.NoError(t, r.Verify())
		assert.True(t, r.Info().Cut)
		assert.Positive(t, r.Frame())
	}
}
