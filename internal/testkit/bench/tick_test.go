package bench

import (
	"bytes"
	"fmt"
	"math"
	"reflect"
	"runtime"
	"testing"
	"time"

	"lukechampine.com/blake3"

	"github.com/framelock-go/framelock/match"
)

const forever = time.Duration(math.MaxInt64)

// Results go here, so that the compiler keeps the work.
var (
	sum  [32]byte
	same bool
)

// onOneCore keeps Sum256 from starting goroutines, and this one on the thread that spent times.
func onOneCore() (undo func()) {
	cores := runtime.GOMAXPROCS(1)
	runtime.LockOSThread()
	return func() {
		runtime.UnlockOSThread()
		runtime.GOMAXPROCS(cores)
	}
}

func mean(times int, work func(i int)) time.Duration {
	start := spent()
	for i := range times {
		work(i)
	}
	return (spent() - start) / time.Duration(times)
}

func plainHash(data []byte, times int) time.Duration {
	return mean(times, func(int) { sum = blake3.Sum256(data) })
}

// measure takes turns between a round of ticks and a round of plain hashes, on one core, and reports
// the fastest of each. The time that the game has added to stepping, if given, is left out.
func measure[S any](b *testing.B, game match.Game[S, pad], v variant, size int, stepping *time.Duration) {
	defer onOneCore()()
	round := 480 // whole periods of the pads, of the packets' sections and of HashEvery
	if size > 64*kib {
		round = 240
	}
	if stepping == nil {
		stepping = new(time.Duration)
	} else if size > 64*kib {
		round = 32
	}
	t, data := newTable(b, game, v), make([]byte, size)
	stir(data, 1)
	t.play(max(round, 120))

	tick, hash, ticks, before := forever, forever, 0, t.total()
	for b.Loop() {
		start := spent() - *stepping
		t.play(round)
		tick = min(tick, (spent()-*stepping-start)/time.Duration(round*t.peers))
		hash = min(hash, plainHash(data, min(round*t.peers, max(4, 4*mib/size))))
		ticks += round
	}
	each := t.since(before, ticks)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(tick), "ns/tick")
	b.ReportMetric(float64(hash), "ns/hash")
	b.ReportMetric(float64(tick)/float64(hash), "hashes/tick")
	b.ReportMetric(each.frames+each.rolledBack, "steps/tick")
	b.ReportMetric(each.packets, "packets/tick")
	b.ReportMetric(each.bytes, "B/tick")
}

func sizeName(size int) string {
	if size >= mib {
		return fmt.Sprintf("%dMiB", size/mib)
	}
	return fmt.Sprintf("%dKiB", size/kib)
}

func runW[S any](b *testing.B, v variant) {
	size := reflect.TypeFor[S]().Len()
	b.Run(sizeName(size), func(b *testing.B) { measure(b, gameW[S](), v, size, nil) })
}

func runSizesOfW(b *testing.B, v variant) {
	runW[[kib]byte](b, v)
	runW[[4 * kib]byte](b, v)
	runW[[16 * kib]byte](b, v)
	runW[[64 * kib]byte](b, v)
	runW[[256 * kib]byte](b, v)
	runW[[mib]byte](b, v)
	runW[[4 * mib]byte](b, v)
	runW[[16 * mib]byte](b, v)
}

// BenchmarkW is workload W, with every frame hashed.
func BenchmarkW(b *testing.B) { runSizesOfW(b, variant{}) }

// BenchmarkEvery60th is workload W, with every 60th frame hashed.
func BenchmarkEvery60th(b *testing.B) { runSizesOfW(b, variant{hashEvery: 60}) }

func runChurn[S any](b *testing.B) {
	size := reflect.TypeFor[S]().Len()
	b.Run(sizeName(size), func(b *testing.B) {
		var stepping time.Duration
		measure(b, gameOfChurn[S](&stepping), variant{}, size, &stepping)
	})
}

// BenchmarkWholeState is workload W with a step that changes all of the state, less the steps.
func BenchmarkWholeState(b *testing.B) {
	runChurn[[64 * kib]byte](b)
	runChurn[[256 * kib]byte](b)
	runChurn[[mib]byte](b)
	runChurn[[4 * mib]byte](b)
	runChurn[[16 * mib]byte](b)
}

// BenchmarkVariants is workload W with one thing changed.
func BenchmarkVariants(b *testing.B) {
	for _, peers := range []int{4, 8} {
		b.Run(fmt.Sprint(peers, "peers"), func(b *testing.B) { runW[[4 * kib]byte](b, variant{peers: peers}) })
	}
	b.Run("lockstep", func(b *testing.B) { runW[[4 * kib]byte](b, variant{lockstep: true}) })
	b.Run("recording", func(b *testing.B) { runW[[4 * kib]byte](b, variant{record: new(counter)}) })
	for _, size := range []int{4 * kib, mib} {
		b.Run("slice/"+sizeName(size), func(b *testing.B) { measure(b, sliceW(size), variant{}, size, nil) })
		b.Run("padded/"+sizeName(size), func(b *testing.B) { measure(b, paddedW(size), variant{}, size, nil) })
	}
}

// BenchmarkMemory gives what bounds the tick of a large state from below: one comparison with the last
// snapshot, and one copy into memory last used ten frames ago, with two peers taking turns.
func BenchmarkMemory(b *testing.B) {
	defer onOneCore()()
	var buffers [24][]byte
	for i := range buffers {
		buffers[i] = bytes.Repeat([]byte{1}, mib)
	}
	states, snapshots := buffers[:4], buffers[4:]
	compare, copying, hash := forever, forever, forever
	for b.Loop() {
		compare = min(compare, mean(20, func(i int) { same = bytes.Equal(states[i%2], states[i%2+2]) }))
		copying = min(copying, mean(20, func(i int) { copy(snapshots[i], states[i%2]) }))
		hash = min(hash, plainHash(states[0], 20))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(hash), "ns/hash")
	b.ReportMetric(float64(compare)/float64(hash), "hashes/compare")
	b.ReportMetric(float64(copying)/float64(hash), "hashes/copy")
}
