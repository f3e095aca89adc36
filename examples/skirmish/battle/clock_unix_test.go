//go:build unix

package battle

import (
	"syscall"
	"time"
)

// spent is the process's CPU time. By the wall's clock a busy machine would slow only the frames
// that outlast a time slice.
func spent() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
