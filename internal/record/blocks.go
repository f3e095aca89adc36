package record

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strings"
)

// What can be wrong with a file. Package replay documents them.
var (
	ErrNotReplay = errors.New("not a framelock replay or report")
	ErrVersion   = errors.New("another version of the format")
	ErrDamaged   = errors.New("the file is damaged")
	ErrCut       = errors.New("the file is cut")
)

// blocks reads a file's blocks, one at a time, into one buffer.
type blocks struct {
	src  io.ReaderAt
	size int64
	buf  []byte
}

// block is one whose checksums hold. Its body is valid until the next is read.
type block struct {
	kind       byte
	start, end int64
	body       []byte
}

func damaged(at int64, what string) error {
	return fmt.Errorf("%w: the block at byte %d %s", ErrDamaged, at, what)
}

func (b block) malformed() error {
	return damaged(b.start, fmt.Sprintf("is a malformed %q block", b.kind))
}

// take returns ErrCut, and allocates nothing, unless the file has that many bytes.
func (b *blocks) take(at int64, n int) ([]byte, error) {
	if int64(n) > b.size-at {
		return nil, ErrCut
	}
	b.buf = slices.Grow(b.buf[:0], n)[:n]
	if got, err := b.src.ReadAt(b.buf, at); got < n {
		if err == nil || errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF // a bare io.EOF would pass for the replay's end
		}
		return nil, fmt.Errorf("reading byte %d of %d: %w", at+int64(got), b.size, err)
	}
	return b.buf, nil
}

// signature checks the start of the file, and reports whether it is a report's.
func (b *blocks) signature() (report bool, err error) {
	if b.size <= 0 {
		return false, fmt.Errorf("%w: it is empty", ErrCut)
	}
	start, err := b.take(0, int(min(b.size, int64(signatureSize))))
	if err != nil {
		return false, err
	}
	text := string(start[:min(len(start), len(replaySignature))])
	switch {
	case text == replaySignature[:len(replaySignature)-1]+"\r" || text == reportSignature[:len(reportSignature)-1]+"\r":
		return false, fmt.Errorf("%w: its line endings were converted; copy it as a binary file", ErrDamaged)
	case !strings.HasPrefix(replaySignature, text) && !strings.HasPrefix(reportSignature, text):
		return false, ErrNotReplay
	case len(start) < signatureSize:
		return false, fmt.Errorf("%w inside its signature", ErrCut)
	}
	if version := binary.LittleEndian.Uint16(start[len(text):]); version > Version {
		return false, fmt.Errorf("%w: the file has the newer format %d, and this program reads format %d; update framelock", ErrVersion, version, Version)
	} else if version < Version {
		return false, fmt.Errorf("%w: the file claims format %d, which never existed", ErrVersion, version)
	}
	return text == reportSignature, nil
}

// read returns the block that starts at an offset, or ErrCut if it is not whole.
func (b *blocks) read(at int64) (block, error) {
	prefix, err := b.take(at, prefixSize)
	if err != nil {
		return block{}, err
	}
	kind, length, sum := prefix[0], binary.LittleEndian.Uint32(prefix[1:]), binary.LittleEndian.Uint32(prefix[5:])
	if crc32.ChecksumIEEE(prefix[:9]) != binary.LittleEndian.Uint32(prefix[9:]) {
		return block{}, b.unsound(at, at+prefixSize)
	}
	limit := uint32(MaxBlock)
	if kind == headerBlock {
		limit = maxHeader
	}
	if length > limit {
		return block{}, damaged(at, fmt.Sprintf("claims %d bytes, over the limit of %d", length, limit))
	}
	body, err := b.take(at+prefixSize, int(length))
	if err != nil {
		return block{}, err
	}
	end := at + prefixSize + int64(length)
	if crc32.ChecksumIEEE(body) != sum {
		return block{}, b.unsound(at, end)
	}
	return block{kind, at, end, body}, nil
}

// unsound explains why the bytes from start to end fail their checksum. After a power cut a file can
// have its full length and end in zeros that were never written. If zeros begin in these bytes and
// run on past them to the file's end, that is a cut.
func (b *blocks) unsound(start, end int64) error {
	for at := end - 1; at < b.size; {
		piece, err := b.take(at, int(min(b.size-at, fullBlock)))
		if err != nil {
			return err
		}
		if b.size == end || slices.ContainsFunc(piece, func(c byte) bool { return c != 0 }) {
			return damaged(start, "fails its checksum")
		}
		at += int64(len(piece))
	}
	return ErrCut
}
