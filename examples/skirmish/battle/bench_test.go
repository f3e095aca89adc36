package battle

import (
	"cmp"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/p2p/simnet"
	"github.com/framelock-go/framelock/snapshot"
)

// inAMelee has eight armies mixed in one crowd, so that every unit has an enemy in reach.
func inAMelee(units int) *table {
	t := newTable(MaxPlayers, units)
	t.Units.Clear()
	share := t.Armies[0].Strength
	t.Armies[0].Strength, t.Armies[0].Alive = units, 0
	t.muster(0, t.Field.Hill.Center)
	t.Armies[0].Strength, t.Armies[0].Alive = share, share
	for id, u := range t.Units.All() {
		u.Owner = uint8(id.Slot() % MaxPlayers)
	}
	return t
}

// atTheWall is inThePocket once the army has crowded up to the ends of the wall.
func atTheWall(units int) *table {
	t, _ := inThePocket(units)
	t.run(20)
	return t
}

// BenchmarkStepAndHash reports the mean time of the 40 frames that follow a scene, at two sizes. The
// sizes take turns at playing the same frames, and each frame counts with its best time, so that a
// busy machine treats both alike.
func BenchmarkStepAndHash(b *testing.B) {
	const frames = 40
	codec, err := snapshot.NewCodec[World]()
	require.NoError(b, err)
	for _, scene := range []struct {
		name string
		set  func(units int) *table
		busy func(*Unit) bool
	}{
		{"fighting", inAMelee, func(u *Unit) bool { return u.Reload > 0 }},
		{"wall", atTheWall, func(u *Unit) bool { return u.Order == March }},
	} {
		b.Run(scene.name, func(b *testing.B) {
			sizes := [...]int{1500, 15000}
			var best [len(sizes)][frames]time.Duration
			for b.Loop() {
				for i, units := range sizes {
					t := scene.set(units)
					for frame, before := range best[i] {
						start := spent()
						t.run(1)
						codec.Hash(&t.World)
						best[i][frame] = min(cmp.Or(before, time.Hour), spent()-start)
					}
					require.Greater(b, t.count(scene.busy), units*9/10, "the scene must last")
				}
			}
			var means [len(sizes)]float64
			for i, units := range sizes {
				for _, d := range best[i] {
					means[i] += d.Seconds() * 1000 / frames
				}
				b.ReportMetric(means[i], fmt.Sprint("ms/", units, "-units"))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(means[1]/means[0], "ratio")
		})
	}
}

// BenchmarkTraffic reports the bytes that a peer sends to one other each second, in a bots' match of
// ten seconds at a round trip of 80 ms. The greeting counts too.
func BenchmarkTraffic(b *testing.B) {
	const players, seconds = 2, 10
	for _, units := range []int{150, 1500, 15000} {
		b.Run(fmt.Sprint(units), func(b *testing.B) {
			var sent int64
			for b.Loop() {
				_, sent = playOver(b, simnet.Faults{Delay: 40 * time.Millisecond}, players, units, seconds*TickRate)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(sent)/players/seconds, "bytes/s")
		})
	}
}
