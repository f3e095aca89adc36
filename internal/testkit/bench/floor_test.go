package bench

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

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

// copyUnits is code written for this one type. It reuses the other world's slices, and skips the units that it lacks.
func copyUnits(to, from *colony.World) {
	for id, u := range from.Units.All() {
		if c := to.Units.Get(id); c != nil {
			orders, path, bag := c.Orders[:0], c.Path[:0], c.Bag[:0]
			*c = *u
			c.Orders, c.Path, c.Bag = append(orders, u.Orders...), append(path, u.Path...), append(bag, u.Bag...)
		}
	}
}

// measureCopy gives the least that Previous or a rollback must do: write the units, which all move, into another state.
func measureCopy(b *testing.B, setup colonySetup) {
	defer onOneCore()()
	codec, r := colonyCodec(b), report{}
	for b.Loop() {
		m := newColonyMatch(b, 7, setup)
		m.warm()
		_, hash, _ := playMeasured(m)
		var other colony.World
		require.NoError(b, codec.Decode(&other, codec.Append(nil, m.sessions[0].State())))
		for range draws {
			m.play(1)
			r["hashes/copy"] += float64(mean(1, func(int) { copyUnits(&other, m.sessions[0].State()) })) / draws / hash
		}
	}
	r.send(b)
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
