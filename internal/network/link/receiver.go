package link

import (
	"slices"

	"github.com/framelock-go/framelock/internal/network/wire"
)

// receiver puts one direction of a stream together from segments that come in any order.
type receiver struct {
	bytes  queue       // from the first unread byte; has holes past have
	unread int         // bytes at the front that have no hole
	have   int64       // the offset of the first missing byte
	spans  []wire.Span // what is held past have: ascending, not touching
}

func (r *receiver) ready() []byte { return r.bytes.bytes()[:r.unread] }

func (r *receiver) consume(n int) {
	r.bytes.head += n
	r.unread -= n
	if r.bytes.len() == 0 {
		r.bytes.compact() // a stream that has gone idle gives its memory back
	}
}

// accept stores what is new in a segment. What does not fit is dropped, and will be sent again.
func (r *receiver) accept(offset int64, data []byte, window int) {
	if offset+int64(len(data)) <= r.have || offset+int64(len(data)) > r.have+int64(window) {
		return
	}
	if offset < r.have {
		data, offset = data[r.have-offset:], r.have
	}
	span := wire.Span{From: int(offset - r.have), To: int(offset-r.have) + len(data)}
	if r.unread > MaxMessage+16 || len(data) == 0 || span.From > 0 && len(r.spans) == wire.MaxBulkSpans {
		return
	}
	r.bytes.compact()
	if span.From == 0 && len(r.spans) == 0 {
		r.bytes.buf = append(r.bytes.buf, data...)
		r.advance(len(data))
		return
	}
	if short := r.unread + span.To - r.bytes.len(); short > 0 {
		r.bytes.buf = append(r.bytes.buf, make([]byte, short)...)
	}
	copy(r.bytes.bytes()[r.unread+span.From:], data)
	r.merge(span)
	if first := r.spans[0]; first.From == 0 {
		r.spans = slices.Delete(r.spans, 0, 1)
		r.advance(first.To)
	}
}

func (r *receiver) merge(span wire.Span) {
	i := 0
	for i < len(r.spans) && r.spans[i].To < span.From {
		i++
	}
	j := i
	for ; j < len(r.spans) && r.spans[j].From <= span.To; j++ {
		span = wire.Span{From: min(span.From, r.spans[j].From), To: max(span.To, r.spans[j].To)}
	}
	r.spans = slices.Replace(r.spans, i, j, span)
}

func (r *receiver) advance(n int) {
	r.have += int64(n)
	r.unread += n
	for i := range r.spans {
		r.spans[i].From -= n
		r.spans[i].To -= n
	}
}
