package history

import (
	"slices"

	"github.com/framelock-go/framelock/internal/state/codec"
	"github.com/framelock-go/framelock/internal/state/plan"
)

// keptTargets is how many structs a History keeps slice memory for.
const keptTargets = 8

// plainPath keeps a plain state as its bytes alone.
type plainPath[S any] struct {
	codec   *plan.Typed[S]
	store   *store
	pieces  plan.Pieces
	targets []*target[S]
}

// target is a struct that has been restored, with the memory of its slices.
type target[S any] struct {
	state  *S
	memory plan.Memory
}

func (p *plainPath[S]) Size() int { return p.pieces.Size() }

func (p *plainPath[S]) Save(state *S) error {
	if view, ok := p.codec.View(state); ok && p.store.frames.Len() > 0 {
		p.store.saveWhole(view)
		return nil
	}
	return p.savePieces(state)
}

func (p *plainPath[S]) savePieces(state *S) (err error) {
	defer plan.Catch(&err)
	p.store.save(p.codec.Split(state, &p.pieces))
	return nil
}

func (p *plainPath[S]) Rewind(frame int64, state *S) error {
	view, flat := p.codec.View(state)
	p.store.rewind(frame, view)
	if !flat {
		p.load(frame, state)
	}
	return nil
}

func (p *plainPath[S]) Release(frame int64) { p.store.release(frame) }

func (p *plainPath[S]) Append(dst []byte, frame int64) []byte { return p.store.append(dst, frame) }

func (p *plainPath[S]) Copy(frame int64, into *codec.Instance[S], _ bool) error {
	p.load(frame, into.State)
	return nil
}

func (p *plainPath[S]) load(frame int64, into *S) {
	if view, ok := p.codec.View(into); ok {
		p.Append(view[:0], frame)
		return
	}
	data := p.pieces.Buffer()
	*data = p.Append((*data)[:0], frame)
	p.codec.Restore(into, *data, p.memoryOf(into))
}

func (p *plainPath[S]) memoryOf(state *S) *plan.Memory {
	for _, t := range p.targets {
		if t.state == state {
			return &t.memory
		}
	}
	if len(p.targets) == keptTargets {
		p.targets = slices.Delete(p.targets, 0, 1)
	}
	p.targets = append(p.targets, &target[S]{state: state})
	return &p.targets[len(p.targets)-1].memory
}
