package bench

import (
	"bytes"
	"testing"
	"time"

	"github.com/framelock-go/framelock/internal/testkit/colony"
)

// lineSize is that of the processor's cache.
const lineSize = 64

// read keeps the compiler from dropping the reads of readUnits.
var read int

// readUnits reads one value in each cache line that a unit leads to, and writes nothing.
func readUnits(w *colony.World) {
	sum := 0
	for _, u := range w.Units.All() {
		sum += int(u.Name[0]) + len(u.Bag)
		if len(u.Orders) > 0 {
			sum += int(u.Orders[0].X)
		}
		for i := 0; i < len(u.Path); i += lineSize / 4 {
			sum += int(u.Path[i])
		}
	}
	read = sum
}

// measureFloor gives what no library can leave out, if it is not told what a step has written: it must read
// the units, and compare the map and the fog with a copy. It does both right after the step, as a snapshot would.
func measureFloor(b *testing.B, setup colonySetup) {
	defer onOneCore()()
	const mapAndFog = 512*512*4 + 8*2*512*512/8
	r := report{}
	for b.Loop() {
		// Stand-ins, which are as cold as the map and its copy: each is read once in a frame.
		var maps [2][2][]byte
		for i := range 4 {
			maps[i/2][i%2] = bytes.Repeat([]byte{1}, mapAndFog)
		}
		var reading, comparing time.Duration
		steps := 0
		setup.afterStep = func(w *colony.World) {
			reading += mean(1, func(int) { readUnits(w) })
			comparing += mean(1, func(int) { same = bytes.Equal(maps[steps%2][0], maps[steps%2][1]) })
			steps++
		}
		m := newColonyMatch(b, 7, setup)
		m.warm()
		reading, comparing = 0, 0
		cost, hash, size := playMeasured(m)
		r["hashes/read"] += float64(reading) / float64(cost.steps) / hash
		r["hashes/compare"] += float64(comparing) / float64(cost.steps) / hash
		r["hashes/rest"] += 1 - mapAndFog/float64(size)
		r["µs/hash"] += hash / 1e3
	}
	r.send(b)
}
