package main

import (
	"bufio"
	"errors"
	"io"
)

// A few bytes of a file can stand for megabytes of zeros, each with a long name. So what a command
// prints and expands is held in proportion to the file, unless its user trusts it.
const (
	printedAnyway, printedPerByte   = 16 << 20, 1000
	expandedAnyway, expandedPerByte = 32 << 20, 10_000
)

type limitFlag struct {
	NoLimit bool `help:"Go on even if the work is out of all proportion to the file's size."`
}

// print writes all that write gives, or if that is too much, nothing.
func (l limitFlag) print(stdout io.Writer, r recording, write func(out *bufio.Writer) error) error {
	if !l.NoLimit {
		if err := buffered(l.limited(io.Discard, r.size), write); errors.Is(err, errTooLong) {
			return r.errorf("%w", errTooLong)
		}
	}
	return buffered(stdout, write)
}

// limited returns a writer that fails once it has taken too much for files of this size.
func (l limitFlag) limited(out io.Writer, fileSize int64) io.Writer {
	if l.NoLimit {
		return out
	}
	return io.MultiWriter(&allowance{left: printedAnyway + printedPerByte*fileSize}, out)
}

// checkExpansion returns an error if a file's states are too large to go through them all.
func (l limitFlag) checkExpansion(r recording) error {
	if r.Expanded() > expandedAnyway+expandedPerByte*r.size && !l.NoLimit {
		return r.errorf("its %d bytes stand for %d bytes of states; pass --no-limit if you trust it", r.size, r.Expanded())
	}
	return nil
}

var errTooLong = errors.New("the output is over 16 MiB and 1,000 times the file's size; pass --no-limit if you trust the file")

// allowance discards so many bytes, and then fails.
type allowance struct{ left int64 }

func (a *allowance) Write(p []byte) (int, error) {
	a.left -= int64(len(p))
	if a.left < 0 {
		return 0, errTooLong
	}
	return len(p), nil
}
