package record

import (
	"fmt"
	"io"
	"math/rand/v2"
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
			least := time.Hour // of the rounds, since other programs only ever add to it
			for b.Loop() {
				var longest time.Duration
				for range KeyInterval {
					began := time.Now()
					if w.WantsKeyFrame() {
						w.KeyFrame(w.frame, state)
					}
					w.Frame(row, snapshot.Hash{}, false)
					longest = max(longest, time.Since(began))
				}
				if w.frame > KeyInterval {
					least = min(least, longest)
				}
			}
			b.ReportMetric(least.Seconds()*1000, "longest-frame-ms")
		})
	}
}
