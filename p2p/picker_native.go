//go:build !js

package p2p

import "time"

// picker chooses the pair of candidates between two native peers. ICE's own nomination takes a
// round trip and pion's next tick, 300 ms in all. Here the answerer takes the pair that it first
// hears a check on, and the offerer follows. Nomination goes on meanwhile, and covers a lost check.
type picker struct {
	offers  bool
	relayed bool      // the pair that it took last is
	took    time.Time // when it did
}

// take decides on the pair on which a check has arrived. answered says that our own checks get
// through there, and connected that ICE has a path, which it reports a moment late.
func (p *picker) take(now time.Time, relayed, answered, connected bool) bool {
	settled := connected || now.Sub(p.took) < pingEvery
	if (p.offers && !answered) || (settled && (relayed || !p.relayed)) {
		return false
	}
	p.relayed, p.took = relayed, now
	return true
}
