package timeline

import (
	"reflect"
	"slices"

	"github.com/framelock-go/framelock/internal/tick"
	"github.com/framelock-go/framelock/match"
)

// effects tells the game of each effect once, however often its frame is stepped.
type effects struct {
	emit      func(match.Event)
	pending   []effect // of the unconfirmed frames
	confirmed int64    // frames before this one are stepped again only by a repair, in silence
}

type effect struct {
	tick.Effect
	frame   int64
	doubted bool // its frame was taken back, and has not emitted it again
}

func (e *effects) stepped(frame int64, emitted []tick.Effect) {
	if frame < e.confirmed {
		return
	}
	for _, now := range emitted {
		i := slices.IndexFunc(e.pending, func(old effect) bool {
			return old.doubted && old.frame == frame && old.Confirmed == now.Confirmed && reflect.DeepEqual(old.Value, now.Value)
		})
		if i >= 0 {
			e.pending = slices.Delete(e.pending, i, i+1) // to the back, so that the final order holds
		} else if !now.Confirmed {
			e.emit(match.Effect{Frame: frame, Value: now.Value})
		}
		e.pending = append(e.pending, effect{Effect: now, frame: frame})
	}
}

func (e *effects) rewind(frame int64) {
	for i := range e.pending {
		if e.pending[i].frame >= frame {
			e.pending[i].doubted = true
		}
	}
}

func (e *effects) confirm(frame int64) {
	if e.confirmed = max(e.confirmed, frame); len(e.pending) == 0 {
		return
	}
	kept := e.pending[:0]
	for _, old := range e.pending {
		switch {
		case old.doubted && !old.Confirmed:
			e.emit(match.Canceled{Frame: old.frame, Value: old.Value})
		case old.doubted:
		case old.frame >= frame:
			kept = append(kept, old)
		case old.Confirmed:
			e.emit(match.Effect{Frame: old.frame, Value: old.Value})
		}
	}
	clear(e.pending[len(kept):])
	e.pending = kept
}

// EmitAgainFrom lets the steps from a confirmed frame on tell of their effects once more, for a local
// game that goes back in time.
func (t *Timeline[S, I]) EmitAgainFrom(frame int64) { t.effects.confirmed = frame }
