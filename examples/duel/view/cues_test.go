package view

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/framelock-go/framelock/examples/duel/fight"
	"github.com/framelock-go/framelock/match"
)

// threePunches walks the fighters together before each of three punches.
func threePunches(player int, frame int64) (pad fight.Pad) {
	if frame%100 >= 60 {
		pad.StickX = [2]int8{fight.MaxStick, -fight.MaxStick}[player]
	}
	switch {
	case player == 0 && (frame == 120 || frame == 320), player == 1 && frame == 220:
		pad.Buttons = fight.ButtonPunch
	case player == 1 && frame > 121 && frame < 124:
		pad.StickY = int8(frame - 121) // too slight to matter, but a wrong prediction each time
	case player == 1 && frame > 321 && frame < 340:
		pad.Buttons = fight.ButtonGuard
	}
	return pad
}

func TestAHitPlaysOncePlaysLateOrIsCancelled(t *testing.T) {
	var heard []string
	stepped := 0
	fightOver(t, 360, match.FixedDelay(0), threePunches, func(_ time.Time, s session, events []match.Event) {
		if newest := s.Frame() - 1; newest == 124 || newest > 124 && newest-int64(s.Corrected()) <= 124 {
			stepped++
		}
		for _, event := range events {
			switch e := event.(type) {
			case match.Effect:
				if cue := e.Value.(fight.Cue); cue.Kind == fight.Hit || cue.Kind == fight.Blocked {
					heard = append(heard, fmt.Sprintf("%d: %s on %d, late: %t", e.Frame, cue.Kind, cue.Player, e.Frame < s.Frame()-1))
				}
			case match.Canceled:
				heard = append(heard, fmt.Sprintf("%d: %s cancelled", e.Frame, e.Value.(fight.Cue).Kind))
			}
		}
	})
	assert.GreaterOrEqual(t, stepped, 3, "the first hit's frame")
	assert.ElementsMatch(t, []string{
		"124: hit on 1, late: false",
		"224: hit on 0, late: true",
		"324: hit on 1, late: false", "324: hit cancelled", "324: block on 1, late: true",
	}, heard)
}

func TestWhatIsHeardAndNotCancelledIsWhatHappened(t *testing.T) {
	const frames = 5000
	happened, bots := map[match.Effect]bool{}, fight.Bots(2)
	var world fight.World
	fight.Game.Init(&world, match.Setup{Players: 2, Settings: fight.Settings(frames)})
	for frame := range int64(frames) {
		tick := &match.Tick[fight.Pad]{Frame: frame, Inputs: []fight.Pad{bots(0, frame), bots(1, frame)}}
		fight.Game.Step(&world, tick)
		for _, value := range tick.Effects() {
			happened[match.Effect{Frame: frame, Value: value}] = true
		}
	}

	heard, cancelled := map[match.Effect]bool{}, 0
	fightOver(t, frames, match.FixedDelay(0), fight.Bots(2), func(_ time.Time, s session, events []match.Event) {
		confirmed, _ := s.Confirmed()
		for _, event := range events {
			switch e := event.(type) {
			case match.Effect:
				assert.False(t, heard[e], "heard twice: %v", e)
				assert.False(t, e.Value.(fight.Cue).Kind == fight.KnockOut && e.Frame >= confirmed, "heard too soon: %v", e)
				heard[e] = true
			case match.Canceled:
				assert.True(t, heard[match.Effect(e)], "never heard: %v", e)
				delete(heard, match.Effect(e))
				cancelled++
			}
		}
	})
	assert.Equal(t, happened, heard)
	assert.Positive(t, cancelled)
}
