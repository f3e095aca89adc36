package wire

import (
	"encoding/binary"

	"github.com/framelock-go/framelock/internal/ledger/field"
)

// The sections of a tick packet, as bits of its first byte.
const (
	HasSpans byte = 1 << iota
	HasCheck
	HasStamp
	HasEcho
	HasPosition
	HasStatus
	HasSegment
)

const (
	// MaxSegment is the most stream bytes in one packet.
	MaxSegment = 1000
	// MaxTickSpans is the most spans in a tick packet.
	MaxTickSpans = 8
	// MaxBulkSpans is the most spans in a bulk acknowledgement.
	MaxBulkSpans = 64
	// CheckBits is how many low bits of its frame a check carries; the other two are its round.
	CheckBits = 14

	// A short segment is mostly frames that repeat the one before, and those are zero bytes.
	maxSparse = 96
	maxSpan   = 1 << 20
)

// Span is the bytes From up to To of a stream, counted from the first one that is missing.
type Span struct{ From, To int }

// Check is the running hash at one confirmed frame.
type Check struct {
	Frame uint16 // the low CheckBits bits
	Round uint8  // the low two bits of the number of diagnoses that the link has been through
	Hash  uint32
}

// Status is what changes slowly at the sender.
type Status struct {
	Loss   byte // of the receiver's packets, in 256ths
	Delay  int  // frames
	LoopMS int
	Frame  int64 // of its newest state; 0 before its first
}

// Tick is the packet that a link sends each frame. Counters are cut to their low 16 bits.
type Tick struct {
	Flags       byte
	Seq, Ack    uint16
	Spans       []Span
	Check       Check
	Stamp, Echo uint16
	Position    uint16
	Status      Status
	Offset      uint16
	Segment     []byte

	spans  [MaxTickSpans]Span
	sparse [maxSparse]byte
}

// TickKey returns the key for one tick packet. It depends on the bits that Seq leaves out, so a
// packet from 65,536 packets ago is not taken for a new one.
func TickKey(key uint32, seq int64) uint32 { return key + uint32(seq>>16) }

// Append appends the packet, unsealed.
func (t *Tick) Append(dst []byte) []byte {
	le := binary.LittleEndian
	dst = append(dst, t.Flags, byte(t.Seq), byte(t.Seq>>8), byte(t.Ack), byte(t.Ack>>8))
	if t.Flags&HasSpans != 0 {
		dst = AppendSpans(dst, t.Spans)
	}
	if t.Flags&HasCheck != 0 {
		dst = le.AppendUint16(dst, t.Check.Frame<<2|uint16(t.Check.Round&3))
		dst = le.AppendUint32(dst, t.Check.Hash)
	}
	if t.Flags&HasStamp != 0 {
		dst = le.AppendUint16(dst, t.Stamp)
	}
	if t.Flags&HasEcho != 0 {
		dst = le.AppendUint16(dst, t.Echo)
	}
	if t.Flags&HasPosition != 0 {
		dst = le.AppendUint16(dst, t.Position)
	}
	if t.Flags&HasStatus != 0 {
		dst = field.AppendCount(field.AppendCount(append(dst, t.Status.Loss), t.Status.Delay), t.Status.LoopMS)
		dst = field.AppendCount(dst, t.Status.Frame)
	}
	if t.Flags&HasSegment == 0 {
		return dst
	}
	dst = le.AppendUint16(dst, t.Offset)
	if len(t.Segment) > maxSparse {
		return append(append(dst, 0), t.Segment...)
	}
	return field.AppendSparse(append(dst, byte(len(t.Segment))), t.Segment)
}

// Parse reads an unsealed tick packet. Spans and Segment are valid while body is, until the next
// Parse.
func (t *Tick) Parse(body []byte) bool {
	r := field.NewReader(body)
	t.Flags, t.Seq, t.Ack = r.Byte(), r.Uint16(), r.Uint16()
	t.Spans, t.Segment = nil, nil
	if t.Flags&HasSpans != 0 {
		t.Spans = ReadSpans(&r, t.spans[:0])
	}
	if t.Flags&HasCheck != 0 {
		frame := r.Uint16()
		t.Check = Check{Frame: frame >> 2, Round: uint8(frame & 3), Hash: r.Uint32()}
	}
	if t.Flags&HasStamp != 0 {
		t.Stamp = r.Uint16()
	}
	if t.Flags&HasEcho != 0 {
		t.Echo = r.Uint16()
	}
	if t.Flags&HasPosition != 0 {
		t.Position = r.Uint16()
	}
	if t.Flags&HasStatus != 0 {
		t.Status = Status{Loss: r.Byte(), Delay: r.Int(255), LoopMS: r.Int(1000), Frame: r.Frame()}
	}
	if t.Flags&HasSegment != 0 {
		t.Offset = r.Uint16()
		if n := r.Int(maxSparse); n > 0 {
			t.Segment = t.sparse[:n]
			r.Sparse(t.Segment)
		} else {
			t.Segment = r.Rest()
		}
	}
	return r.Done() && len(t.Segment) <= MaxSegment
}

// AppendSpans appends ascending spans, each as the gap before it and its length.
func AppendSpans(dst []byte, spans []Span) []byte {
	dst = field.AppendCount(dst, len(spans))
	end := 0
	for _, span := range spans {
		dst = field.AppendCount(field.AppendCount(dst, span.From-end), span.To-span.From)
		end = span.To
	}
	return dst
}

// ReadSpans reads as many spans as into has capacity for, at most.
func ReadSpans(r *field.Reader, into []Span) []Span {
	end := 0
	for range r.Int(cap(into)) {
		from := end + r.Int(maxSpan)
		end = from + r.Int(maxSpan)
		into = append(into, Span{from, end})
	}
	return into
}
