package simulator

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"

	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
)

// address names one session's channel to a peer.
type address struct {
	from    *rig.Peer
	to      match.Peer
	channel int
}

// chatter makes a scenario's sessions send messages, and remembers them. Each begins with its index in sent.
type chatter struct {
	*scenario
	sent   [][]byte
	queued map[address][]int
	quiet  bool
}

func (c *chatter) talk(p *rig.Peer) {
	if c.quiet || c.trying || !p.Running() || !c.chance(0.03) {
		return
	}
	data := make([]byte, 4+c.Rand.IntN(pick(c.scenario, 20, 20, 20, 20, 9000, 9000, 150_000)))
	binary.LittleEndian.PutUint32(data, uint32(len(c.sent)))
	for i := 4; i < len(data); i += 97 {
		data[i] = byte(c.Rand.Uint32())
	}
	to, channel := []match.Peer{pick(c.scenario, c.Peers...).ID, pick(c.scenario, c.Peers...).ID}, c.Rand.IntN(2)
	err := p.Session.SendMessage(to, channel, data)
	c.Must(err == nil, "peer %d cannot send: %v", p.ID, err)
	for _, peer := range slices.Compact(to) {
		at := address{p, peer, channel}
		c.queued[at] = append(c.queued[at], len(c.sent))
	}
	c.sent = append(c.sent, data)
}

// outcomes returns, for each message that a sender has been told the end of, whether it arrived.
func outcomes(at address) (arrived []bool) {
	for _, event := range at.from.Events {
		switch e := event.(type) {
		case match.MessageProgress:
			if e.From == at.from.ID && e.To == at.to && e.Channel == at.channel && e.Bytes == e.Total {
				arrived = append(arrived, true)
			}
		case match.MessageLost:
			if e.To == at.to && e.Channel == at.channel {
				arrived = append(arrived, false)
			}
		}
	}
	return arrived
}

// judgeMessages demands that each message came whole, once and in order, to a peer that it was for; that
// one which its sender was told had arrived, has; and that two sessions which are still in touch lost none.
func (c *chatter) judgeMessages() (arrived int) {
	got, expected := map[address][]int{}, 0
	for _, p := range c.Peers {
		newest := map[address]int{}
		for _, m := range rig.EventsOf[match.Message](p) {
			index := int(binary.LittleEndian.Uint32(m.Data))
			c.Must(bytes.Equal(m.Data, c.sent[index]), "message %d came to peer %d changed", index, p.ID)
			i := slices.IndexFunc(c.Peers, func(from *rig.Peer) bool {
				return from.ID == m.From && slices.Contains(c.queued[address{from, p.ID, m.Channel}], index)
			})
			c.Must(i >= 0, "message %d was not from peer %d for peer %d", index, m.From, p.ID)
			at := address{c.Peers[i], p.ID, m.Channel}
			c.Must(index >= newest[at], "message %d came to peer %d twice or out of order", index, p.ID)
			newest[at], got[at] = index+1, append(got[at], index)
		}
	}
	for at, queued := range c.queued {
		told := outcomes(at)
		for i, ok := range told {
			c.Must(!ok || slices.Contains(got[at], queued[i]), "message %d is said to have reached peer %d", queued[i], at.to)
		}
		if c.inTouch(at) {
			c.Must(len(told) == len(queued), "peer %d has heard of %d of its %d messages to peer %d", at.from.ID, len(told), len(queued), at.to)
			expected += len(queued)
		}
	}
	return expected
}

func (c *chatter) inTouch(at address) bool {
	runs := slices.ContainsFunc(c.Peers, func(p *rig.Peer) bool { return p.ID == at.to && p.Running() })
	return runs && at.from.Running() && slices.Contains(at.from.Session.Stats().Reachable, at.to)
}

func TestEverySeedCarriesMessagesThroughItsMisfortunes(t *testing.T) {
	eachSeed(t, 10, func(t *testing.T, seed uint64) {
		var log func(string, ...any)
		if *only != 0 {
			log = t.Logf
		}
		s := newScenario(t, seed, log)
		c := &chatter{scenario: s, queued: map[address][]int{}}
		unused := s.Peers
		s.Peers, s.Config.Messages = nil, true
		for _, old := range unused {
			p := s.Add(old.ID, s.equip)
			s.machines[p].watcher = s.machines[old].watcher
			checks := p.Updated
			p.Updated = func() {
				if checks != nil {
					checks()
				}
				c.talk(p)
			}
		}
		s.run(&tally{counts: map[string]int{}})
		c.quiet = true
		s.Run(3 * timeout)
		t.Log(c.judgeMessages(), "messages between peers that are still in touch, of", len(c.sent))
	})
}
