package engine

import (
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/check"
	"github.com/framelock-go/framelock/internal/clock"
	"github.com/framelock-go/framelock/internal/ledger"
)

// A late member enters a mesh through a row that admits it. Then it and every other member open
// their lanes to each other. Until all have, any trouble undoes the admission, and it asks again.

func (m *mesh) notice(r *remote) (int, bool) {
	// The row must be agreed, reach the guest, and the guest's first input come back.
	slowest := r.RoundTrip
	for _, f := range m.fellows {
		if !f.gone && f.remote != nil {
			slowest = max(slowest, f.remote.RoundTrip)
		}
	}
	return int(m.clock.Frames(slowest*2)) + m.network(r).Slack() + 6, m.calm()
}

func (m *mesh) calm() bool {
	return m.joining == nil && !slices.ContainsFunc(m.fellows, func(f *fellow) bool {
		return f.gone && f.Cut == ledger.Never || f.inquiry() != nil
	})
}

// admit meets those whom the last row admitted. During a departure or a diagnosis, whose outcome
// must not depend on whether they count, they are given up at once, and will ask again.
func (m *mesh) admit() {
	calm := m.calm()
	for _, f := range m.meet(m.local.lane) {
		if !calm {
			m.giveUp(f, "the match was busy")
		}
	}
}

// connect finds the links to members that joined late, and opens this peer's lane to them.
func (m *mesh) connect() {
	for _, f := range m.fellows {
		if f.opening || f.gone {
			continue
		}
		i := slices.IndexFunc(m.remotes, func(r *remote) bool { return r.Peer == f.Peer && r.Nonce == f.Nonce && !r.Closed() })
		if i < 0 {
			m.table.Call(m.now, f.Peer)
			continue
		}
		r := m.remotes[i]
		if g := r.guest; r.party.inquiry != nil {
			m.giveUp(f, "its state differs")
			continue
		} else if g != nil && g.welcomed && g.next <= f.Admitted {
			continue // it needs its rows up to its admission first
		}
		f.remote, f.opening = r, true
		r.guest, r.held, r.comparing, r.Thrifty, r.lead = nil, true, false, false, clock.Lead{}
		round := r.hashes.Round
		r.hashes = check.NewComparer(max(f.Admitted, m.local.lane.Admitted) + 1)
		r.hashes.Round = round
		r.rows.RestartSending()
		r.Urgent.Write(msgOpen, nil)
	}
}

// takeSeat reports whether a peer that joins may start to play. It must not have a say in any
// departure before every member counts on it, so if one comes between, it starts over.
func (m *mesh) takeSeat() bool {
	all, trouble := true, m.now-m.joinedAt > m.joinTimeout()
	for _, f := range m.fellows {
		all = all && f.opened
		trouble = trouble || f.gone || f.spurned != nil || slices.ContainsFunc(f.report, func(h holding) bool {
			return m.fellowByID(h.id) != nil
		})
	}
	if trouble {
		m.local.lane, m.play.guess.lanes = nil, nil
		m.role = m.joining
		m.joining.startOver()
	} else if all {
		m.joining = nil
		m.replan(true)
		m.supply() // its clock may be past its first frame already
	}
	return all && !trouble
}

func (m *mesh) joinTimeout() time.Duration { return min(m.cfg.Timeout, 3*time.Second) }
