package replay

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"
)

// maxQueued is the backlog at which a Writer gives up. One Write may take it past that, so that
// the largest key frame fits.
const maxQueued = 64 << 20

// Writer is a match.Config.Record that never blocks: it queues each Write for a goroutine of its
// own. Once the destination fails or is 64 MiB behind, every Write fails, which the session reports
// once, as match.RecordFailed. What was written until then opens as a replay that is cut.
type Writer struct {
	done chan struct{}

	mu      sync.Mutex
	wake    sync.Cond
	queue   []byte
	writing int // bytes that the goroutine has taken from the queue
	closed  bool
	err     error
}

var errNoWriter = errors.New("replay: this Writer is not from Create or NewWriter")

// Create makes a file, or empties one, as os.Create does, and returns a Writer to it.
func Create(path string) (*Writer, error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, fmt.Errorf("replay: %w", err)
	}
	return NewWriter(file), nil
}

// NewWriter returns a Writer to any destination that may block, and closes that at Close.
func NewWriter(destination io.WriteCloser) *Writer {
	w := &Writer{done: make(chan struct{})}
	w.wake.L = &w.mu
	go func() {
		defer close(w.done)
		w.fail(w.drain(destination))
		w.fail(destination.Close())
	}()
	return w
}

// Write queues a copy of all of p, or none of it.
func (w *Writer) Write(p []byte) (int, error) {
	if w == nil || w.done == nil {
		return 0, errNoWriter
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return 0, fmt.Errorf("%w; close the session before its Writer", fs.ErrClosed)
	}
	if backlog := w.writing + len(w.queue); w.err == nil && backlog >= maxQueued {
		w.err = fmt.Errorf("%w: %d bytes are waiting", ErrBehind, backlog)
	}
	if w.err != nil {
		return 0, w.err
	}
	w.queue = append(w.queue, p...)
	w.wake.Signal()
	return len(p), nil
}

// Close waits until all that is queued is written, and returns the first error, if there was one.
// Close the session first: that writes the replay's end. It may be called twice.
func (w *Writer) Close() error {
	if w == nil || w.done == nil {
		return errNoWriter
	}
	w.mu.Lock()
	w.closed = true
	w.wake.Signal()
	w.mu.Unlock()
	<-w.done
	if w.err != nil {
		return fmt.Errorf("replay: %w", w.err)
	}
	return nil
}

func (w *Writer) drain(destination io.Writer) error {
	for batch := w.take(nil); len(batch) > 0; batch = w.take(batch) {
		if n, err := destination.Write(batch); err != nil {
			return err
		} else if n < len(batch) {
			return io.ErrShortWrite
		}
	}
	return nil
}

// take swaps a batch that has been written for the queue. It returns no bytes once all is over.
func (w *Writer) take(written []byte) []byte {
	w.mu.Lock()
	defer w.mu.Unlock()
	for w.writing = 0; len(w.queue) == 0 && !w.closed; {
		w.wake.Wait()
	}
	batch := w.queue
	w.queue, w.writing = written[:0], len(batch)
	return batch
}

func (w *Writer) fail(err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.queue = nil; w.err == nil {
		w.err = err
	}
}
