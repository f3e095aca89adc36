package engine

import (
	"cmp"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/engine/announce"
	"github.com/framelock-go/framelock/internal/engine/game"
	"github.com/framelock-go/framelock/internal/engine/pace"
	"github.com/framelock-go/framelock/internal/engine/recent"
	"github.com/framelock-go/framelock/internal/engine/role"
	"github.com/framelock-go/framelock/internal/engine/setup"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/internal/state/stepper"
	"github.com/framelock-go/framelock/internal/state/timeline"
	"github.com/framelock-go/framelock/match"
)

// Session implements match.Session, which documents its methods.
type Session[S, I any] struct {
	engine   *engine
	rules    *stepper.Rules[S, I]
	timeline *timeline.Timeline[S, I]
	past     recent.Past
	outage   *outage // nil unless it is getting back into its match
	calledAt time.Time
	called   bool
	updating bool
	closing  bool // Close was called from inside Update
}

// New checks a game and a set-up, and returns a session that has sent nothing yet. The inspector
// may be nil.
func New[S, I any](rules *stepper.Rules[S, I], config match.Config, mode pace.Policy, inspector timeline.Inspector[S]) (*Session[S, I], error) {
	checked, err := setup.New(config)
	if err != nil {
		return nil, err
	}
	if checked.StartState != nil && !rules.State.Valid(checked.StartState) {
		return nil, errors.New("match: Config.StartState is not a state of this game; make it with snapshot's Codec.Append")
	}
	brought, err := prepareFiles(rules, checked)
	if err != nil {
		return nil, err
	}
	out := announce.New(checked.Logger, checked.Self)
	states := timeline.New(rules, inspector, out.Emit)
	parts, err := role.NewParts(checked, states, game.NewSchema(rules, mode.Name()), mode, out, brought)
	if err != nil {
		return nil, err
	}
	return &Session[S, I]{engine: newEngine(parts), rules: rules, timeline: states, past: recent.Past{Keep: checked.KeepLast}}, nil
}

// Update does the work that is due at now.
func (s *Session[S, I]) Update(now time.Time, read func(player int, frame int64) I) (events []match.Event, err error) {
	if s.updating {
		return nil, errors.New("match: Update was called from inside Update")
	}
	out := s.engine.Out
	out.Reset()
	s.engine.Runner.Corrected = 0
	if err := s.err(); err != nil {
		return nil, err
	}
	gap := s.elapsed(now)
	s.timeline.Reader, s.updating = read, true
	defer func() {
		s.updating = false
		if cause := recover(); cause != nil {
			s.recovered(cause)
		}
		if s.engine.Config.Reconnect > 0 {
			s.reconnect(gap)
		}
		if err := s.err(); err != nil {
			out.Log().Error("the session has ended", "error", err)
		}
		if s.closing {
			_ = s.Close() // its error is already among the events
		}
		events, err = out.Events(), s.err()
	}()
	s.active().update(gap)
	if s.engine.Ledger.Started() && !s.seeking() {
		s.past.Update(s.engine.Ledger, s.timeline)
	}
	return nil, nil
}

// err returns the error that has ended the session, or nil.
func (s *Session[S, I]) err() error { return s.active().Out.Err() }

// elapsed returns the time since the last Update. A now that is a little earlier comes from two
// sources of one time, such as a ticker and time.Now. One that is far earlier comes from a clock
// that was set, and waiting for it to come round again would freeze the match.
func (s *Session[S, I]) elapsed(now time.Time) time.Duration {
	gap := now.Sub(s.calledAt)
	if !s.called || gap < -time.Second {
		s.called, s.calledAt = true, now
		return 0
	}
	if gap > 0 {
		s.calledAt = now
	}
	return max(0, gap)
}

// recovered ends the session on a panic in the game's code, and lets any other go on.
func (s *Session[S, I]) recovered(cause any) {
	out := s.active().Out
	function, frame := s.timeline.Running()
	function = cmp.Or(out.Calling, function)
	goodbye := wire.Goodbye{Reason: wire.Failed, Frame: frame}
	if failure, ok := cause.(timeline.Failure); ok {
		out.EndUnwrapped(failure.Err, goodbye)
		return
	}
	if function == "" {
		panic(cause)
	}
	inner, ok := cause.(error)
	if !ok {
		inner = fmt.Errorf("%v", cause)
	}
	out.End(fmt.Errorf("%s panicked at frame %d: %w\n\n%s", function, frame, inner, debug.Stack()), goodbye)
}

// State returns the newest state.
func (s *Session[S, I]) State() *S { return s.timeline.State() }

// Frame returns the number of the newest state.
func (s *Session[S, I]) Frame() int64 { return s.timeline.Frame() }

