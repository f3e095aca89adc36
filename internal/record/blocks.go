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

// signature checks the start of the file.
func (b *blocks) signature() (kind Kind, version uint16, err error) {
	if b.size <= 0 {
		return 0, 0, fmt.Errorf("%w: it is empty", ErrCut)
	}
	for kind := range Kind(len(kinds)) {
		signature := kinds[kind].signature
		start, err := b.take(0, int(min(b.size, int64(len(signature)+2))))
		if err != nil {
			return 0, 0, err
		}
		text := string(start[:min(len(start), len(signature))])
		switch {
		case text == strings.TrimSuffix(signature, "\n")+"\r":
			return 0, 0, fmt.Errorf("%w: its line endings were converted; copy it as a binary file", ErrDamaged)
		case !strings.HasPrefix(signature, text):
			continue
		case len(start) < len(signature)+2:
			return 0, 0, fmt.Errorf("%w inside its signature", ErrCut)
		}
		version := binary.LittleEndian.Uint16(start[len(text):])
		return kind, version, checkVersion(kind, version)
	}
	return 0, 0, ErrNotReplay
}

func checkVersion(kind Kind, version uint16) error {
	newest := kinds[kind].version
	if version > newest {
		return fmt.Errorf("%w: the %v has the newer format %d, and this program reads up to format %d; update it", ErrVersion, kind, version, newest)
	}
	if version == 0 {
		return fmt.Errorf("%w: the %v claims format 0, which never existed", ErrVersion, kind)
	}
	return nil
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
	if length > MaxBlock {
		return block{}, damaged(at, fmt.Sprintf("claims %d bytes, over the limit of %d", length, MaxBlock))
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
