package record

import (
	"fmt"
	"io"
	"math/rand/v2"
	"testing"
)

// A key frame is written inside Update, so its cost is a hitch that the player may feel.
func BenchmarkKeyFrame(b *testing.B) {
	for _, percent := range []int{0, 10, 50, 100} {
		b.Run(fmt.Sprintf("1 MiB, %d%% not zero", percent), func(b *testing.B) {
			state, random := make([]byte, 1<<20), rand.New(rand.NewPCG(1, 1))
			for i := range state {
				if random.IntN(100) < percent {
					state[i] = 1
				}
			}
			w := NewWriter(io.Discard, Header{})
			for b.Loop() {
				w.KeyFrame(0, state)
			}
		})
	}
}
