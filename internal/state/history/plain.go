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
	*parts
	codec   *plan.Typed[S]
	pending []byte
	targets []*target[S]
	saved   *loans // of the state that is being saved
	source  source
}

// target is a struct that has been saved or restored, with the memory of its slices.
type target[S any] struct {
	state  *S
	memory plan.Memory
	loans  loans
}

func (p *plainPath[S]) Size() int { return cap(p.pending) }

func (p *plainPath[S]) Save(state *S) error {
	if view, ok := p.codec.View(state); ok && p.first.frames.Len() > 0 {
		p.first.endFrame(view, nil)
		return nil
	}
	newest := p.first.newest()
	err := p.write(state)
	p.endFrame(p.pending)
	if err != nil && newest >= p.first.oldest {
		p.rewind(newest, nil)
	}
	return err
}

func (p *plainPath[S]) write(state *S) (err error) {
	defer plan.Catch(&err)
	p.saved = &p.targetOf(state).loans
	p.saved.begin()
	p.pending = p.codec.Write(p, p.pending, state)
	return nil
}

// Lend implements plan.Sink.
func (p *plainPath[S]) Lend(memory []byte) { p.saved.note(p.open, memory, p.open.clock) }

func (p *plainPath[S]) Rewind(frame int64, state *S) error {
	view, flat := p.codec.View(state)
	p.rewind(frame, view)
	if !flat {
		p.load(frame, state)
	}
	return nil
}

func (p *plainPath[S]) Release(frame int64, pin bool) { p.release(frame, pin) }

func (p *plainPath[S]) Append(dst []byte, frame int64) []byte { return p.append(dst, frame) }

func (p *plainPath[S]) Copy(frame int64, into *codec.Instance[S], _ bool) error {
	p.load(frame, into.State)
	return nil
}

func (p *plainPath[S]) load(frame int64, into *S) {
	if view, ok := p.codec.View(into); ok {
		p.append(view[:0], frame)
		return
	}
	t := p.targetOf(into)
	t.loans.begin()
	p.source = source{frame: frame, loans: &t.loans}
	p.source.enter(&p.first)
	p.codec.Read(into, &p.source, p.size(frame), &t.memory)
}

func (p *plainPath[S]) targetOf(state *S) *target[S] {
	for _, t := range p.targets {
		if t.state == state {
			return t
		}
	}
	if len(p.targets) == keptTargets {
		p.targets = slices.Delete(p.targets, 0, 1)
	}
	p.targets = append(p.targets, &target[S]{state: state})
	return p.targets[len(p.targets)-1]
}
