package record

import (
	"bytes"
	"compress/flate"
	"errors"
	"io"
	"slices"

	"github.com/framelock-go/framelock/internal/ledger/field"
)

// How a state's bytes are stored.
const (
	// Sparse leaves out the zeros, which are most of a state with pools or fixed-point numbers. It is
	// several times faster than DEFLATE, and smaller for a state of a few hundred bytes.
	sparseState = iota
	deflatedState
)

// deflater compresses one thing at a time. The zero value is ready, and holds no memory.
type deflater struct {
	writer *flate.Writer
	out    bytes.Buffer
}

// The errors of flate.Writer are those of its level and its destination, and neither can fail here.

func (d *deflater) begin() {
	d.out.Reset()
	if d.writer == nil {
		d.writer, _ = flate.NewWriter(&d.out, flate.BestSpeed)
	}
	d.writer.Reset(&d.out)
}

func (d *deflater) add(data []byte) { _, _ = d.writer.Write(data) }

// end returns the compressed bytes, which are valid until begin.
func (d *deflater) end() []byte {
	_ = d.writer.Close()
	return d.out.Bytes()
}

func (d *deflater) pack(data []byte) []byte {
	d.begin()
	d.add(data)
	return d.end()
}

// inflater is the reverse of deflater.
type inflater struct {
	src    bytes.Reader
	reader io.Reader
}

// unpack returns the size bytes that packed opens with, in dst's memory if that is large enough, and
// how many bytes of packed follow them.
func (i *inflater) unpack(dst, packed []byte, size int) (data []byte, rest int, ok bool) {
	if size/maxInflation > len(packed) {
		return nil, 0, false
	}
	i.src.Reset(packed)
	if i.reader == nil {
		i.reader = flate.NewReader(&i.src)
	} else if i.reader.(flate.Resetter).Reset(&i.src, nil) != nil {
		return nil, 0, false
	}
	data = slices.Grow(dst[:0], size+1)[:size+1]
	if _, err := io.ReadFull(i.reader, data[:size]); err != nil {
		return nil, 0, false
	}
	extra, err := i.reader.Read(data[size:])
	return data[:size], i.src.Len(), extra == 0 && errors.Is(err, io.EOF)
}

func appendSparseState(dst, state []byte) []byte {
	dst = append(field.AppendCount(dst, len(state)), sparseState)
	return field.AppendSparse(dst, state)
}

func appendDeflatedState(dst []byte, size int, packed []byte) []byte {
	dst = append(field.AppendCount(dst, size), deflatedState)
	return append(dst, packed...)
}

// readState expands the state that ends a block. The result is not nil, even if it has no bytes.
func (f *File) readState(r *field.Reader, dst []byte) []byte {
	size := r.Int(f.stateLimit)
	method := sparseState
	if !f.format1 {
		method = r.Int(deflatedState)
	}
	if method == sparseState {
		state := slices.Grow(dst[:0], size+1)[:size]
		r.Sparse(state)
		return state
	}
	state, rest, ok := new(inflater).unpack(dst, r.Rest(), size)
	if !ok || rest > 0 {
		r.Fail()
	}
	return state
}
