package rollback

import (
	"github.com/framelock-go/framelock/internal/engine/pace"
	"github.com/framelock-go/framelock/internal/ledger"
)

// mode is the rollback policy.
type mode struct {
	planner

	// used holds the rows that the unconfirmed frames were stepped with. It starts at the confirmed
	// state and ends at the newest.
	used *ledger.Log
}

func (*mode) Name() string { return "rollback" }

func (m *mode) Begin(frame int64, width int) { m.used = ledger.NewLog(frame, width) }

func (m *mode) Confirmed() int64 { return m.used.Start() }

// Revise rewinds to the first wrong guess, if there is one. It does so as soon as any input
// contradicts a guess, whether or not that frame is final yet, and however full the window is.
func (m *mode) Revise(stage pace.Stage, guessesChanged bool) (rewound int) {
	newest, final := m.used.End(), stage.Final()
	doubted := min(newest, final)
	if guessesChanged {
		doubted = newest
	}
	for frame := m.used.Start(); frame < doubted; frame++ {
		if !m.used.At(frame).StepsLike(stage.Row(frame)) {
			stage.Rewind(frame)
			m.used.Truncate(frame)
			for m.used.End() < newest {
				if !m.step(stage) {
					break // the match now finishes sooner
				}
			}
			rewound = int(newest - frame)
			break
		}
	}
	m.used.Release(final)
	return rewound
}

func (m *mode) Step(stage pace.Stage, window int) bool {
	frame, final := m.used.End(), stage.Final()
	if frame >= final+int64(window) || !m.step(stage) {
		return false
	}
	if frame == m.used.Start() && frame < final {
		m.used.Release(frame + 1)
	}
	return true
}

func (m *mode) step(stage pace.Stage) bool {
	row := stage.Row(m.used.End())
	if !stage.Step(row) {
		return false
	}
	m.used.Push().Set(row)
	return true
}
