package partstest

import (
	"time"

	"github.com/framelock-go/framelock/internal/engine/pace"
)

// policy steps final rows only, at the delay that the set-up fixes.
type policy struct{ confirmed int64 }

func (*policy) Name() string { return "test" }

func (*policy) Plan(_ time.Duration, _ pace.Network, fixed int, _ bool) (delay, window int) {
	return fixed, 0
}

func (p *policy) Begin(frame int64, _ int) { p.confirmed = frame }

func (*policy) Revise(pace.Stage, bool) int { return 0 }

func (p *policy) Step(stage pace.Stage, _ int) bool {
	stepped := p.confirmed < stage.Final() && stage.Step(stage.Row(p.confirmed))
	if stepped {
		p.confirmed++
	}
	return stepped
}

func (p *policy) Confirmed() int64 { return p.confirmed }
