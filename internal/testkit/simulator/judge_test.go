package simulator

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/simnet"
	"github.com/framelock-go/framelock/replay"
)

var mild = simnet.Faults{Delay: 20 * ms, Loss: 0.02}

// judge holds the match's end against what was done to it.
func (s *scenario) judge() {
	staying := slices.DeleteFunc(slices.Clone(s.Peers), func(p *rig.Peer) bool { return s.machines[p].doomed })
	ended := s.judgeDesyncs(staying)
	s.judgeReplays()
	switch {
	case ended, s.abandoned:
	case s.split != nil:
		s.Agree(s.split...)
		s.Agree(slices.DeleteFunc(staying, func(p *rig.Peer) bool { return slices.Contains(s.split, p) })...)
	case s.severed[0] != nil:
		lost := slices.DeleteFunc(slices.Clone(s.severed[:]), func(p *rig.Peer) bool { return !errors.Is(p.Err, match.ErrDropped) })
		s.Must(len(lost) == 1, "a failed link must cost exactly one of its ends\n%s", s.Match)
		s.Agree(slices.DeleteFunc(staying, func(p *rig.Peer) bool { return p == lost[0] || s.machines[p].watcher && p.Finished == nil })...)
	default:
		s.Agree(slices.DeleteFunc(staying, s.excused)...)
	}
}

// judgeReplays demands that each recording verifies, and ends where its peer did.
func (s *scenario) judgeReplays() {
	for _, p := range s.Peers {
		file, _ := p.Config.Record.(*bytes.Buffer)
		if file == nil || s.Graph || p.Session.Frame() < 0 || p.Tamper != nil || s.plant != nil && (s.machines[p].late || s.machines[p].watcher || s.Config.Repair.Times() > 0) {
			continue
		}
		r, err := replay.New(s.Rules.Game(), bytes.NewReader(file.Bytes()), int64(file.Len()))
		if err == nil {
			err = r.Verify()
		}
		s.Must(err == nil, "peer %d's replay: %v", p.ID, err)
		s.Must(p.Finished == nil || len(rig.EventsOf[match.RecordFailed](p)) > 0 || r.Info().Finished && r.Hash() == p.Finished.Hash, "peer %d's replay ends elsewhere", p.ID)
		s.done = append(s.done, "replay")
	}
}

// excused reports whether a peer has a good reason not to have finished with the others.
func (s *scenario) excused(p *rig.Peer) bool {
	tooLate := s.stopped && (s.machines[p].late || s.machines[p].watcher) && p.Err != nil && !errors.Is(p.Err, match.ErrDesync)
	return tooLate || s.plant != nil && s.plant.peer == p && errors.Is(p.Err, match.ErrDesync)
}

// judgeDesyncs demands that the planted desync, and no other, was named wherever it should be. It
// reports whether that ended the match.
func (s *scenario) judgeDesyncs(staying []*rig.Peer) (ended bool) {
	undisturbed := len(staying) == len(s.Peers) && !slices.ContainsFunc(s.Peers, func(p *rig.Peer) bool { return s.machines[p].late })
	for _, p := range s.Peers {
		desyncs := rig.EventsOf[match.Desync](p)
		if s.plant == nil {
			s.Must(len(desyncs) == 0 && !errors.Is(p.Err, match.ErrDesync), "peer %d raised a false alarm: %v", p.ID, desyncs)
			continue
		}
		culprit := s.plant.peer
		ended = ended || errors.Is(p.Err, match.ErrDesync) && !s.star && !s.machines[culprit].watcher
		concerned := p == culprit || !s.machines[culprit].watcher && (p == s.authority || !s.star && !s.machines[p].watcher)
		s.Must(concerned || len(desyncs) == 0 || s.machines[p].watcher && !s.star, "peer %d was troubled by peer %d's desync", p.ID, culprit.ID)
		if !concerned || !undisturbed {
			continue
		}
		s.Must(len(desyncs) == 1, "peer %d has %d desyncs for the one planted at frame %d\n%s", p.ID, len(desyncs), s.plant.frame, s.Match)
		s.Must(!errors.Is(p.Err, match.ErrDesync) || len(rig.EventsOf[match.Left](p)) == 0, "peer %d took a desync for a forfeit", p.ID)
		d := desyncs[0]
		named := len(d.Differences) > 0 && strings.Contains(d.Differences[0].Path, s.plant.path)
		unkept := s.machines[culprit].watcher && (s.Config.WatchDelay > 0 || s.watchTime > 0 && s.Rules.Terrain > 0) // a source keeps a few MiB of delayed snapshots
		s.Must(d.Frame == s.plant.frame && (named || unkept && len(d.Differences) == 0),
			"peer %d says %v, but %s was changed at frame %d", p.ID, d, s.plant.path, s.plant.frame)
		s.Must(len(d.Odd) == 0 || slices.Equal(d.Odd, []match.Peer{culprit.ID}) || s.Config.Repair == match.RepairFrom(culprit.ID, 2),
			"peer %d blames %v, and not %d", p.ID, d.Odd, culprit.ID)
	}
	for _, p := range staying {
		s.Must(!ended || p.Finished == nil || !undisturbed, "peer %d finished a match that ended on a desync\n%s", p.ID, s.Match)
	}
	return ended
}
