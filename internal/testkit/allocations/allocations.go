// Package allocations counts them exactly, for tests that allow none.
package allocations

import (
	"runtime/debug"
	"testing"
)

// InSecondRun does some work twice, and returns the allocations of the second time. A mean over many
// short runs would round a rare one away.
func InSecondRun(work func()) int {
	// The count is the whole process's. While the runtime's scavenger has memory to give back, its timer may allocate.
	debug.FreeOSMemory()
	return int(testing.AllocsPerRun(1, work))
}
