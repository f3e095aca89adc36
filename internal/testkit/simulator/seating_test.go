package simulator

import (
	"bytes"
	"testing"
	"time"

	"github.com/framelock-go/framelock/internal/engine"
	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/simnet"
	"github.com/framelock-go/framelock/replay"
)

// Two of an authority's own seats come, go and look back, as a seed has it. The rig demands a Left or a
// Joined at every peer for each change.
func TestEveryPeerAndTheReplaySeeAnAuthoritysSeatsComeGoAndLookBack(t *testing.T) {
	eachSeed(t, 20, func(t *testing.T, seed uint64) {
		planned := func(player int, frame int64) (present bool, behind uint8) {
			word := field.Mix(field.Mix(seed, uint64(player)), uint64(frame/int64(1+seed%20)))
			if player > 1 || word%3 == 0 {
				return player > 1, 0
			}
			return true, uint8(word >> 8 % (match.MaxDelay + 1))
		}
		m := rig.New(t, seed, rig.Modes[seed%2], 0, simnet.Faults{Delay: 40 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.1})
		m.Rules.Frames = 240
		m.Config.Players, m.Config.Authority, m.Config.Watchers = []match.Peer{0, 0, 0, 1}, match.AuthorityAt(0), []match.Peer{2}

		// The rig's own game knows nothing of Seen, so each peer notes what it last stepped.
		seen := map[*rig.Peer]map[int64][4]int64{}
		note := func(into map[int64][4]int64, tick *match.Tick[rig.Pad]) {
			into[tick.Frame] = [4]int64{tick.Seen(0), tick.Seen(1), tick.Seen(2), tick.Seen(3)}
			for _, command := range tick.Commands {
				m.Must(tick.Present(command.Player), "frame %d has a command of an absent player", tick.Frame)
			}
		}
		watch := func(p *rig.Peer) {
			seen[p] = map[int64][4]int64{}
			p.Tamper = func(_ *rig.World, tick *match.Tick[rig.Pad]) { note(seen[p], tick) }
			p.Game.CheckCommand = func(*rig.World, *match.Command) match.Verdict { return match.Verdict{} }
		}
		var file bytes.Buffer
		var reading int64
		host := m.Add(0, watch, func(p *rig.Peer) {
			p.Config.Record, p.Config.InputDelay = &file, match.FixedDelay(int(seed%3))
			p.Pad = func(player int, frame int64) rig.Pad {
				reading = frame
				_ = p.Session.Send(0, rig.Order{}) // it fails only after the finish
				return m.Pad(player, frame)
			}
		})
		err := engine.SetSeating(host.Session, func(player int) (bool, uint8) { return planned(player, reading) })
		m.Must(err == nil, "%v", err)
		client := m.Add(1, watch)
		m.Must(engine.SetSeating(client.Session, nil) != nil, "a client may seat its players")
		m.Run(time.Second)
		m.Add(2, watch)
		m.End(30 * time.Second)
		m.Agree(m.Peers...)

		game, replayed := m.Rules.Game(), map[int64][4]int64{}
		game.Step = func(w *rig.World, tick *match.Tick[rig.Pad]) {
			m.Rules.Game().Step(w, tick)
			note(replayed, tick)
		}
		r, err := replay.New(game, bytes.NewReader(file.Bytes()), int64(file.Len()))
		if err == nil {
			err = r.Verify()
		}
		m.Must(err == nil, "the replay: %v", err)

		for frame := range m.Rules.Frames {
			var want [4]int64
			absent := 0
			for player := range want {
				present, behind := planned(player, frame)
				want[player] = frame - int64(behind)
				if !present {
					absent++
				}
			}
			m.Must(len(host.Tick(frame).Absent) == absent, "frame %d lacks %v", frame, host.Tick(frame).Absent)
			m.Must(replayed[frame] == want, "the replay saw %v on frame %d, not %v", replayed[frame], frame, want)
			for p, at := range seen {
				m.Must(frame < p.First || at[frame] == want, "peer %d saw %v on frame %d, not %v", p.ID, at[frame], frame, want)
			}
		}
	})
}
