package engine

import "github.com/framelock-go/framelock/internal/network/link"

// Forge makes a session send a message of a test's choosing on each of its links, as a peer with
// changed code could.
func (s *Session[S, I]) Forge(bulk bool, kind byte, payload []byte) {
	for _, r := range s.core.remotes {
		if stream := &r.Urgent; !r.Closed() {
			if bulk {
				stream = &r.Bulk
			}
			stream.Write(link.Kind(kind), payload)
		}
	}
}

// Impersonate makes a session take another peer's player for its own in commands.
func (s *Session[S, I]) Impersonate(player int) {
	s.core.cfg.claim.Seats = append([]int{player}, s.core.cfg.claim.Seats...)
}

// Withhold stops a session's clock, so that it reads no more inputs but keeps its links alive.
func (s *Session[S, I]) Withhold() { s.core.play.held = true }

// HideHashes makes a session play on without sending its hashes.
func (s *Session[S, I]) HideHashes() {
	for _, r := range s.core.remotes {
		r.hashes.Round++
		r.hashes.Matched = 1 << 40
	}
}
