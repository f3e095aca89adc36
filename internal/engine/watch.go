package engine

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

// watch is what a mesh knows of how well a member keeps up.
type watch struct {
	patience
	progress   int64         // grows whenever it delivers something awaited
	stuckSince time.Duration // as owedSince, but no excuse moves it
	suspects   []int         // the members that it is waiting for
	spurned    error         // set once it has said that it goes on without this peer
}

// holdsUp reports whether the match is waiting for this member's input, hash or report.
func (m *mesh) holdsUp(f *fellow) bool {
	p := m.play
	switch {
	case f.gone:
		return p.stalled && f.awaited(p.log.End())
	case p.finished():
		return f.matched() < p.confirmed()
	case m.undecided():
		return m.owesReport(f)
	}
	return p.stalled && (f.awaited(p.log.End()) && m.local.lane.rows.End() > p.log.End() || f.matched()+maxLead <= p.confirmed())
}

// watchFellows gives up those who have been silent, or held up the match, for too long.
func (m *mesh) watchFellows() {
	var scratch [16]byte
	suspects := scratch[:0]
	for _, f := range m.fellows {
		if f.gone {
			continue
		}
		m.trackDebt(f)
		if deadline := m.wait(&f.patience, f.Peer, f.remote, m.timeoutOf(f)); m.now >= deadline && m.now >= deadline+m.deference(f) {
			m.giveUp(f, fmt.Sprintf("peer %d waited %v for it", m.cfg.self, m.timeoutOf(f)))
		} else if f.quiet {
			suspects = field.AppendCount(suspects, f.ID)
		}
	}
	if !bytes.Equal(suspects, m.suspects) {
		m.suspects = append(m.suspects[:0], suspects...)
		m.tell(msgSuspects, m.suspects)
	}
	m.checkSpurned()
}

func (m *mesh) timeoutOf(f *fellow) time.Duration {
	switch {
	case f.rows.End() > f.From:
		return m.cfg.Timeout
	case f.Late():
		return m.joinTimeout()
	}
	return m.cfg.StartTimeout
}

// trackDebt times how long a member has held up the match. One that is itself waiting for a third
// withholds nothing, but it cannot say so for ever.
func (m *mesh) trackDebt(f *fellow) {
	progress := f.rows.End() + int64(m.reports)
	if m.play.finished() || f.matched()+maxLead <= m.play.confirmed() {
		progress = f.matched() + int64(m.reports)
	}
	inquiring := f.inquiry() != nil
	if progress != f.progress || inquiring || f.remote != nil && !m.holdsUp(f) {
		f.progress, f.owedSince, f.stuckSince = progress, m.now, m.now
	} else if len(f.suspects) > 0 {
		if slices.ContainsFunc(m.fellows, func(third *fellow) bool { return third != f && !third.gone && third.extended > m.now }) {
			f.stuckSince = m.now
		}
		f.owedSince = min(m.now, f.stuckSince+m.cfg.Timeout+m.grace())
	}
}

func (m *mesh) grace() time.Duration { return min(m.cfg.Timeout/2, 3*time.Second) }

// deference returns how much longer to wait before giving up a member that others still hear. When
// only the link between two has failed, each would report the other, and both be lost. So the
// later member waits, and by then the rest have settled on losing it.
func (m *mesh) deference(f *fellow) time.Duration {
	if f.ID < m.local.lane.ID && slices.ContainsFunc(m.fellows, func(third *fellow) bool {
		return third != f && !third.gone && !third.quiet && !slices.Contains(third.suspects, f.ID)
	}) {
		return m.grace()
	}
	return 0
}

// checkSpurned ends this session if someone has gone on without it, and nobody with it.
func (m *mesh) checkSpurned() {
	var verdict error
	for _, f := range m.fellows {
		if f.spurned == nil && !f.gone && !f.quiet {
			return
		}
		if f.spurned != nil && (verdict == nil || f.remote.Goodbye.Text != secondHand) {
			verdict = f.spurned
		}
	}
	if verdict != nil {
		m.fail(verdict, wire.Left)
	}
}

func (m *mesh) fellowByID(id int) *fellow {
	for _, f := range m.fellows {
		if f.ID == id && f.Cut == ledger.Never {
			return f
		}
	}
	return nil
}

func (m *mesh) fellowOf(peer match.Peer) *fellow {
	for _, f := range m.fellows {
		if f.Peer == peer && !f.gone {
			return f
		}
	}
	return nil
}

func (m *mesh) drop(peer match.Peer, why string) bool {
	f := m.fellowOf(peer)
	if f != nil {
		m.giveUp(f, why)
	}
	return f != nil
}

func (m *mesh) extend(peer match.Peer, wait time.Duration) bool {
	if m.fellowOf(peer) == nil {
		return false
	}
	m.grant(peer, wait)
	m.tell(msgExtend, appendExtension(peer, wait))
	return true
}

func (m *mesh) grant(peer match.Peer, wait time.Duration) {
	if peer == m.cfg.self {
		m.spared = max(m.spared, m.now+wait)
	} else if f := m.fellowOf(peer); f != nil {
		f.extend(m.now + wait)
	}
}

func appendExtension(peer match.Peer, wait time.Duration) []byte {
	return field.AppendCount(binary.LittleEndian.AppendUint32(nil, uint32(peer)), wait.Milliseconds())
}

func readExtension(r *field.Reader) (match.Peer, time.Duration) {
	return match.Peer(r.Uint32()), time.Duration(r.Count(maxExtension.Milliseconds())) * time.Millisecond
}