// Confirmed returns the newest confirmed state.
func (s *Session[S, I]) Confirmed() (frame int64, state *S) {
	frame = -1
	if s.engine.Ledger.Started() {
		frame = s.engine.Ledger.Confirmed()
	}
	return frame, s.timeline.Confirmed(frame)
}

// Previous returns the state before the newest, and the part of a frame that has passed.
func (s *Session[S, I]) Previous() (state *S, fraction float64) {
	fraction = 1
	if e := s.engine; e.Ledger.Started() && !s.seeking() && !e.Pace.Stalled && !e.Pace.Held && !e.Ledger.Finished() && e.Out.Err() == nil {
		fraction = e.Pace.Clock.Fraction()
	}
	return s.timeline.Previous(), fraction
}

// Corrected returns how many frames the last Update took back.
func (s *Session[S, I]) Corrected() int { return s.engine.Runner.Corrected }

// Send queues a command.
func (s *Session[S, I]) Send(player int, command any) error {
	if err := s.usable(); err != nil {
		return err
	}
	if !slices.Contains(s.engine.Config.Claim.Seats, player) {
		return fmt.Errorf("match: player %d does not play at this peer", player)
	}
	item, err := s.rules.Item(match.Command{Player: player, Value: command})
	if err != nil {
		return err
	}
	return s.engine.Ledger.Own.Queue(item)
}

// SendMessage queues a message beside the match.
func (s *Session[S, I]) SendMessage(to []match.Peer, channel int, data []byte) error {
	if err := s.connected(); err != nil {
		return err
	}
	return s.engine.Talk.Send(to, channel, data)
}

// SetDelay changes the input delay.
func (s *Session[S, I]) SetDelay(delay match.Delay) error {
	if err := setup.CheckDelay(delay); err != nil {
		return fmt.Errorf("match: %w", err)
	}
	if err := s.usable(); err != nil {
		return err
	}
	s.engine.Config.InputDelay = delay
	s.engine.Runner.PickDelay()
	return nil
}

// SetTickRate changes the game's speed everywhere.
func (s *Session[S, I]) SetTickRate(perSecond int) error {
	if perSecond < 1 || perSecond > match.MaxTickRate {
		return fmt.Errorf("match: a tick rate of %d is out of range; it must be 1 to %d", perSecond, match.MaxTickRate)
	}
	if err := s.usable(); err != nil {
		return err
	}
	e := s.engine
	if e.Config.Watcher || !e.Ledger.Mesh() && !e.Ledger.Decides {
		return errors.New("match: SetTickRate is for a player of a mesh or for the authority")
	}
	return e.Ledger.Own.Propose(ledger.RateItem(perSecond))
}

// HandOver gives the authority to a successor.
func (s *Session[S, I]) HandOver() error {
	if err := s.usable(); err != nil {
		return err
	}
	if s.timeline.Seating != nil {
		return errors.New("match: a host of thin clients cannot hand over, since they play through it")
	}
	return s.engine.role.HandOver()
}

// Extend waits longer for a peer.
func (s *Session[S, I]) Extend(peer match.Peer, wait time.Duration) error {
	if wait < 0 || wait > wire.MaxExtension {
		return fmt.Errorf("match: a wait of %v is out of range; it must be 0 to %v", wait, wire.MaxExtension)
	}
	if err := s.usable(); err != nil {
		return err
	}
	e := s.engine
	authority, hosted := e.Ledger.Authority()
	switch {
	case e.Ledger.Decides && peer == e.Config.Self:
	case e.role.MayExtend(peer) || e.Feed.Serves(peer):
	case hosted && !e.Ledger.Decides && !e.Config.Watcher:
		return fmt.Errorf("match: a client may Extend the wait for its authority only, and that is peer %d", authority)
	default:
		return role.NoSuchPeer(peer)
	}
	e.Peers.Extend(peer, wait)
	return nil
}

// connected returns an error if the session has ended or is reconnecting.
func (s *Session[S, I]) connected() error {
	if s.seeking() {
		return fmt.Errorf("match: %w", match.ErrReconnecting)
	}
	return s.err()
}

// usable returns an error if the match is over for this peer, or out of its reach.
func (s *Session[S, I]) usable() error {
	if err := s.connected(); err != nil {
		return err
	}
	if s.engine.Ledger.Finished() {
		return errors.New("match: the match has finished")
	}
	return nil
}

// Stats returns the figures of the match.
func (s *Session[S, I]) Stats() match.Stats { return s.engine.stats() }

// Close says goodbye, and returns the error of the replay's writer, if it had one.
func (s *Session[S, I]) Close() error {
	s.closing = true
	if s.updating {
		return nil
	}
	if s.seeking() {
		s.endOutage()
		s.engine.Out.Overrule(fmt.Errorf("match: %w", match.ErrClosed))
	}
	s.engine.Out.End(match.ErrClosed, wire.Goodbye{Reason: wire.Left})
	return s.engine.Recorder.Err()
}
