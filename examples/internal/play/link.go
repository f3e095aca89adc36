package play

import (
	"errors"
	"flag"
	"time"

	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/simnet"
)

// Link is the flags -lag and -loss.
type Link struct {
	Lag  time.Duration
	Loss float64
}

// Declare adds the flags.
func (l *Link) Declare(flags *flag.FlagSet) {
	flags.DurationVar(&l.Lag, "lag", 0, "delay added to the packets that reach each peer, such as 50ms")
	flags.Float64Var(&l.Loss, "loss", 0, "the `share` to lose of the packets that reach each peer, such as 0.1")
}

// Check returns a Usage error for values that no match could be played on.
func (l Link) Check() error {
	return errors.Join(Within("lag", l.Lag, 0, 4*time.Second), Within("loss", l.Loss, 0, 0.95))
}

// Over returns the transport with the faults added. They go on the way in, so that a peer's last
// packets are really sent when it closes.
func (l Link) Over(transport match.Transport, seed uint64) (match.Transport, error) {
	if l == (Link{}) {
		return transport, nil
	}
	wrapped := simnet.Wrap(transport, seed)
	return wrapped, wrapped.SetFaults(simnet.Faults{}, simnet.Faults{Delay: l.Lag, Loss: l.Loss})
}
