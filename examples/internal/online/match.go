// Package online is what the pages do alike with a match and a room: it turns a session's events and a
// party's members into what a player is told. The other half is site/shared/room.js.
package online

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/framelock-go/framelock/match"
)

// Kind is how a match stands.
type Kind string

// The kinds. Those from Finished on are final.
const (
	Starting Kind = "starting"
	Playing  Kind = "playing"
	Quiet    Kind = "quiet" // it waits for someone
	Cut      Kind = "cut"   // this page reaches no other player, and does not know that they left
	Finished Kind = "finished"
	Lost     Kind = "lost" // it ended while it was cut, so the others may have seen another end
	Desync   Kind = "desync"
	Failed   Kind = "failed"
)

// Status is what a page is told of its match.
type Status struct {
	Kind    Kind
	Detail  string // of a final kind
	Quiet   []int  // the players who are waited for
	Seconds int    // for how much longer
	Absent  []int  // the players who have left, and may come back
}

// Match is a page's side of one match. The zero value has not begun.
type Match[S, I any] struct {
	Session      match.Session[S, I]
	DesyncReport []byte

	self         match.Peer
	players      []match.Peer
	quiet        map[match.Peer]time.Duration // how much longer each is waited for
	absent       map[int]match.Reason
	reconnecting bool
	ending       *Status
}

// NewMatch takes over a session that was made with config.
func NewMatch[S, I any](session match.Session[S, I], config match.Config) Match[S, I] {
	m := Match[S, I]{Session: session, players: config.Players, quiet: map[match.Peer]time.Duration{}, absent: map[int]match.Reason{}}
	if config.Transport != nil {
		m.self = config.Transport.Self()
	}
	return m
}

// Player returns the first player at this page, or -1 if it watches.
func (m *Match[S, I]) Player() int { return slices.Index(m.players, m.self) }

// Started reports whether there is a state to draw.
func (m *Match[S, I]) Started() bool { return m.Session != nil && m.Session.Frame() >= 0 }

// Over reports whether the status is final.
func (m *Match[S, I]) Over() bool { return m.ending != nil }

// Update is the session's, while the match is not over.
func (m *Match[S, I]) Update(now time.Time, read func(player int, frame int64) I) []match.Event {
	if m.Session == nil || m.Over() {
		return nil
	}
	events, err := m.Session.Update(now, read)
	events = slices.Clone(events) // closing the session may reuse them
	for _, event := range events {
		m.hear(event)
	}
	peer, _ := errors.AsType[*match.PeerError](err)
	switch {
	case peer != nil && peer.Reason == match.ReasonTimeout:
		m.End(Lost, err.Error())
	case err != nil:
		m.End(Failed, err.Error())
	}
	return events
}

func (m *Match[S, I]) hear(event match.Event) {
	switch e := event.(type) {
	case match.Quiet:
		m.quiet[e.Peer] = e.Remaining
	case match.Back:
		delete(m.quiet, e.Peer)
		delete(m.absent, slices.Index(m.players, e.Peer)) // only the room had said that it left
	case match.Left:
		delete(m.quiet, m.players[e.Player])
		if _, known := m.absent[e.Player]; !known {
			m.absent[e.Player] = m.Session.WhyLeft(e.Player).Reason
		}
	case match.Joined:
		delete(m.quiet, m.players[e.Player])
		delete(m.absent, e.Player)
	case match.Reconnecting:
		m.reconnecting = true
	case match.Reconnected:
		m.reconnecting = false
		clear(m.quiet)
	case match.Desync:
		m.DesyncReport = slices.Clone(e.Report)
		m.End(Desync, e.String())
	case match.Finished:
		if m.cut() {
			m.End(Lost, "")
		} else {
			m.End(Finished, fmt.Sprintf("agreed: frame %d hash %s", e.Frame, e.Hash))
		}
	}
}

// cut reports whether this page is without the other players, and one of them may be playing on.
func (m *Match[S, I]) cut() bool {
	if m.reconnecting {
		return true
	}
	silent := false
	for player, peer := range m.players {
		reason, absent := m.absent[player]
		switch {
		case peer == m.self:
		case !absent:
			return false
		case reason == match.ReasonTimeout:
			silent = true
		}
	}
	return silent
}

// End closes the session. It keeps the first reason that it is given.
func (m *Match[S, I]) End(kind Kind, detail string) {
	if m.Over() {
		return
	}
	m.ending = &Status{Kind: kind, Detail: detail}
	if m.Session != nil {
		_ = m.Session.Close() // it can only fail to write a recording, which is in memory
	}
}

// Close ends a match that the player has walked away from.
func (m *Match[S, I]) Close() { m.End(Failed, "You left the match.") }

// Status returns how the match stands.
func (m *Match[S, I]) Status() Status {
	switch {
	case m.Over():
		return *m.ending
	case !m.Started():
		return Status{Kind: Starting}
	case m.cut():
		return Status{Kind: Cut}
	}
	status := Status{Kind: Playing, Absent: slices.Sorted(maps.Keys(m.absent))}
	for player, peer := range m.players {
		remaining, quiet := m.quiet[peer]
		if quiet && !slices.Contains(status.Absent, player) {
			status.Kind = Quiet
			status.Quiet = append(status.Quiet, player)
			status.Seconds = max(status.Seconds, int(remaining.Round(time.Second).Seconds()))
		}
	}
	return status
}

// noteLeavers takes the room's word that a silent player has left, as when a closing tab's goodbye
// reached the server alone. Session.Drop would spare the others the timeout, but it would also keep
// a player who only reloads from taking the seat back.
func (m *Match[S, I]) noteLeavers(inRoom func(match.Peer) bool) {
	for player, peer := range m.players {
		_, quiet := m.quiet[peer]
		_, absent := m.absent[player]
		if (quiet || absent) && !inRoom(peer) {
			m.absent[player] = match.ReasonQuit
		}
	}
}
