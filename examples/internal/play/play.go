// Package play is the part of a command-line example that is not the game: the loop that drives a
// session in real time, the check that all peers ended alike, and the lines that say so.
package play

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/framelock-go/framelock/match"
)

// poll is the time between two Updates. It is shorter than a frame since there is no screen to
// wait for, and a packet that waits for the next Update adds to the round trip.
const poll = 2 * time.Millisecond

// Side is one peer of a match.
type Side[S, I any] struct {
	Name    string // for errors and summaries, such as "peer 1"
	Session match.Session[S, I]
	Read    func(player int, frame int64) I

	// After, if set, runs after each Update, on the goroutine that drives this side.
	After func(events []match.Event)
}

// Run plays one side until the match finishes or fails, and closes its session.
func (s Side[S, I]) Run(ctx context.Context) (match.Finished, error) {
	defer s.Session.Close()
	ticker := time.NewTicker(poll)
	defer ticker.Stop()
	for {
		events, err := s.Session.Update(time.Now(), s.Read)
		if s.After != nil {
			s.After(events)
		}
		if err != nil {
			return match.Finished{}, fmt.Errorf("%s: %w", s.Name, err)
		}
		for _, event := range events {
			if finished, ok := event.(match.Finished); ok {
				return finished, nil
			}
		}
		select {
		case <-ctx.Done():
			return match.Finished{}, context.Cause(ctx)
		case <-ticker.C:
		}
	}
}

// Together runs each side on a goroutine of its own, and succeeds only if all of them finish on the
// same frame and hash.
func Together[S, I any](ctx context.Context, sides ...Side[S, I]) (match.Finished, error) {
	ends, errs := make([]match.Finished, len(sides)), make([]error, len(sides))
	var running sync.WaitGroup
	for i, side := range sides {
		running.Go(func() { ends[i], errs[i] = side.Run(ctx) })
	}
	running.Wait()
	if err := errors.Join(errs...); err != nil {
		if ctx.Err() != nil {
			err = context.Cause(ctx) // once, and not for each side
		}
		return match.Finished{}, err
	}
	for i, end := range ends {
		if end != ends[0] {
			return match.Finished{}, fmt.Errorf("the peers ended apart: %s %v, but %s %v", sides[0].Name, ends[0], sides[i].Name, end)
		}
	}
	return ends[0], nil
}

// Agreed prints the last line of every example.
func Agreed(w io.Writer, end match.Finished) error {
	_, err := fmt.Fprintf(w, "agreed: frame %d hash %s\n", end.Frame, end.Hash)
	return err
}

// Summary returns one line on how the match went for this side.
func (s Side[S, I]) Summary() string {
	stats := s.Session.Stats()
	var roundTrip time.Duration
	for _, peer := range stats.Peers {
		roundTrip = max(roundTrip, peer.RoundTrip)
	}
	return fmt.Sprintf("%s: %d frames, delay %d, %d rollbacks (deepest %d), %d stalls (%v), round trip %v, %d bytes sent, %d received",
		s.Name, max(s.Session.Frame(), 0), stats.Delay, stats.Rollbacks, stats.DeepestRollback, stats.Stalls, stats.Stalled.Round(time.Millisecond),
		roundTrip.Round(100*time.Microsecond), stats.BytesSent, stats.BytesReceived)
}
