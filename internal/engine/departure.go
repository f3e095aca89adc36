package engine

import (
	"slices"

	"github.com/framelock-go/framelock/internal/courier"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/internal/network/link"
	"github.com/framelock-go/framelock/match"
)

// The survivors of a mesh hold different amounts of a leaver's lane, and one may have confirmed the
// most. So each stops listening to those it has given up, and reports them with how much it holds.
// It gives up whomever another reports, and forwards what another lacks. The leavers' lanes are cut
// at the largest report, once every survivor has reported all of them and those inputs are here.

// secondHand is the reason of a member that only follows another's report.
const secondHand = "the others gave it up"

// departure is a member's part in that agreement.
type departure struct {
	gone      bool
	forwarded map[int]int64 // as a leaver: by survivor, how much of its lane this peer has sent there

	report   []holding // as a survivor: its newest
	reported int       // which of this peer's reports it has been sent
}

type holding struct {
	id  int
	end int64
}

func (d *departure) readReport(r *field.Reader) {
	d.report = d.report[:0]
	for r.Len() > 0 && len(d.report) < 8*match.MaxPlayers {
		d.report = append(d.report, holding{id: ledger.ReadID(r), end: r.Frame()})
	}
}

func (d *departure) holds(leaver *fellow) (end int64, reported bool) {
	i := slices.IndexFunc(d.report, func(h holding) bool { return h.id == leaver.ID })
	if i < 0 {
		return 0, false
	}
	return d.report[i].end, true
}

// giveUp stops listening to a member, for good.
func (m *mesh) giveUp(f *fellow, why string) {
	if f.gone {
		return
	}
	f.gone, f.forwarded = true, map[int]int64{}
	m.reports++
	for _, r := range m.remotes {
		if r.Peer == f.Peer && r.Nonce == f.Nonce {
			m.expel(r, why)
			r.held, r.comparing = false, false
		}
	}
}

func (f *fellow) undecided() bool { return f.gone && f.cut == ledger.Never }

func (m *mesh) undecided() bool { return slices.ContainsFunc(m.fellows, (*fellow).undecided) }

func (f *fellow) reachable() bool { return !f.gone && f.opening && !f.remote.Closed() }

// tell sends a message to every survivor.
func (m *mesh) tell(kind link.Kind, payload []byte) {
	for _, f := range m.fellows {
		if f.reachable() {
			f.remote.Urgent.Write(kind, payload)
		}
	}
}

func (m *mesh) agreeOnDepartures() {
	for _, f := range m.fellows {
		for i := 0; i < len(f.report) && !f.gone; i++ {
			// A member that no row has admitted here yet is given up once one has.
			if leaver := m.fellowByID(f.report[i].id); leaver != nil && leaver != f {
				m.giveUp(leaver, secondHand)
			}
		}
	}
	if !slices.ContainsFunc(m.fellows, func(f *fellow) bool { return f.gone }) {
		return
	}
	for _, f := range m.fellows {
		if f.reachable() {
			m.report(f)
		}
	}
	if m.undecided() && !m.doomed() && !slices.ContainsFunc(m.fellows, func(f *fellow) bool { return !f.gone && m.owesReport(f) }) {
		m.decide()
	}
}

// doomed reports whether a diagnosis is about to end the match. Those who have left over it must not
// be stepped as forfeits meanwhile.
func (m *mesh) doomed() bool {
	return slices.ContainsFunc(m.fellows, func(f *fellow) bool {
		q := f.inquiry()
		return q != nil && (q.fatal || q.mine != nil && m.cfg.Repair.Times() == 0)
	})
}

// report brings a survivor up to date: this peer's report if it has changed, and the leavers' inputs
// that the survivor lacks.
func (m *mesh) report(to *fellow) {
	r := to.remote
	if to.reported != m.reports {
		var report []byte
		for _, leaver := range m.fellows {
			if leaver.gone {
				report = field.AppendCount(field.AppendCount(report, leaver.ID), leaver.rows.End())
			}
		}
		to.reported = m.reports
		r.Urgent.Write(msgReport, report)
	}
	for _, leaver := range m.fellows {
		end, reported := to.holds(leaver)
		if !leaver.gone || !reported {
			continue
		}
		for frame := max(end, leaver.forwarded[to.ID], leaver.rows.Start()); frame < leaver.rows.End(); frame++ {
			head := field.AppendCount(field.AppendCount(field.AppendCount(nil, leaver.ID), frame), len(leaver.Seats))
			r.Urgent.Write(msgForward, r.rows.Append(head, leaver.rows.At(frame)))
			leaver.forwarded[to.ID] = frame + 1
		}
	}
}

func (m *mesh) takeForward(r *remote, reader *field.Reader) courier.Outcome {
	leaver, frame := m.fellowByID(ledger.ReadID(reader)), reader.Frame()
	width := m.schema.width(reader.Int(match.MaxPlayers))
	parse := func(row *ledger.Row) courier.Outcome { return r.rows.Parse(reader, row) }
	if leaver != nil && leaver.undecided() && frame == leaver.rows.End() {
		return m.extendLane(r, leaver.lane, false, parse)
	}
	return parse(&ledger.Row{Cells: make([]byte, width)}) // another survivor was quicker
}

// owesReport reports whether a survivor has yet to name a leaver, or to forward what it named.
func (m *mesh) owesReport(f *fellow) bool {
	return slices.ContainsFunc(m.fellows, func(leaver *fellow) bool {
		end, reported := f.holds(leaver)
		return leaver.undecided() && (!reported || end > leaver.rows.End())
	})
}

// decide cuts the leavers' lanes where they end here, which by now is the largest report.
func (m *mesh) decide() {
	for _, leaver := range m.fellows {
		if leaver.undecided() {
			leaver.cut, m.play.guess.changed = leaver.rows.End(), true
		}
	}
	for _, f := range m.fellows {
		f.owedSince, f.stuckSince = m.now, m.now
	}
}

// forgetLeavers drops those whose departure every survivor has confirmed.
func (m *mesh) forgetLeavers() {
	past := func(l *lane) bool { return l.Cut < m.play.agreed }
	if slices.ContainsFunc(m.play.guess.lanes, past) {
		m.play.guess.lanes = slices.DeleteFunc(m.play.guess.lanes, past)
		m.fellows = slices.DeleteFunc(m.fellows, func(f *fellow) bool { return past(f.lane) })
	}
}
