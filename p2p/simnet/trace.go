package simnet

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	bytesPerLine  = 1500
	maxTraceLines = 1 << 24
)

// Trace is the capacity of a recorded link over time. It repeats when it ends. It never changes,
// so any number of links may share one; each has its own queue.
type Trace struct {
	times []time.Duration // sorted; the last is the trace's length, and above 0
}

// ParseTrace reads a trace in Mahimahi's format: each line is a time in milliseconds at which
// 1,500 bytes may leave the queue.
func ParseTrace(r io.Reader) (*Trace, error) {
	var times []time.Duration
	lines, line := bufio.NewScanner(r), 1
	for ; lines.Scan(); line++ {
		text := strings.TrimSpace(strings.TrimPrefix(lines.Text(), "\ufeff"))
		if text == "" {
			continue
		}
		ms, err := strconv.ParseUint(text, 10, 32)
		at := time.Duration(ms) * time.Millisecond
		switch {
		case err != nil || at > maxDelay:
			return nil, fmt.Errorf("simnet: trace line %d: %.40q is not a whole number of milliseconds, from 0 to a day", line, text)
		case len(times) > 0 && at < times[len(times)-1]:
			return nil, fmt.Errorf("simnet: trace line %d: %d ms comes after %d ms; times must not fall", line, ms, times[len(times)-1].Milliseconds())
		case len(times) == maxTraceLines:
			return nil, fmt.Errorf("simnet: the trace has over %d lines; shorten it", maxTraceLines)
		}
		times = append(times, at)
	}
	if err := lines.Err(); err != nil {
		return nil, fmt.Errorf("simnet: trace line %d: %w", line, err)
	}
	if len(times) == 0 || times[len(times)-1] == 0 {
		return nil, errors.New("simnet: the trace has no length; it needs a line with a time above 0 ms")
	}
	return &Trace{times}, nil
}

// Duration returns the time after which the trace repeats.
func (t *Trace) Duration() time.Duration { return t.times[len(t.times)-1] }

func (t *Trace) bytesBefore(at time.Duration) int64 {
	// A lap owns the instant at its end, where its last lines lie.
	laps := max(at-1, 0) / t.Duration()
	lines, _ := slices.BinarySearch(t.times, at-laps*t.Duration())
	return (int64(laps)*int64(len(t.times)) + int64(lines)) * bytesPerLine
}

func (t *Trace) timeOf(bytes int64) time.Duration {
	line, perLap := (bytes-1)/bytesPerLine, int64(len(t.times))
	return time.Duration(line/perLap)*t.Duration() + t.times[line%perLap]
}
