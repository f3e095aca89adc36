package record

import (
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/snapshot"
)

// A key frame is written inside Update, so the longest of its calls is a hitch that the player may feel.
func BenchmarkKeyFrame(b *testing.B) {
	for _, percent := range []int{0, 10, 50, 100} {
		b.Run(fmt.Sprintf("4 MiB, %d%% not zero", percent), func(b *testing.B) {
			state, random := make([]byte, 4<<20), rand.New(rand.NewPCG(1, 1))
			for i := range state {
				if random.IntN(100) < percent {
					state[i] = byte(1 + random.IntN(16))
				}
			}
			w, row := NewWriter(io.Discard, Header{}), &ledger.Row{}
			w.KeyFrameEvery = KeyInterval
			w.KeyFrame(0, state)
			// Each frame's least time over the rounds, since other programs only ever add to it.
			least := slices.Repeat([]time.Duration{time.Hour}, KeyInterval)
			for range KeyInterval {
				w.Frame(row, snapshot.Hash{}, false)
			}
			for b.Loop() {
				for i := range least {
					began := time.Now()
					if w.WantsKeyFrame() {
						w.KeyFrame(w.frame, state)
					}
					w.Frame(row, snapshot.Hash{}, false)
					least[i] = min(least[i], time.Since(began))
				}
			}
			b.ReportMetric(slices.Max(least).Seconds()*1000, "longest-frame-ms")
		})
	}
}
