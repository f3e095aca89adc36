//go:build slow

package engine_test

import (
	"bytes"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/examples/duel/fight"
	"github.com/framelock-go/framelock/examples/duel/padfile"
	"github.com/framelock-go/framelock/internal/testkit/need"
	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/lockstep"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/simnet"
	"github.com/framelock-go/framelock/rollback"
	"github.com/framelock-go/framelock/snapshot"
)

func TestSlowTenHoursKeepTheHeap(t *testing.T) { keepsItsHeap(t, 10*time.Hour) }

const propagation = 20 * ms

// recordedLink is one direction of a real link.
type recordedLink struct {
	faults simnet.Faults
	slots  []time.Duration // when a packet may leave
}

func data(t *testing.T, name string) []byte {
	content, err := os.ReadFile(need.Data(t, name))
	require.NoError(t, err)
	return content
}

func readRecorded(t *testing.T, name string) (r recordedLink) {
	content := data(t, name)
	trace, err := simnet.ParseTrace(bytes.NewReader(content))
	require.NoError(t, err)
	r.faults = simnet.Faults{Delay: propagation, Trace: trace, Overhead: 140}
	for lap := range time.Duration(3) {
		for line := range strings.FieldsSeq(string(content)) {
			at, err := strconv.Atoi(line)
			require.NoError(t, err)
			r.slots = append(r.slots, lap*trace.Duration()+time.Duration(at)*ms)
		}
	}
	return r
}

// leastStalled plays an ideal protocol, whose every input arrives at the link's first chance and
// whose peers wake in that instant, and returns how much longer than its frames the match takes.
func leastStalled(links [2]recordedLink, frames, delay, window int) time.Duration {
	const period = second / 60
	var steps [2][]time.Duration
	for frame := range frames {
		for peer := range steps {
			at := time.Duration(0)
			if frame > 0 {
				at = steps[peer][frame-1] + period
			}
			if read := frame - window - delay; read >= 0 {
				slots := links[1-peer].slots
				slot, _ := slices.BinarySearch(slots, steps[1-peer][read])
				at = max(at, slots[slot]+propagation)
			}
			steps[peer] = append(steps[peer], at)
		}
	}
	return steps[0][frames-1] - time.Duration(frames-1)*period
}

func TestSlowRealPadsOverLTEFinishInAgreement(t *testing.T) {
	links := [2]recordedLink{readRecorded(t, "Verizon-LTE-short.up"), readRecorded(t, "Verizon-LTE-short.down")}
	codec, err := snapshot.NewCodec[fight.World]()
	require.NoError(t, err)
	for _, name := range []string{"melee-a.csv", "melee-b.csv"} {
		pads, err := padfile.Read(bytes.NewReader(data(t, name)))
		require.NoError(t, err)
		want := match.Finished{Frame: int64(len(pads)), Hash: codec.Hash(fight.Play(int64(len(pads)), pads.At))}
		for _, run := range []struct {
			mode  rig.Mode
			delay match.Delay
		}{{rig.Lockstep, match.FixedDelay(6)}, {rig.Lockstep, match.Delay{}}, {rig.Rollback, match.FixedDelay(2)}} {
			stats, lost, meanDelay := playRecorded(t, links, pads, run.mode, run.delay, want)
			if frames, fixed := run.delay.Fixed(); fixed {
				t.Logf("%s, %s, delay %d: stalled %.1f s, took %.1f s longer; the least is %.1f s", name, run.mode, frames,
					stats.Stalled.Seconds(), lost.Seconds(), leastStalled(links, len(pads), frames, stats.Window).Seconds())
			} else {
				stallsAMinute := float64(stats.Stalls) / float64(len(pads)) * 3600
				t.Logf("%s, %s, automatic delay: %.1f frames on average, %.0f stalls a minute, stalled %.1f s, took %.1f s longer",
					name, run.mode, meanDelay, stallsAMinute, stats.Stalled.Seconds(), lost.Seconds())
				assert.LessOrEqual(t, meanDelay, 8.0)
				assert.LessOrEqual(t, stallsAMinute, 20.0)
				_, lostIfFixed, _ := playRecorded(t, links, pads, run.mode, match.FixedDelay(int(meanDelay+0.5)), want)
				assert.LessOrEqual(t, lost, lostIfFixed*115/100+time.Duration(len(pads))*second/60/100)
			}
		}
	}
}

func playRecorded(t *testing.T, links [2]recordedLink, pads padfile.Pads, mode rig.Mode, delay match.Delay, want match.Finished) (stats match.Stats, lost time.Duration, meanDelay float64) {
	network, err := simnet.New(1, simnet.Faults{})
	require.NoError(t, err)
	var sessions [2]match.Session[fight.World, fight.Pad]
	for i := range sessions {
		peer := match.Peer(i)
		require.NoError(t, network.SetLink(peer, 1-peer, links[i].faults))
		config := match.Config{Transport: network.Transport(peer), Players: []match.Peer{0, 1}, Seed: 1, Settings: fight.Settings(want.Frame), InputDelay: delay}
		if sessions[i], err = lockstep.New(fight.Game, config); mode == rig.Rollback {
			sessions[i], err = rollback.New(fight.Game, config)
		}
		require.NoError(t, err)
	}
	var playing time.Duration
	for finished := 0; finished < 2; network.Advance(second / 60) {
		require.Less(t, network.Elapsed(), 5*time.Minute)
		if frame := sessions[0].Frame(); frame > 0 && frame < want.Frame {
			playing += second / 60
			meanDelay += float64(sessions[0].Stats().Delay+sessions[1].Stats().Delay) / 2
		}
		for _, s := range sessions {
			events, err := s.Update(network.Now(), pads.At)
			require.NoError(t, err)
			for _, event := range events {
				if _, ok := event.(match.Finished); ok {
					finished++
					assert.Equal(t, want, event)
				}
			}
		}
	}
	return sessions[0].Stats(), playing - time.Duration(want.Frame-1)*(second/60), meanDelay / float64(playing/(second/60))
}
