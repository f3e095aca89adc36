//go:build !js

package signaling

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/testkit/fuzzing"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/internal/protocol"
)

func TestAnAddressGetsItsBurstAndThenItsRate(t *testing.T) {
	g := gate{limits: Limits{Connections: 100, ConnectionsPerAddress: 2, ConnectRate: 1}, callers: map[netip.Prefix]*caller{}}
	now := time.Unix(0, 0)
	visit := func(addr string) error {
		err := g.enter(netip.MustParseAddr(addr), now)
		if err == nil {
			g.leave(netip.MustParseAddr(addr))
		}
		return err
	}
	require.NoError(t, visit("2001:db8::1"))
	require.NoError(t, visit("2001:db8::2"))
	require.ErrorContains(t, visit("2001:db8::3"), "1 new connections a second", "a /64 is one address")
	require.NoError(t, visit("2001:db8:1::1"))
	now = now.Add(time.Second)
	require.NoError(t, visit("2001:db8::3"))
	now = now.Add(time.Minute)
	require.NoError(t, visit("203.0.113.1"))
	assert.Len(t, g.callers, 1, "the addresses that have gone are forgotten")
}

// bench drives the rules of one room, with no store and no sockets.
type bench struct {
	record
	now    time.Time
	serial uint64
}

func (b *bench) enter(hello protocol.Hello, resume *protocol.Resume) (match.Peer, error) {
	b.serial++
	next := b.clone()
	peer, err := entry{hello: hello, resume: resume, at: place{Connection: b.serial}, watchers: 2}.enter(&next, b.now)
	if err == nil {
		b.record = next
	}
	return peer, err
}

func helloOf(name string) protocol.Hello {
	id := fmt.Sprintf("%-16s", name)
	return protocol.Hello{Room: "room", Size: 2, Key: id, Session: id}
}

func started(t require.TestingT) *bench {
	b := &bench{}
	for _, name := range []string{"a", "b"} {
		_, err := b.enter(helloOf(name), nil)
		require.NoError(t, err)
	}
	b.setState(0, protocol.State{Linked: true})
	return b
}

func TestARoomWaitsForABrokenConnectionOnlySoLong(t *testing.T) {
	b := started(t)
	b.disconnect(1, false, b.now)
	b.setState(0, protocol.State{Ready: 1})
	b.settle(b.now.Add(awayLimit))
	assert.Zero(t, b.Round)
	b.settle(b.now.Add(awayLimit + time.Second))
	assert.Equal(t, 1, b.Round)
	assert.Len(t, b.Lineup.Members, 1)
}

func TestAnHonestMemberRefusesARoomRebuiltWithOtherKeys(t *testing.T) {
	honest := started(t).Outline()
	forged := honest.Outline()
	forged.Members[0].ID = entry{hello: helloOf("c")}.member(0).ID

	var b bench
	_, err := b.enter(helloOf("c"), &protocol.Resume{Self: 0, Room: forged})
	require.NoError(t, err)
	_, err = b.enter(helloOf("b"), &protocol.Resume{Self: 1, Room: honest})
	assert.ErrorContains(t, err, "no longer holds this peer's place")
}

// FuzzRoom plays lines against one room: "H" and a hello, with a resume after a tab; a peer's
// digit and a message; or "T" for time to pass. Whatever clients say, the room must stay one that
// its members accept, and the changes that they are told must add up to it.
func FuzzRoom(f *testing.F) {
	hello := func(name string, change func(*protocol.Hello)) string {
		h := helloOf(name)
		change(&h)
		return "H" + string(protocol.Encode(h))
	}
	plain := func(*protocol.Hello) {}
	resume := "\t" + string(protocol.Encode(protocol.Resume{Self: 1, Room: started(f).Outline()}))
	for _, lines := range [][]string{
		{hello("a", plain), hello("b", plain), `0{"state":{"linked":true,"ready":1}}`, `1{}`, "T", hello("b", plain), `0{"leave":true}`},
		{hello("b", plain) + resume, hello("c", func(h *protocol.Hello) { h.Role = protocol.Watcher }), "T", hello("a", plain)},
		{hello("a", func(h *protocol.Hello) { h.Role, h.Capacity = protocol.HeadlessHub, 3 }), hello("b", plain), hello("c", plain), hello("d", plain)},
	} {
		f.Add(strings.Join(lines, "\n"))
	}
	f.Fuzz(func(t *testing.T, script string) {
		fuzzing.Bound(t)
		var b bench
		var told protocol.Room
		for line := range strings.SplitSeq(script, "\n") {
			if line == "" {
				continue
			}
			b.play(line[0], line[1:])
			if b.settle(b.now); !b.exists() {
				told = protocol.Room{}
				continue
			}
			require.NoError(t, b.Check())
			for peer := range b.Places {
				require.NotNil(t, b.Member(peer))
			}
			if change := told.Diff(&b.Room); change != nil {
				told.Apply(change)
			}
			require.Equal(t, b.Header, told.Header)
			require.Equal(t, b.Members, told.Members)
		}
	})
}

func (b *bench) play(kind byte, text string) {
	switch kind {
	case 'T':
		b.now = b.now.Add(2 * awayLimit)
	case 'H':
		text, rest, resumes := strings.Cut(text, "\t")
		_, _, _ = protocol.ParseHello(strings.Split(text, ",")) // as a header; it need only not panic
		hello, _, err := protocol.ParseHello([]string{protocol.Version, "hello." + base64.RawURLEncoding.EncodeToString([]byte(text))})
		var resume *protocol.Resume
		if err != nil || hello.Room != "room" || (resumes && (json.Unmarshal([]byte(rest), &resume) != nil || checkResume(hello, resume) != nil)) {
			return
		}
		_, _ = b.enter(hello, resume) // a refusal changes nothing
	default:
		var message protocol.Message
		peer := match.Peer(kind - '0')
		if _, online := b.Places[peer]; !online {
			return
		}
		if json.Unmarshal([]byte(text), &message) == nil && message.State != nil && message.State.Profile.Check() == nil {
			b.setState(peer, *message.State)
		} else {
			b.disconnect(peer, message.Leave, b.now)
		}
	}
}
