package engine

import (
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

// Forge makes a session send a message of a test's choosing on each of its links, as a peer with
// changed code could.
func (s *Session[S, I]) Forge(bulk bool, kind byte, payload []byte) {
	for _, r := range s.engine.Peers.All() {
		if stream := &r.Urgent; !r.Closed() {
			if bulk {
				stream = &r.Bulk
			}
			stream.Write(wire.Kind(kind), payload)
		}
	}
}

// Impersonate makes a session take another peer's player for its own in commands.
func (s *Session[S, I]) Impersonate(player int) {
	claim := &s.engine.Config.Claim
	claim.Seats = append([]int{player}, claim.Seats...)
}

// Withhold stops a session's clock, so that it reads no more inputs but keeps its links alive.
func (s *Session[S, I]) Withhold() { s.engine.Pace.Paused = true }

// HideHashes makes a session play on without sending its hashes.
func (s *Session[S, I]) HideHashes() {
	for _, r := range s.engine.Peers.All() {
		r.Hashes.Round++
		r.Hashes.Matched = 1 << 40
	}
}

// Trace has a function told of each message that the session takes.
func (s *Session[S, I]) Trace(trace func(from match.Peer, message wire.Message)) {
	s.engine.trace = trace
}

// ForgeSide is Forge for the side stream.
func (s *Session[S, I]) ForgeSide(kind wire.Kind, payload []byte) {
	for _, r := range s.engine.Peers.All() {
		r.Side.Write(kind, payload)
	}
}
