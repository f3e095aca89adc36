// Package announce is what a session tells its game: the events of each Update, and how it ended.
// A session is running until it has either finished or ended with an error. One that has finished
// goes on answering its peers, until Close ends it too.
package announce

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

// Announcer gathers the events of one Update.
type Announcer struct {
	// Ended is called once, when the session ends, with the goodbye for its peers.
	Ended func(wire.Goodbye)
	// Calling names the function of match.Config that is running, so that a panic can be laid to it.
	Calling string

	log      *slog.Logger
	events   *[]match.Event // shared with the siblings
	finished bool
	err      error
}

// New returns an announcer that also writes to a log.
func New(log *slog.Logger, self match.Peer) *Announcer {
	return &Announcer{log: log.With("peer", self), events: new([]match.Event), Ended: func(wire.Goodbye) {}}
}

// Sibling returns an announcer for another engine of the same session. It adds to the same events, and
// ends on its own.
func (a *Announcer) Sibling() *Announcer {
	return &Announcer{log: a.log, events: a.events, Ended: func(wire.Goodbye) {}}
}

// Log returns the logger, for what is no event.
func (a *Announcer) Log() *slog.Logger { return a.log }

// Events returns the events since Reset.
func (a *Announcer) Events() []match.Event { return *a.events }

// Reset forgets the events.
func (a *Announcer) Reset() {
	clear(*a.events)
	*a.events = (*a.events)[:0]
}

// Emit announces an event.
func (a *Announcer) Emit(event match.Event) {
	at := len(*a.events)
	switch event.(type) {
	case match.Canceled:
		// It comes before what replaces it, so that it cannot cut the new sound off.
		if first := slices.IndexFunc(*a.events, isEffect); first >= 0 {
			at = first
		}
	case match.Effect, match.Receiving, match.Message, match.MessageProgress:
	default:
		a.log.Info(event.String())
	}
	*a.events = slices.Insert(*a.events, at, event)
}

func isEffect(event match.Event) bool {
	_, is := event.(match.Effect)
	return is
}

// Finish announces that the match is over.
func (a *Announcer) Finish(event match.Finished) {
	a.finished = true
	a.Emit(event)
}

// Overrule puts another error in the place of the one that the session has ended with, or ends it.
func (a *Announcer) Overrule(err error) {
	a.EndUnwrapped(err, wire.Goodbye{Reason: wire.Left})
	a.err = err
}

// Finished reports whether Finish was called.
func (a *Announcer) Finished() bool { return a.finished }

// Running reports whether the session has neither finished nor ended.
func (a *Announcer) Running() bool { return a.err == nil && !a.finished }

// Err returns the error that ended the session, or nil.
func (a *Announcer) Err() error { return a.err }

// Fail ends a session whose match has not finished, and tells its peers that it has left.
func (a *Announcer) Fail(err error) {
	if !a.finished {
		a.End(err, wire.Goodbye{Reason: wire.Left, Why: ReasonOf(err)})
	}
}

// End makes err the session's last word, unless it has one.
func (a *Announcer) End(err error, goodbye wire.Goodbye) {
	a.EndUnwrapped(fmt.Errorf("match: %w", err), goodbye)
}

// EndUnwrapped is End for an error that already names the package it comes from.
func (a *Announcer) EndUnwrapped(err error, goodbye wire.Goodbye) {
	if a.err != nil {
		return
	}
	a.err = err
	a.Ended(goodbye)
}

// ReasonOf returns why an error puts this peer out of its match. Config.Reconnect follows ReasonTimeout, and no other.
func ReasonOf(err error) match.Reason {
	var cause *match.PeerError
	switch {
	case errors.Is(err, match.ErrDesync):
	case errors.As(err, &cause) && cause.Reason != 0:
		return cause.Reason
	case errors.Is(err, match.ErrDropped), errors.Is(err, match.ErrAuthorityLost), errors.Is(err, match.ErrTimeout):
		return match.ReasonTimeout
	}
	return match.ReasonFailed
}
