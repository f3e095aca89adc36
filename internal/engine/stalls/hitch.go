package stalls

import (
	"time"

	"github.com/framelock-go/framelock/internal/engine/pace"
	"github.com/framelock-go/framelock/match"
)

// loop judges the game's loop by the times between its calls, since the engine has no clock to time Step with.
type loop struct {
	steps int // that the last Update made

	last    turn          // the Update before that
	other   turn          // the newest one with another number of steps than last
	perStep time.Duration // a step cannot lately have taken longer
	older   time.Duration // the gap before last's
}

// turn is one Update, and the time from it to the next.
type turn struct {
	steps int
	gap   time.Duration
}

// called takes the time since the last Update. If that is a hitch, it returns by how much, and why.
func (l *loop) called(gap time.Duration, clock *pace.Clock, threshold time.Duration) (excess time.Duration, cause match.Cause) {
	// A loop that is always slow has no hitches, unless it is too slow to keep up.
	usual := max(clock.LoopTime(), min(l.last.gap, l.older))
	usual = min(usual, time.Duration(clock.StepsAllowed())*clock.Period())
	l.note(turn{l.steps, gap})
	l.steps = 0
	if gap-usual < max(threshold, min(usual, 2*noticeable)) {
		return 0, 0
	}
	if l.growsWithSteps() {
		return gap - usual, match.CauseStep
	}
	return gap - usual, match.CauseMachine
}

func (l *loop) note(t turn) {
	if t.steps != l.last.steps {
		l.other = l.last
	}
	l.older, l.last = l.last.gap, t
	if t.steps == 0 {
		return
	}
	bound := t.gap / time.Duration(t.steps)
	if l.perStep > 0 {
		bound = min(bound, 2*l.perStep) // one long gap says nothing of Step
	}
	l.perStep = bound
}

// growsWithSteps reports whether the steps explain at least half of the last gap. Each must have been
// slow for some Updates, and an Update with fewer of them quicker.
func (l *loop) growsWithSteps() bool {
	if l.last.steps == l.other.steps {
		return false
	}
	slope := (l.last.gap - l.other.gap) / time.Duration(l.last.steps-l.other.steps)
	return min(slope, l.perStep)*time.Duration(l.last.steps) >= l.last.gap/2
}

// worstHitch keeps the longest hitch of each of the last ten seconds.
type worstHitch [10]struct {
	second time.Duration
	gap    time.Duration
}

func (w *worstHitch) note(now, gap time.Duration) {
	second := now.Truncate(time.Second)
	slot := &w[int64(second/time.Second)%int64(len(w))]
	if slot.second != second {
		slot.second, slot.gap = second, 0
	}
	slot.gap = max(slot.gap, gap)
}

func (w *worstHitch) recent(now time.Duration) (worst time.Duration) {
	for _, slot := range w {
		if now-slot.second < time.Duration(len(w))*time.Second {
			worst = max(worst, slot.gap)
		}
	}
	return worst
}
