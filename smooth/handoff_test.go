package smooth_test

import (
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/testkit/allocations"
	"github.com/framelock-go/framelock/lockstep"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/smooth"
)

// walk is a session whose state is its frame, plus what corrections have added.
type walk struct {
	frame     int64
	offset    float64
	corrected int

	previous, current float64
}

func (w *walk) Frame() int64   { return w.frame }
func (w *walk) Corrected() int { return w.corrected }

func (w *walk) State() *float64 {
	w.current = float64(w.frame) + w.offset
	return &w.current
}

func (w *walk) Previous() (*float64, float64) {
	w.previous = *w.State() - 1
	return &w.previous, 0
}

func copyNumber(picture, state *float64) { *picture = *state }
func number(picture *float64) float64    { return *picture }
func after(ms int) time.Time             { return time.Unix(0, 0).Add(time.Duration(ms) * time.Millisecond) }

func TestAHandoffMovesEvenlyAtThePaceOfItsFrames(t *testing.T) {
	for _, period := range []int{50, 80} {
		handoff := smooth.NewHandoff(copyNumber)
		for ms := 0; ms < 20*period; ms += 5 {
			handoff.Put(after(ms), &walk{frame: int64(ms / period)})
			if drawn := smooth.Read(handoff.Take(after(ms)), number).Value(); ms >= period {
				require.InDelta(t, float64(ms)/float64(period)-1, drawn, 1e-9, "at %d ms", ms)
			}
		}
	}
}

func TestAHandoffStandsThroughAStallAndThenKeepsItsPace(t *testing.T) {
	handoff := smooth.NewHandoff(copyNumber)
	drawn := func(ms int) float64 { return smooth.Read(handoff.Take(after(ms)), number).Value() }
	for frame := range 10 {
		handoff.Put(after(50*frame), &walk{frame: int64(frame)})
	}
	assert.InDelta(t, 8, drawn(449), 0, "a clock that was read just before the Put")
	assert.InDelta(t, 9, drawn(2000), 0)
	handoff.Put(after(2000), &walk{frame: 10})
	assert.InDelta(t, 9.5, drawn(2025), 0)
}

func TestAHandoffTellsOnceOfACorrectionThatNoPictureShowed(t *testing.T) {
	handoff := smooth.NewHandoff(copyNumber)
	var follower smooth.Follower[float64]
	draw := func(ms int) float64 { return follower.Draw(after(ms), smooth.Read(handoff.Take(after(ms)), number)) }
	handoff.Put(after(0), &walk{frame: 0})
	handoff.Put(after(50), &walk{frame: 1})
	require.InDelta(t, 0.8, draw(90), 1e-9)
	handoff.Put(after(95), &walk{frame: 1, offset: 40, corrected: 1})
	handoff.Put(after(100), &walk{frame: 2, offset: 40})
	assert.InDelta(t, 1, draw(100), 1e-9, "the jump of 40 is eased")
	assert.Zero(t, handoff.Take(after(110)).Corrected())

	handoff.Put(after(120), &walk{frame: 2, offset: 7, corrected: 2})
	taken := handoff.Take(after(125))
	assert.Equal(t, smooth.Sample[float64]{Frame: 2, Previous: 8, Current: 9, Fraction: 0.5, Corrected: true}, smooth.Read(taken, number))
}

func TestAHandoffFillsOnlyNewFramesAndAllocatesNothing(t *testing.T) {
	fills := 0
	handoff, session := smooth.NewHandoff(func(_, _ *float64) { fills++ }), &walk{frame: -1}
	handoff.Put(after(0), session)
	assert.EqualValues(t, -1, handoff.Take(after(0)).Frame())
	ms := 0
	assert.Zero(t, allocations.InSecondRun(func() {
		for range 1000 {
			session.frame = int64(ms / 50)
			handoff.Put(after(ms), session)
			handoff.Take(after(ms))
			ms += 5
		}
	}))
	assert.Equal(t, 2*200, fills)
}

// counting returns a match whose state has the number of its frame many times over.
func counting(t *testing.T) match.Session[[]int64, struct{}] {
	session, err := lockstep.New(match.Game[[]int64, struct{}]{
		Name: "count/1",
		Init: func(s *[]int64, _ match.Setup) { *s = make([]int64, 100) },
		Step: func(s *[]int64, _ *match.Tick[struct{}]) {
			for i := range *s {
				(*s)[i]++
			}
		},
	}, match.Config{Players: []match.Peer{0}, TickRate: 20})
	require.NoError(t, err)
	return session
}

func TestAnotherGoroutineDrawsOnlyWholePairsOfFrames(t *testing.T) {
	const last = 2000
	handoff := smooth.NewHandoff(func(picture, state *[]int64) { *picture = append((*picture)[:0], *state...) })
	session := counting(t)
	var stepping sync.WaitGroup
	defer stepping.Wait()
	stepping.Go(func() {
		for ms := 0; session.Frame() < last; ms += 25 {
			if _, err := session.Update(after(ms), nil); err != nil {
				t.Error(err)
				return
			}
			handoff.Put(after(ms), session)
		}
	})
	for frame := int64(-1); frame < last && !t.Failed(); runtime.Gosched() {
		taken := handoff.Take(after(0))
		require.GreaterOrEqual(t, taken.Frame(), frame)
		if frame = taken.Frame(); frame > 0 {
			previous, _ := taken.Previous()
			require.Equal(t, slices.Repeat([]int64{frame - 1}, 100), *previous)
			require.Equal(t, slices.Repeat([]int64{frame}, 100), *taken.State())
		}
	}
}
