package simulator

import (
	"flag"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

var (
	seeds    = flag.Uint64("seeds", 400, "how many seeds to run")
	from     = flag.Uint64("from", 1, "the first seed")
	duration = flag.Duration("for", 0, "run seeds for this long instead")
	only     = flag.Uint64("seed", 0, "run this seed alone, and log what happens")
	shape    = flag.String("shape", "", "only matches of this `shape`: mesh, star, or successors for a star that has some")
	most     = flag.Uint64("failures", 10, "stop after this many seeds have failed")
)

// verdict stops one seed's run, and lets the others go on.
type verdict struct{ text string }

func (*verdict) Helper() {}

func (v *verdict) Fatalf(format string, args ...any) {
	v.text = fmt.Sprintf(format, args...)
	panic(v)
}

func runSeed(seed uint64, log func(string, ...any), tally *tally) (failure string) {
	v := new(verdict)
	defer func() {
		if cause := recover(); cause == v {
			failure = v.text
		} else if cause != nil {
			failure = fmt.Sprintf("seed %d: panic: %v\n%s", seed, cause, debug.Stack())
		}
	}()
	newScenario(v, seed, log).run(tally)
	return ""
}

func TestEverySeedKeepsTheInvariants(t *testing.T) {
	tally := &tally{counts: map[string]int{}}
	if *only != 0 {
		if failure := runSeed(*only, t.Logf, tally); failure != "" {
			t.Fatal(failure)
		}
		return
	}
	count, began := *seeds, time.Now()
	if testing.Short() {
		count /= 10
	}
	var next, failures atomic.Uint64
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for failures.Load() < *most {
				n := next.Add(1) - 1
				if *duration == 0 && n >= count || *duration > 0 && time.Since(began) > *duration {
					return
				}
				if failure := runSeed(*from+n, nil, tally); failure != "" {
					failures.Add(1)
					t.Errorf("%s\nrepeat it: go test ./internal/testkit/simulator -v -seed %d -shape=%s", failure, *from+n, *shape)
				}
			}
		})
	}
	workers.Wait()
	t.Log(tally)
}

// tally counts what the seeds have exercised.
type tally struct {
	sync.Mutex
	counts map[string]int
}

func (t *tally) add(what string, n int) {
	t.Lock()
	defer t.Unlock()
	t.counts[what] += n
}

func (t *tally) String() string { return fmt.Sprint(t.counts) }
