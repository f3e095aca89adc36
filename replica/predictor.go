package replica

import (
	"bytes"

	"github.com/framelock-go/framelock/internal/ring"
	"github.com/framelock-go/framelock/internal/state/plan"
)

// predictor keeps a client's own thing ahead of the host's word, by the inputs that are on their way.
type predictor[I, V any] struct {
	move  func(own *V, input I)
	codec *plan.Typed[V]

	pending ring.Queue[I] // the inputs that the host has not stepped
	read    int64         // all inputs so far

	own               *thing[V] // nil if there is none to predict
	previous, current V         // before and after the newest input

	corrected   bool // in this Update
	corrections int64
	was, is     []byte
}

func (p *predictor[I, V]) add(input I) {
	*p.pending.Push() = input
	p.read++
	if p.own != nil {
		p.step(input)
	}
}

func (p *predictor[I, V]) step(input I) {
	p.previous = p.current
	p.move(&p.current, input)
}

// settle forgets the inputs that the host has stepped.
func (p *predictor[I, V]) settle(stepped int64) {
	if keep := p.read - stepped; keep >= 0 && keep < int64(p.pending.Len()) {
		p.pending.Pop(p.pending.Len() - int(keep))
	}
}

// reconcile starts again from the host's newest value, and steps the pending inputs on it.
func (p *predictor[I, V]) reconcile(own *thing[V]) {
	if p.move == nil {
		return
	}
	p.was = p.codec.Append(p.was[:0], &p.current)
	p.current = own.newest().value
	p.previous = p.current
	for i := range p.pending.Len() {
		p.step(*p.pending.At(i))
	}
	p.is = p.codec.Append(p.is[:0], &p.current)
	if own == p.own && !bytes.Equal(p.was, p.is) {
		p.corrected = true
		p.corrections++
	}
	p.own = own
}

// finish takes back the inputs that came too late for the match. That is eased like a correction, but
// not counted as one, since every match ends so.
func (p *predictor[I, V]) finish() {
	counted := p.corrections
	p.settle(p.read)
	if p.own != nil {
		p.reconcile(p.own)
	}
	p.corrections = counted
}
