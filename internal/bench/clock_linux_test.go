package bench

import (
	"time"

	"golang.org/x/sys/unix"
)

// spent returns the processor time that this process has used, which other programs do not add to.
func spent() time.Duration {
	var t unix.Timespec
	if err := unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &t); err != nil {
		panic(err)
	}
	return time.Duration(t.Nano())
}
