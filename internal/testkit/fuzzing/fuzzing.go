// Package fuzzing holds a parser to the time and the memory that its input can be worth.
package fuzzing

import (
	"runtime/metrics"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// These are so generous that only work out of all proportion passes them, on any machine.
const (
	maxTime  = 20 * time.Second
	maxBytes = 1 << 30
)

// Bound fails a fuzz target's run that takes too long, or allocates too much in all. Call it first.
func Bound(t *testing.T) {
	before := allocated()
	watchdog := time.AfterFunc(maxTime, func() { panic(t.Name() + ": this input takes too long") })
	t.Cleanup(func() {
		watchdog.Stop()
		assert.LessOrEqual(t, allocated()-before, uint64(maxBytes), "this input takes too much memory")
	})
}

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
