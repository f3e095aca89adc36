package peers

import (
	"slices"

	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

// kick remembers a session that the game has dropped. A joiner that is turned away tries again under
// a new nonce, so a kick goes by the nonce that the session began with.
type kick struct {
	peer   match.Peer
	origin uint64 // 0 until the session has shown itself
	why    string
}

// Kick closes a link for good: the session is turned away again if it comes back.
func (s *Set) Kick(r *Remote, why string) {
	k := kick{peer: r.Peer, why: why}
	if r.Terms != nil {
		k.origin = r.Terms.Origin
	}
	s.kicked = append(s.kicked, k)
	s.Close(r, wire.Goodbye{Reason: wire.Kicked, Text: why})
}

// KickAbsent kicks the next session that comes from a peer.
func (s *Set) KickAbsent(peer match.Peer, why string) {
	s.kicked = append(s.kicked, kick{peer: peer, why: why})
}

func (s *Set) owesKick(peer match.Peer) bool {
	return slices.ContainsFunc(s.kicked, func(k kick) bool { return k.peer == peer && k.origin == 0 })
}

func (s *Set) kickAgain(r *Remote) {
	for i, k := range s.kicked {
		if k.peer == r.Peer && (k.origin == 0 || k.origin == r.Terms.Origin) {
			s.kicked[i].origin = r.Terms.Origin
			s.Close(r, wire.Goodbye{Reason: wire.Kicked, Text: k.why})
			return
		}
	}
}
