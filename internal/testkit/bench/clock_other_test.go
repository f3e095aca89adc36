//go:build !linux

package bench

import "time"

var began = time.Now()

// spent returns the time on the wall, so the machine should be idle.
func spent() time.Duration { return time.Since(began) }
