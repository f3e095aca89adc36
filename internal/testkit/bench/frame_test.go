package bench

import (
	"runtime"
	"testing"
	"time"

	"lukechampine.com/blake3"

	"github.com/framelock-go/framelock/internal/testkit/colony"
)

// report takes figures by their units, and reports the mean of each over a benchmark's rounds.
type report map[string]float64

func (r report) send(b *testing.B) {
	b.ReportMetric(0, "ns/op")
	for unit, total := range r {
		b.ReportMetric(total/float64(b.N), unit)
	}
}

// playMeasured plays the measured ticks. It returns their cost at both peers together, and the time of a
// plain hash of the encoded state, which is taken after each tick.
func playMeasured(m *colonyMatch) (cost colonyCost, hash float64, size int) {
	codec := colonyCodec(m.tb)
	var data []byte
	for range measured {
		m.play(1)
		data = codec.Append(data[:0], m.sessions[0].State())
		hash += float64(plainHash(data, 1)) / measured
	}
	for _, peer := range m.takeCosts(measured) {
		cost.add(peer)
	}
	return cost, hash, len(data)
}

func measureColony(b *testing.B, setup colonySetup) {
	defer onOneCore()()
	r := report{}
	for b.Loop() {
		empty := liveHeap()
		m := newColonyMatch(b, 7, setup)
		m.warm()
		cost, hash, size := playMeasured(m)
		frame := float64(cost.library) / float64(cost.frames)
		r["µs/frame"] += frame / 1e3
		r["hashes/frame"] += frame / hash
		r["µs/hash"] += hash / 1e3
		r["µs/step"] += float64(cost.stepping) / float64(cost.steps) / 1e3
		r["steps/frame"] += float64(cost.steps) / float64(cost.frames)
		r["rollbacks/frame"] += float64(m.sessions[0].Stats().Rollbacks) / float64(m.sessions[0].Frame())
		r["MB/state"] += float64(size) / 1e6
		r["states/peer"] += m.statesHeld(empty)

		m.sessions[0].Previous()
		for range draws {
			m.play(1)
			r["hashes/Previous"] += float64(mean(1, func(int) { m.sessions[0].Previous() })) / draws / hash
		}
	}
	r.send(b)
}

// measureByHand gives what a game pays if its library leaves snapshots to it: after each step it encodes
// the state into a ring of buffers, and hashes that. Decoding after a rollback is left out.
func measureByHand(b *testing.B, setup colonySetup) {
	defer onOneCore()()
	codec, r := colonyCodec(b), report{}
	for b.Loop() {
		ring, saves := make([][]byte, 2*4), 0 // four frames at each peer
		var saving time.Duration
		setup.afterStep = func(w *colony.World) {
			start, buffer := spent(), &ring[saves%len(ring)]
			*buffer = codec.Append((*buffer)[:0], w)
			sum = blake3.Sum256(*buffer)
			saving += spent() - start
			saves++
		}
		m := newColonyMatch(b, 7, setup)
		m.warm()
		saving = 0
		cost, hash, _ := playMeasured(m)
		frame := float64(saving) / float64(cost.frames)
		r["µs/frame"] += frame / 1e3
		r["hashes/frame"] += frame / hash
		r["µs/hash"] += hash / 1e3
	}
	r.send(b)
}

// BenchmarkC is workload C: what the library adds to a frame, for one peer.
func BenchmarkC(b *testing.B) {
	run := func(name string, measure func(*testing.B, colonySetup), setup colonySetup) {
		b.Run(name, func(b *testing.B) { measure(b, setup) })
	}
	run("lockstep", measureColony, colonySetup{})
	run("rollback", measureColony, colonySetup{predict: true})
	run("by-hand-lockstep", measureByHand, colonySetup{})
	run("by-hand-rollback", measureByHand, colonySetup{predict: true})
	run("floor", measureFloor, colonySetup{})
	run("floor-of-a-copy", measureCopy, colonySetup{})
	run("every-200th", measureColony, colonySetup{hashEvery: 200})
	run("recording", measureColony, colonySetup{record: new(counter)})
	run("50000-units", measureColony, colonySetup{units: 50_000})
}

// BenchmarkServer is 100 hosted matches of 1,000 units in one process. Its figures are the hosts' alone, for
// one match. They take turns, so none finds its state in the processor's cache. The game's memory is what stays
// when only its state is kept.
func BenchmarkServer(b *testing.B) {
	defer onOneCore()()
	const count, ticks = 100, 60
	r := report{}
	for b.Loop() {
		empty := liveHeap()
		matches := make([]*colonyMatch, count)
		for i := range matches {
			matches[i] = newColonyMatch(b, uint64(1+i), colonySetup{units: 1000, hosted: true})
			matches[i].warm()
		}
		for range ticks {
			for _, m := range matches {
				m.play(1)
			}
		}
		var hosts colonyCost
		for _, m := range matches {
			hosts.add(m.takeCosts(ticks)[0])
			m.sessions[1] = nil
		}
		r["µs/frame"] += float64(hosts.library) / float64(hosts.frames) / 1e3
		r["µs/step"] += float64(hosts.stepping) / float64(hosts.steps) / 1e3
		r["in-steps/frame"] += float64(hosts.library) / float64(hosts.stepping)
		all := liveHeap()
		worlds := make([]*colony.World, count)
		for i, m := range matches {
			worlds[i], matches[i] = m.sessions[0].State(), nil
		}
		games := liveHeap()
		runtime.KeepAlive(worlds)
		r["MB/library"] += (all - games) / count / 1e6
		r["MB/game"] += (games - empty) / count / 1e6
	}
	r.send(b)
}
