package bench

import (
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/simnet"
	"github.com/framelock-go/framelock/rollback"
)

// realPad is a GameCube pad's buttons and main stick.
type realPad struct {
	Buttons uint16
	X, Y    int8
}

// realPads returns both sides of two recorded matches, one after another.
func realPads(tb testing.TB) (pads []realPad) {
	for _, name := range []string{"melee-a.csv", "melee-b.csv"} {
		file, err := os.Open("../../../../shared/data/" + name)
		if os.IsNotExist(err) && os.Getenv("CI") != "true" {
			tb.Skipf("skipped for want of recorded pads: %v", err)
		}
		require.NoError(tb, err)
		rows, err := csv.NewReader(file).ReadAll()
		require.NoError(tb, err)
		require.NoError(tb, file.Close())
		require.Equal(tb, []string{"frame", "player", "buttons", "stick_x", "stick_y"}, rows[0])
		var sides [2][]realPad
		for _, row := range rows[1:] {
			var n [5]int
			for i := range n {
				n[i], err = strconv.Atoi(row[i])
				require.NoError(tb, err)
			}
			sides[n[1]] = append(sides[n[1]], realPad{uint16(n[2]), int8(n[3]), int8(n[4])})
		}
		pads = append(append(pads, sides[0]...), sides[1]...)
	}
	return pads
}

// crowd is 32 bytes for each of 128 players.
type crowd [128]struct{ X, Y, Presses, Last int64 }

var gameOfCrowds = match.Game[crowd, realPad]{
	Name: "crowd",
	Step: func(c *crowd, t *match.Tick[realPad]) {
		for i, pad := range t.Inputs {
			p := &c[i]
			p.X, p.Y = p.X+int64(pad.X), p.Y+int64(pad.Y)
			p.Presses, p.Last = p.Presses+int64(pad.Buttons)&^p.Last, int64(pad.Buttons)
		}
	},
	CheckInput: func(_ *crowd, _ int, pad *realPad) match.Verdict {
		if max(pad.X, pad.Y) > 80 || min(pad.X, pad.Y) < -80 {
			return match.Refuse("the stick is past its range")
		}
		return match.Verdict{}
	},
}

// star is a headless host and its clients, at a 100 ms round trip with 2 % loss each way.
type star struct {
	tb      testing.TB
	network *simnet.Network
	host    match.Session[crowd, realPad]
	clients []match.Session[crowd, realPad]
	read    func(player int, frame int64) realPad
}

// newStar returns a match that has run for long enough to have measured its links.
func newStar(tb testing.TB, players int) *star {
	pads := realPads(tb)
	network, err := simnet.New(1, simnet.Faults{Delay: 50 * time.Millisecond, Loss: 0.02})
	require.NoError(tb, err)
	s := &star{tb: tb, network: network, read: func(player int, frame int64) realPad {
		return pads[(player*len(pads)/players+int(frame))%len(pads)]
	}}
	config := match.Config{Seed: 1, Authority: match.AuthorityAt(match.Peer(players))}
	for player := range players {
		config.Players = append(config.Players, match.Peer(player))
	}
	for peer := range players + 1 {
		config.Transport = network.Transport(match.Peer(peer))
		session, err := rollback.New(gameOfCrowds, config)
		require.NoError(tb, err)
		s.clients = append(s.clients, session)
	}
	s.host, s.clients = s.clients[players], s.clients[:players]
	s.play(300)
	return s
}

// play gives everyone so many ticks, and returns the time of each of the host's.
func (s *star) play(ticks int) (times []time.Duration) {
	for range ticks {
		s.network.Advance(period)
		start := spent()
		s.update(s.host)
		times = append(times, spent()-start)
		for _, client := range s.clients {
			s.update(client)
		}
	}
	return times
}

func (s *star) update(session match.Session[crowd, realPad]) {
	if _, err := session.Update(s.network.Now(), s.read); err != nil {
		s.tb.Fatal(err)
	}
}

// traffic is the worst client's figures, each for one second.
type traffic struct{ frames, bytesDown, bytesUp, packetsDown float64 }

// meter starts to count, and returns the function that stops.
func (s *star) meter() func() traffic {
	began, sent := s.network.Elapsed(), s.host.Stats()
	var frames []int64
	var stats []match.Stats
	for _, client := range s.clients {
		frames, stats = append(frames, client.Frame()), append(stats, client.Stats())
	}
	return func() traffic {
		seconds, now := (s.network.Elapsed() - began).Seconds(), s.host.Stats()
		require.Len(s.tb, now.Peers, len(s.clients), "clients still in the match")
		worst := traffic{frames: math.Inf(1), packetsDown: float64(now.PacketsSent-sent.PacketsSent) / float64(len(s.clients)) / seconds}
		for i, client := range s.clients {
			worst.frames = min(worst.frames, float64(client.Frame()-frames[i])/seconds)
			worst.bytesDown = max(worst.bytesDown, float64(now.Peers[i].BytesSent-sent.Peers[i].BytesSent)/seconds)
			worst.bytesUp = max(worst.bytesUp, float64(client.Stats().BytesSent-stats[i].BytesSent)/seconds)
		}
		return worst
	}
}

// BenchmarkHost gives the host's median and 99th percentile tick, with its Step and simnet's Send in
// them, and the bytes to and from the client that has most.
func BenchmarkHost(b *testing.B) {
	for _, players := range []int{16, 32, 64, 128} {
		b.Run(fmt.Sprint(players, "players"), func(b *testing.B) {
			defer onOneCore()()
			s := newStar(b, players)
			stop := s.meter()
			var times []time.Duration
			for b.Loop() {
				times = append(times, s.play(60)...)
			}
			worst := stop()
			slices.Sort(times)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(times[len(times)/2]), "ns/tick")
			b.ReportMetric(float64(times[len(times)*99/100]), "ns/p99-tick")
			b.ReportMetric(worst.frames, "frames/s")
			b.ReportMetric(worst.bytesDown, "B/s-down")
			b.ReportMetric(worst.bytesUp, "B/s-up")
			b.ReportMetric(worst.packetsDown, "packets/s-down")
		})
	}
}
