package bench

import (
	"time"

	"golang.org/x/sys/unix"
)

// spent returns the processor time that this thread has used, which other programs do not add to. The
// caller has locked its goroutine to the thread.
func spent() time.Duration {
	var t unix.Timespec
	if err := unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &t); err != nil {
		panic(err)
	}
	return time.Duration(t.Nano())
}
