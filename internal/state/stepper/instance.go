package stepper

import (
	"reflect"
	"slices"

	"github.com/framelock-go/framelock/internal/state/codec"
	"github.com/framelock-go/framelock/internal/state/graph"
	"github.com/framelock-go/framelock/match"
)

// sharing is what all the graphs that Init makes of one set-up have in common.
type sharing struct {
	setup match.Setup
	graph.Shared
}

// NewState returns what Init leaves.
func (r *Rules[S, I]) NewState(setup match.Setup) *S { return r.init(new(S), setup) }

func (r *Rules[S, I]) init(state *S, setup match.Setup) *S {
	if r.Game.Init != nil {
		setup.Choices = slices.Clone(setup.Choices) // Init may keep it
		r.Game.Init(state, setup)
	}
	return state
}

// NewInstance is NewState for a state that may be overwritten from bytes.
func (r *Rules[S, I]) NewInstance(setup match.Setup) (*codec.Instance[S], error) {
	return r.Start(new(S), setup, nil)
}

// Start is NewInstance in a zero state of the caller's. It also fills spares, with states that can take
// copies of its snapshots. Init runs for the state itself last, in case it keeps a pointer to it.
//
// Of a graph, Init has to make two, to tell the objects that it makes from those that it finds.
func (r *Rules[S, I]) Start(state *S, setup match.Setup, spares []*codec.Instance[S]) (*codec.Instance[S], error) {
	var other *S
	spareStates := make([]*S, len(spares))
	for i := range spares {
		other = r.NewState(setup)
		spareStates[i] = other
	}
	unknown := r.State.Graph != nil && (r.sharing == nil || !reflect.DeepEqual(r.sharing.setup, setup))
	if unknown && other == nil {
		other = r.NewState(setup)
	}
	r.init(state, setup)

	var shared graph.Shared
	var err error
	if unknown {
		shared, err = r.State.Graph.Shared(other, state)
		if err != nil {
			return nil, err
		}
		r.sharing = &sharing{setup, shared}
	} else if r.sharing != nil {
		shared = r.sharing.Shared
	}
	for i := range spares {
		spares[i], err = r.State.NewSpare(spareStates[i], shared)
		if err != nil {
			return nil, err
		}
	}
	return r.State.NewInstance(state, shared)
}

// Restore overwrites a state from canonical bytes.
func (r *Rules[S, I]) Restore(instance *codec.Instance[S], data []byte) error {
	if err := instance.Load(data); err != nil {
		return err
	}
	r.Restored(instance.State)
	return nil
}

// Restored runs the game's hook, if any, on a state that has been overwritten.
func (r *Rules[S, I]) Restored(state *S) {
	if r.Game.Restored != nil {
		r.Game.Restored(state)
	}
}
