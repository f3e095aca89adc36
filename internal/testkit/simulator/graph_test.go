package simulator

import (
	"bytes"
	"fmt"
	"testing"
	"time"

	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/replay"
	"github.com/framelock-go/framelock/snapshot"
)

func recordGraph(p *rig.Peer) { p.Config.Record = new(bytes.Buffer) }

func judgeGraphReplay(m *rig.Match, p *rig.Peer) {
	file := p.Config.Record.(*bytes.Buffer).Bytes()
	r, err := replay.New(rig.GraphGame(m.Rules.Game(), nil), bytes.NewReader(file), int64(len(file)))
	if err == nil {
		err = r.Verify()
	}
	m.Must(err == nil, "peer %d's replay: %v", p.ID, err)
	end := r.Hash()
	m.Must(p.Finished == nil || end == p.Finished.Hash, "peer %d's replay ends elsewhere", p.ID)
	info := r.Info()
	m.Must(r.SeekTo(info.First) == nil && r.SeekTo(info.Last) == nil && r.Hash() == end, "peer %d's replay seeks elsewhere", p.ID)
}

// Each seed's scenario, with all its misfortunes, on a state of pointers, maps and interfaces.
func TestEverySeedKeepsTheInvariantsOnAGraph(t *testing.T) {
	eachSeed(t, 10, func(t *testing.T, seed uint64) {
		var log func(string, ...any)
		if *only != 0 {
			log = t.Logf
		}
		s := newScenario(t, seed, log)
		unused := s.Peers
		s.Peers, s.Graph = nil, true
		for _, old := range unused {
			p := s.Add(old.ID, s.equip, recordGraph)
			s.machines[p].watcher = s.machines[old].watcher
		}
		s.run(&tally{counts: map[string]int{}})
		for _, p := range s.Peers[:len(unused)] {
			if p.Session.Frame() >= 0 && s.plant == nil {
				judgeGraphReplay(s.Match, p)
			}
		}
	})
}

func TestADesyncInAGraphIsNamedAndRepairedAndThePeerRejoins(t *testing.T) {
	eachSeed(t, 50, func(t *testing.T, seed uint64) {
		m := rig.New(t, seed, rig.Modes[seed%2], 3, mild)
		m.Graph, m.Rules.Frames = true, 400
		m.Config.Repair, m.Config.HoldSeats, m.Config.Timeout = match.RepairFromMajority(1), time.Minute, time.Second
		if seed/2%2 == 1 {
			m.Config.Authority = match.AuthorityAt(0)
		}
		token := func(p *rig.Peer) { p.Config.Token = fmt.Sprint("token of ", p.ID) }
		m.AddAll(token, recordGraph)
		culprit := m.Peers[2]
		culprit.TamperGraph = func(g *rig.Graph) {
			if g.Frame == 1 && len(rig.EventsOf[match.Repaired](culprit)) == 0 {
				g.Actors[3].Bag["gold"]++
			}
		}
		m.Await(time.Minute, "frame 100", func() bool { return culprit.Confirmed >= 100 })
		desyncs := rig.EventsOf[match.Desync](culprit)
		m.Must(len(desyncs) == 1 && len(rig.EventsOf[match.Repaired](culprit)) == 1, "it was not repaired once: %v", desyncs)
		found := desyncs[0].Differences
		m.Must(len(found) == 1 && found[0] == snapshot.Difference{Path: `Actors[3].Bag["gold"]`, A: "11", B: "10"}, "it names %v", found)

		m.Peers[1].Crash()
		m.Run(2 * time.Second)
		back := m.Add(1, token, recordGraph, func(p *rig.Peer) { p.Config.Join = true })
		m.End(time.Minute)
		m.Must(back.First > 100, "it came back at frame %d", back.First)
		m.Agree(m.Peers[0], culprit, back)
		for _, p := range []*rig.Peer{m.Peers[0], culprit, back} {
			judgeGraphReplay(m, p)
		}
	})
}
