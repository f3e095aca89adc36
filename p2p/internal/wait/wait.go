// Package wait has the pauses that the client and the server share.
package wait

import (
	"context"
	"time"
)

// Sleep reports whether the time passed before ctx ended.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// Retry calls try until it succeeds, and returns its last error if ctx ends first. The pauses grow
// slowly, since each try may use up just one of a pool's dead connections.
func Retry(ctx context.Context, try func() error) error {
	for pause := time.Millisecond; ; pause += time.Millisecond {
		err := try()
		if err == nil || !Sleep(ctx, pause) {
			return err
		}
	}
}
