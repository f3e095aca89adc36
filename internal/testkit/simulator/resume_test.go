package simulator

import (
	"bytes"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/simnet"
	"github.com/framelock-go/framelock/replay"
)

// eachSeed runs a share of the seeds, each as a test of its own.
func eachSeed(t *testing.T, share uint64, run func(t *testing.T, seed uint64)) {
	first, count := *from, *seeds/share
	if *only != 0 {
		first, count = *only, 1
	}
	for seed := first; seed < first+count; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			run(t, seed)
		})
	}
}

func saveOf(m *rig.Match, p *rig.Peer) []byte {
	var file bytes.Buffer
	err := p.Session.Save(&file)
	m.Must(err == nil, "peer %d cannot save: %v", p.ID, err)
	return file.Bytes()
}

// Each seed's scenario, with all its misfortunes, in a match that one founder resumes from a save.
func TestEverySeedKeepsTheInvariantsAfterAResume(t *testing.T) {
	eachSeed(t, 5, func(t *testing.T, seed uint64) {
		var log func(string, ...any)
		if *only != 0 {
			log = t.Logf
		}
		s := newScenario(t, seed, log)
		before := rig.New(t, seed, pick(s, rig.Modes...), 0, simnet.Faults{})
		before.Rules, before.Config.TickRate, before.Config.Settings = s.Rules, s.Config.TickRate, "from the save"
		before.Config.Players = make([]match.Peer, len(s.Config.Players))
		for player := 1; player < len(before.Config.Players); player++ {
			before.Config.Players[player] = pick[match.Peer](s, 0, 0, 0, match.OpenSeat)
		}
		before.Add(0)
		before.Start()
		before.Run(s.upTo(3 * time.Second))
		file := saveOf(before, before.Peers[0])

		unused := s.Peers
		holder := pick(s, s.alive(func(p *rig.Peer) bool { return !s.machines[p].watcher })...)
		s.Peers = nil
		for _, old := range unused {
			p := s.Add(old.ID, s.equip, func(p *rig.Peer) {
				p.Config.Seed, p.Config.KeepLast = s.Rand.Uint64(), pick(s, 0, time.Second)
				if old == holder || s.chance(0.2) {
					p.Config.Resume = file
				}
			})
			s.machines[p].watcher = s.machines[old].watcher
		}
		s.Await(s.patience(), "the first step", func() bool {
			return !slices.ContainsFunc(s.Peers, func(p *rig.Peer) bool { return p.Running() && p.Confirmed <= p.First && !s.machines[p].watcher })
		})
		s.run(&tally{counts: map[string]int{}})

		for _, p := range s.Peers {
			s.Must(p.Session.Frame() < 0 || p.Session.Setup().Settings == "from the save", "peer %d has other settings", p.ID)
			if p.Session.Frame() >= 0 && p.Config.KeepLast > 0 && s.plant == nil {
				judgeKillCam(s.Match, p)
			}
		}
	})
}

func judgeKillCam(m *rig.Match, p *rig.Peer) {
	r, err := replay.Recent(m.Rules.Game(), p.Session, time.Second)
	if err == nil {
		err = r.Verify()
	}
	m.Must(err == nil, "peer %d's kill-cam: %v", p.ID, err)
	frame, state := p.Session.Confirmed()
	m.Must(r.Frame() == frame && r.Hash() == m.Hash(state), "peer %d's kill-cam ends elsewhere", p.ID)
}

func TestAMatchThatIsSavedAndResumedEndsAsOneThatNeverStopped(t *testing.T) {
	eachSeed(t, 10, func(t *testing.T, seed uint64) {
		leg := func(mode rig.Mode, star bool) *rig.Match {
			m := rig.New(t, seed, mode, 2+int(seed%3), mild)
			m.Rules, m.Config.HashEvery = rig.Rules{Frames: 200, Terrain: int(seed%7) * 9000}, []int{0, 7}[seed/8%2]
			if star { // with a delay that lets no input come late
				m.Config.Authority, m.Config.InputDelay = match.AuthorityAt(match.Peer(seed%2*9)), match.FixedDelay(20)
				m.Must(m.Net.SetFaults(simnet.Faults{Delay: 20 * ms}) == nil, "bad faults")
			}
			return m
		}
		first := leg(rig.Modes[seed%2], seed/4%2 == 1)
		first.AddAll()
		first.Start()
		first.Run(time.Duration(first.Rand.IntN(2500)) * ms)
		file := saveOf(first, first.Peers[first.Rand.IntN(len(first.Peers))])

		second := leg(rig.Modes[seed/2%2], seed/3%2 == 1)
		holder := match.Peer(first.Rand.IntN(len(second.Config.Players)))
		slices.Reverse(second.Config.Players)
		second.AddAll(func(p *rig.Peer) {
			p.Config.Seed, p.Config.Settings = uint64(p.ID), fmt.Sprint("only at ", p.ID)
			if p.ID == holder {
				p.Config.Resume = file
			}
		})
		second.End(time.Minute)
		second.Agree(second.Peers...)
		second.Must(second.Peers[0].Finished.Hash == first.PlainLoop(), "it ends on another hash")
	})
}
