package replica

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/state/plan"
	"github.com/framelock-go/framelock/internal/state/stepper"
	"github.com/framelock-go/framelock/match"
)

const (
	maxValue    = 128     // bytes of a thing's value
	maxThings   = 1 << 14 // in one view
	maxPriority = 1_000_000
	maxBody     = ledger.MaxInline // bytes of a command or an effect
)

// Game is a game, and what its thin clients get of it. V is what a client knows of one thing: a plain
// value of a fixed size of at most 128 bytes, which may hold floats. Only the bytes that change are
// sent, so small integers are the cheapest.
type Game[S, I, V any] struct {
	match.Game[S, I]

	// View lists what a client may see of a confirmed state, at most 16,384 things. It runs at the host
	// before each update of that client, and must not change the state.
	View func(state *S, viewer Viewer, view *View[V])

	// Move, if set, does to a player's own thing what Step does to it with one frame's input. The
	// client runs it at once, so that the thing answers without a round trip.
	Move func(own *V, input I)

	// Effects declares the types of Tick.Emit and Tick.EmitConfirmed that thin clients may be told of,
	// by one value of each. They are plain values of at most 900 bytes. Others are never sent.
	Effects []any

	// Hears says whether a client is told of an effect. It is required with Effects. The state is the
	// newest, which may be a few frames after the effect's.
	Hears func(state *S, viewer Viewer, effect any) bool

	// LookBack is the most frames by which Tick.Seen lies before Tick.Frame, whatever a client claims:
	// as many as Step keeps old positions for, and at most match.MaxDelay.
	LookBack int
}

// Viewer is the client that a view is for.
type Viewer struct {
	Peer   match.Peer
	Player int // -1 for a watcher
}

const noPlayer = -1

// ID names a thing for as long as it exists. The game picks it, and small ones are the cheapest.
type ID uint64

// View takes the things that one client may see. It is valid until Game.View returns.
type View[V any] struct {
	codec   *plan.Typed[V]
	mirror  *mirror
	value   V // a field, so that Add's argument stays off the heap
	encoded []byte
}

// Add lists a thing. Of two that keep changing, one with twice the priority is sent twice as often.
// A priority counts as at least 1 and at most 1,000,000. To list an id twice ends the match with an error.
func (v *View[V]) Add(id ID, value V, priority int) { v.list(id, &value, priority) }

// Own lists the thing that the viewer's inputs move. It is in every update, and the client runs
// Game.Move on it. A view has one at most.
func (v *View[V]) Own(id ID, value V) { v.mirror.setOwn(v.list(id, &value, maxPriority)) }

func (v *View[V]) list(id ID, value *V, priority int) (slot int) {
	v.value = *value
	v.encoded = v.codec.Append(v.encoded[:0], &v.value)
	return v.mirror.list(id, v.encoded, min(max(priority, 1), maxPriority))
}

// Appeared is a client's event: a thing has entered its view.
type Appeared struct{ ID ID }

func (e Appeared) String() string { return fmt.Sprintf("thing %d appeared", e.ID) }

// Vanished is a client's event: a thing has left its view, or the world.
type Vanished struct{ ID ID }

func (e Vanished) String() string { return fmt.Sprintf("thing %d vanished", e.ID) }

// rules is a game with the codecs of its types.
type rules[S, I, V any] struct {
	Game[S, I, V]
	base        *stepper.Rules[S, I]
	value       *plan.Typed[V]
	valueSize   int
	effects     []*plan.Plan
	effectTypes []reflect.Type
}

func compile[S, I, V any](game Game[S, I, V]) (*rules[S, I, V], error) {
	base, err := stepper.Compile(game.Game)
	if err != nil {
		return nil, err
	}
	value, err := plan.WithFloats(reflect.TypeFor[V]())
	if err != nil {
		return nil, fmt.Errorf("replica: a thing is a plain value: %w", err)
	}
	size, fixed := value.FixedSize()
	switch {
	case !fixed:
		return nil, fmt.Errorf("replica: the thing type %v holds a slice or a string, so it has no fixed size; use an array, or an effect", reflect.TypeFor[V]())
	case size > maxValue:
		return nil, fmt.Errorf("replica: the thing type %v is %d bytes, over the limit of %d; use smaller fields, or several things", reflect.TypeFor[V](), size, maxValue)
	case game.LookBack < 0 || game.LookBack > match.MaxDelay:
		return nil, fmt.Errorf("replica: Game.LookBack is %d; it must be 0 to %d", game.LookBack, match.MaxDelay)
	}
	r := &rules[S, I, V]{Game: game, base: base, value: &plan.Typed[V]{Plan: value}, valueSize: size}
	for i, effect := range game.Effects {
		t := reflect.TypeOf(effect)
		if t == nil || t.Kind() == reflect.Pointer || slices.Contains(r.effectTypes, t) {
			return nil, fmt.Errorf("replica: Game.Effects[%d] is nil or a pointer, or repeats a type; give one value of each type, such as Bang{}", i)
		}
		codec, err := plan.WithFloats(t)
		if err != nil {
			return nil, fmt.Errorf("replica: Game.Effects[%d]: %w", i, err)
		}
		r.effects = append(r.effects, codec)
		r.effectTypes = append(r.effectTypes, t)
	}
	return r, nil
}

// checkForHost demands the functions that only a host calls.
func (r *rules[S, I, V]) checkForHost() error {
	switch {
	case r.View == nil:
		return errors.New("replica: Game.View is nil; a host needs it to know what each client may see")
	case len(r.effects) > 0 && r.Hears == nil:
		return errors.New("replica: Game.Effects is set and Game.Hears is nil; say who may be told of each effect")
	}
	return nil
}
