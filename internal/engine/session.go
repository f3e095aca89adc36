package engine

import (
	"cmp"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/internal/policy"
	"github.com/framelock-go/framelock/internal/state/stepper"
	"github.com/framelock-go/framelock/internal/state/timeline"
	"github.com/framelock-go/framelock/match"
)

// Session implements match.Session, which documents its methods.
type Session[S, I any] struct {
	core     core
	rules    *stepper.Rules[S, I]
	timeline *timeline.Timeline[S, I]
	called   time.Time
	updating bool
	closing  bool // Close was called from inside Update
}

// New checks a game and a set-up, and returns a session that has sent nothing yet. The inspector
// may be nil.
func New[S, I any](rules *stepper.Rules[S, I], config match.Config, mode policy.Policy, inspector timeline.Inspector[S]) (*Session[S, I], error) {
	cfg, err := newSettings(config)
	if err != nil {
		return nil, err
	}
	if cfg.StartState != nil && !rules.State.Valid(cfg.StartState) {
		return nil, errors.New("match: Config.StartState is not a state of this game; make it with snapshot's Codec.Append")
	}
	s := &Session[S, I]{rules: rules}
	s.timeline = timeline.New(rules, inspector, s.core.emit)
	if err := s.core.init(cfg, newSchema(rules, mode.Name()), s.timeline, mode); err != nil {
		return nil, err
	}
	return s, nil
}

// Update does the work that is due at now.
func (s *Session[S, I]) Update(now time.Time, read func(player int, frame int64) I) (events []match.Event, err error) {
	c := &s.core
	if s.updating {
		return nil, errors.New("match: Update was called from inside Update")
	}
	clear(c.events)
	if c.events, c.corrected = c.events[:0], 0; c.err != nil {
		return nil, c.err
	}
	var gap time.Duration
	if c.called {
		gap = max(0, now.Sub(s.called))
	}
	// A little back is two sources of one time, such as a ticker and time.Now. Far back is a clock
	// that was set, and waiting for it to come round again would freeze the match.
	if gap > 0 || !c.called || s.called.Sub(now) > time.Second {
		s.called = now
	}
	s.timeline.Reader, s.updating = read, true
	defer func() {
		s.updating = false
		if cause := recover(); cause != nil {
			s.recovered(cause)
		}
		if s.closing {
			_ = s.Close() // its error is already among the events
		}
		events, err = c.events, c.err
	}()
	c.update(gap)
	return nil, nil
}

// recovered ends the session on a panic in the game's code, and lets any other go on.
func (s *Session[S, I]) recovered(cause any) {
	function, frame := s.timeline.Running()
	function = cmp.Or(s.core.calling, function)
	var err error
	if failure, ok := cause.(timeline.Failure); ok {
		err = failure.Err
	} else if function == "" {
		panic(cause)
	} else if inner, ok := cause.(error); ok {
		err = fmt.Errorf("match: %s panicked at frame %d: %w\n\n%s", function, frame, inner, debug.Stack())
	} else {
		err = fmt.Errorf("match: %s panicked at frame %d: %v\n\n%s", function, frame, cause, debug.Stack())
	}
	s.core.end(err, wire.Goodbye{Reason: wire.Failed, Frame: frame})
}

// State returns the newest state.
func (s *Session[S, I]) State() *S { return s.timeline.State() }

// Frame returns the number of the newest state.
func (s *Session[S, I]) Frame() int64 { return s.timeline.Frame() }

// Confirmed returns the newest confirmed state.
func (s *Session[S, I]) Confirmed() (frame int64, state *S) {
	frame = -1
	if s.core.started {
		frame = s.core.play.confirmed()
	}
	return frame, s.timeline.Confirmed(frame)
}

// Previous returns the state before the newest, and the part of a frame that has passed.
func (s *Session[S, I]) Previous() (state *S, fraction float64) {
	fraction = 1
	if p := s.core.play; s.core.started && !p.stalled && !p.finished() && s.core.err == nil {
		fraction = s.core.clock.Fraction()
	}
	return s.timeline.Previous(), fraction
}

// Corrected returns how many frames the last Update took back.
func (s *Session[S, I]) Corrected() int { return s.core.corrected }

// Send queues a command.
func (s *Session[S, I]) Send(player int, command any) error {
	if err := s.core.usable(); err != nil {
		return err
	}
	if !slices.Contains(s.core.cfg.claim.Seats, player) {
		return fmt.Errorf("match: player %d does not play at this peer", player)
	}
	item, err := s.rules.Item(match.Command{Player: player, Value: command})
	if err != nil {
		return err
	}
	return s.core.local.queue(item)
}

// SetDelay changes the input delay.
func (s *Session[S, I]) SetDelay(delay match.Delay) error {
	if err := checkDelay(delay); err != nil {
		return fmt.Errorf("match: %w", err)
	}
	if err := s.core.usable(); err != nil {
		return err
	}
	s.core.cfg.InputDelay = delay
	s.core.replan(true)
	return nil
}

// SetTickRate changes the game's speed everywhere.
func (s *Session[S, I]) SetTickRate(perSecond int) error {
	if perSecond < 1 || perSecond > match.MaxTickRate {
		return fmt.Errorf("match: a tick rate of %d is out of range; it must be 1 to %d", perSecond, match.MaxTickRate)
	}
	leader, err := s.core.leader("SetTickRate")
	if err != nil {
		return err
	}
	return leader.note(ledger.RateItem(perSecond))
}

// Drop removes a peer.
func (s *Session[S, I]) Drop(peer match.Peer) error {
	c := &s.core
	if c.usable() == nil && c.dropGuest(peer) {
		return nil
	}
	leader, err := c.leader("Drop")
	if err == nil && !leader.drop(peer, fmt.Sprintf("peer %d dropped it", c.cfg.self)) {
		err = errNoSuchPeer(peer)
	}
	return err
}

// Extend waits longer for a peer.
func (s *Session[S, I]) Extend(peer match.Peer, wait time.Duration) error {
	if wait < 0 || wait > maxExtension {
		return fmt.Errorf("match: a wait of %v is out of range; it must be 0 to %v", wait, maxExtension)
	}
	err := s.core.usable()
	if err == nil && !s.core.role.extend(peer, wait) {
		err = errNoSuchPeer(peer)
	}
	return err
}

func errNoSuchPeer(peer match.Peer) error {
	return fmt.Errorf("match: peer %d is not another peer of the running match", peer)
}

// Stats returns the figures of the match.
func (s *Session[S, I]) Stats() match.Stats { return s.core.stats() }

// Close says goodbye, and returns the error of the replay's writer, if it had one.
func (s *Session[S, I]) Close() error {
	if s.closing = true; s.updating {
		return nil
	}
	s.core.end(fmt.Errorf("match: %w", match.ErrClosed), wire.Goodbye{Reason: wire.Left})
	return s.core.recorder.err
}
