package simnet

import (
	"errors"
	"fmt"
	"time"
)

// Faults describe one direction of a link. The zero value delivers every packet at once.
//
// A packet first waits its turn at the bottleneck (Bandwidth or Trace), then may be lost, and then
// travels for Delay and its share of Jitter.
type Faults struct {
	Delay  time.Duration // one way: half of the round trip
	Jitter time.Duration // each packet takes up to this much longer, evenly spread, and keeps its order

	Loss    float64 // the share of packets lost, 0 to 1
	Burst   float64 // the mean number of packets in a run of losses; 0 means that losses are independent
	Repeat  float64 // the share of packets that arrive twice, 0 to 1
	Reorder float64 // the share of packets held back by up to 50 ms, for later ones to overtake

	Bandwidth int    // bytes a second; 0 means no limit
	Trace     *Trace // a recorded link, in place of Bandwidth; it starts when the network does
	Queue     int    // bytes that may wait at the bottleneck before more are dropped; 0 means 64 KiB
	Overhead  int    // bytes of headers that each packet adds at the bottleneck
}

const (
	holdBack     = 50 * time.Millisecond
	defaultQueue = 64 << 10

	// These bounds keep all sums of times and bytes far from overflow.
	maxDelay = 24 * time.Hour
	maxBytes = 1 << 30
)

func (f Faults) check() error {
	err := errors.Join(
		within("Delay", f.Delay, maxDelay),
		within("Jitter", f.Jitter, maxDelay),
		within("Loss", f.Loss, 1),
		within("Burst", f.Burst, 1e6),
		within("Repeat", f.Repeat, 1),
		within("Reorder", f.Reorder, 1),
		within("Bandwidth", f.Bandwidth, maxBytes),
		within("Queue", f.Queue, maxBytes),
		within("Overhead", f.Overhead, 1<<16),
	)
	switch {
	case err != nil:
		return err
	case f.Trace != nil && f.Bandwidth != 0:
		return errors.New("simnet: both Bandwidth and Trace are set; a link has one or the other")
	case f.Trace != nil && len(f.Trace.times) == 0:
		return errors.New("simnet: Trace is empty; make one with ParseTrace")
	}
	return nil
}

func within[T time.Duration | float64 | int](name string, value, limit T) error {
	if value >= 0 && value <= limit {
		return nil
	}
	return fmt.Errorf("simnet: %s is %v; use 0 to %v", name, value, limit)
}
