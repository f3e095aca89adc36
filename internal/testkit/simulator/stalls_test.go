package simulator

import (
	"bytes"
	"testing"
	"time"

	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/simnet"
	"github.com/framelock-go/framelock/replay"
)

// Each seed gives one peer of a mesh, or the authority, a hitch or an outage. Every other peer's replay must lay it there.
func TestEverySeedBlamesAStallOnItsPeerAndCause(t *testing.T) {
	eachSeed(t, 4, func(t *testing.T, seed uint64) {
		m := rig.New(t, seed, rig.Modes[seed%2], 2+int(seed/2%4), simnet.Faults{})
		upTo := func(d time.Duration) time.Duration { return time.Duration(m.Rand.Int64N(int64(d))) }
		m.Must(m.Net.SetFaults(simnet.Faults{Delay: upTo(60 * ms), Jitter: upTo(10 * ms), Loss: m.Rand.Float64() / 20}) == nil, "bad faults")
		culprit := match.Peer(m.Rand.IntN(len(m.Config.Players)))
		if m.Rand.IntN(3) == 0 {
			m.Config.Authority = match.AuthorityAt(culprit)
		}
		m.AddAll(func(p *rig.Peer) {
			p.Config.Record, p.Loop, p.Jitter = new(bytes.Buffer), time.Second/time.Duration(30+m.Rand.IntN(100)), 2*ms
		})
		m.Start()
		m.Run(2 * time.Second)
		length, cause := time.Second+upTo(time.Second), match.CauseMachine
		if m.Rand.IntN(2) == 0 {
			m.Peers[culprit].Sleep(length)
		} else {
			m.Net.Partition(culprit)
			cause = match.CauseLink
		}
		m.Run(length)
		m.Net.Heal()
		m.Run(2 * time.Second)
		for _, p := range m.Peers {
			p.Close()
			file := p.Config.Record.(*bytes.Buffer).Bytes()
			info, err := replay.ReadInfo(bytes.NewReader(file), int64(len(file)))
			m.Must(err == nil, "peer %d's replay: %v", p.ID, err)
			var blamed time.Duration
			for _, stall := range info.Stalls {
				if stall.Peer == culprit && stall.Cause == cause {
					blamed += stall.Duration
				}
			}
			m.Must(p.ID == culprit || blamed > length/2 && blamed < 2*length, "peer %d has %v for %v of peer %d's %v", p.ID, info.Stalls, length, culprit, cause)
		}
	})
}
