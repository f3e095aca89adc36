//go:build slow && linux

package lab

import (
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/framelock-go/framelock/p2p/internal/trial"
)

func milliseconds(b *testing.B, unit string, times []time.Duration) {
	slices.Sort(times)
	b.ReportMetric(float64(times[len(times)/2].Milliseconds()), unit)
	b.ReportMetric(0, "ns/op")
}

// BenchmarkJoinToFrame0 gives the median time from the second peer's call of Join until its session
// has started. Both are behind NATs, 100 ms from each other and from the server.
func BenchmarkJoinToFrame0(b *testing.B) {
	for name, kind := range map[string]nat{"direct": ordinary, "relayed": symmetric} {
		b.Run(name, func(b *testing.B) {
			n := newInternet(b, weather{roundTrip: 100 * time.Millisecond})
			timeJoins(b, n.home(kind), n.home(kind), duel(n.public().serve().url, ""))
		})
	}
}

// BenchmarkJoinThroughCoturn is the same for peers that may use only an outside relay, over a stream.
func BenchmarkJoinThroughCoturn(b *testing.B) {
	for name, url := range map[string]string{"TCP": "turn:HOST?transport=tcp", "TLS": "turns:HOST"} {
		b.Run(name, func(b *testing.B) {
			n := newInternet(b, weather{roundTrip: 100 * time.Millisecond})
			relay := n.public().coturn()
			job := relay.through(url, "secret", duel(n.public().serve("-no-relay").url, ""))
			timeJoins(b, n.home(noUDP).trusting(relay.certificate), n.home(noUDP).trusting(relay.certificate), job)
		})
	}
}

func timeJoins(b *testing.B, here, there *host, job trial.Job) {
	var joined, started []time.Duration
	for b.Loop() {
		job.Config.Room = strconv.Itoa(len(joined))
		first := here.play(job)
		first.entered()
		second := there.play(job)
		report := second.advance(1)
		joined, started = append(joined, report.Joined), append(started, report.Started)
		first.kill()
		second.kill()
	}
	milliseconds(b, "ms-to-room", joined)
	milliseconds(b, "ms-to-frame-0", started)
}

// BenchmarkRejoin kills a player of a match with a state of 1 MiB that does not compress, and starts
// it again with its token. The link has a 100 ms round trip, 2 % loss and 10 Mbit/s.
func BenchmarkRejoin(b *testing.B) {
	n := newInternet(b, weather{roundTrip: 100 * time.Millisecond, loss: 0.02, bandwidth: 10e6})
	job := duel(n.public().serve().url, "big")
	job.Rules.Terrain, job.Timeout = 1<<20, 0
	stayer, home := n.home(ordinary).play(job), n.home(ordinary)
	stayer.entered()
	job.Config.Token = "mine"
	crasher := home.play(job)
	crasher.advance(60)
	var joined, seated []time.Duration
	var rates []float64
	for b.Loop() {
		crasher.kill()
		crasher = home.play(job)
		// Until the new process has spoken, the other waits for the old one's inputs.
		crasher.await("has its links", func(r trial.Report) bool { return r.Joined > 0 && r.At > r.Joined+400*time.Millisecond })
		from := *stayer.latest.Load()
		report := crasher.await("is back in its seat", func(r trial.Report) bool { return r.Seated > 0 })
		to := *stayer.latest.Load()
		joined, seated = append(joined, report.Joined), append(seated, report.Seated-report.Joined)
		rates = append(rates, float64(to.Frame-from.Frame)/(to.At-from.At).Seconds())
		crasher.advance(30)
	}
	b.ReportMetric(slices.Min(rates), "least-frames/s-of-the-other")
	milliseconds(b, "ms-to-room", joined)
	milliseconds(b, "ms-from-room-to-seat", seated)
	b.ReportMetric(float64(slices.Max(seated).Milliseconds()), "worst-ms-to-seat")
}
