package online

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/simnet"
	"github.com/framelock-go/framelock/rollback"
)

// minute is a game that is over after that long, whoever is there.
var minute = match.Game[int32, uint8]{
	Name: "minute/1",
	Step: func(frames *int32, t *match.Tick[uint8]) {
		*frames++
		if *frames == 3600 {
			t.Finish()
		}
	},
}

// pages are two sides of a match in virtual time.
type pages struct {
	t           *testing.T
	network     *simnet.Network
	host, guest Match[int32, uint8]
}

func newPages(t *testing.T) *pages {
	network, err := simnet.New(1, simnet.Faults{Delay: 20 * time.Millisecond})
	require.NoError(t, err)
	p := &pages{t: t, network: network}
	p.host = p.open(0, "host")
	p.guest = p.open(1, "guest")
	p.run(time.Second)
	require.Equal(t, []Kind{Playing, Playing}, p.kinds())
	return p
}

func (p *pages) open(peer match.Peer, token string) Match[int32, uint8] {
	config := match.Config{
		Transport: p.network.Transport(peer), Players: []match.Peer{0, 1},
		Token: token, Join: true, HoldSeats: time.Hour, Reconnect: 2 * time.Minute,
	}
	session, err := rollback.New(minute, config)
	require.NoError(p.t, err)
	return NewMatch[int32, uint8](session, config)
}

func (p *pages) run(d time.Duration) {
	const frame = time.Second / 60
	for range d / frame {
		p.network.Advance(frame)
		p.host.Update(p.network.Now(), func(int, int64) uint8 { return 0 })
		p.guest.Update(p.network.Now(), func(int, int64) uint8 { return 0 })
	}
}

func (p *pages) kinds() []Kind { return []Kind{p.host.Status().Kind, p.guest.Status().Kind} }

func TestBothPagesAreToldOfACutAndPlayOnAfterIt(t *testing.T) {
	p := newPages(t)
	p.network.Partition(0)
	p.run(5 * time.Second)
	assert.Equal(t, []Kind{Quiet, Quiet}, p.kinds())
	assert.Equal(t, []int{1}, p.host.Status().Quiet)
	p.run(15 * time.Second)
	assert.Equal(t, []Kind{Cut, Cut}, p.kinds())

	p.network.Heal()
	p.run(5 * time.Second)
	assert.Equal(t, Status{Kind: Playing}, p.host.Status())
	assert.Equal(t, Status{Kind: Playing}, p.guest.Status())
	p.run(time.Minute)
	assert.Equal(t, Finished, p.host.Status().Kind)
	assert.Equal(t, p.host.Status(), p.guest.Status())
}

func TestAMatchThatEndsDuringACutHasNoWinnerAtEitherPage(t *testing.T) {
	p := newPages(t)
	p.network.Partition(0)
	p.run(4 * time.Minute)
	assert.Equal(t, []Kind{Lost, Lost}, p.kinds())
}

func TestAGoodbyeIsNoCut(t *testing.T) {
	p := newPages(t)
	p.guest.Close()
	p.run(time.Second)
	assert.Equal(t, Status{Kind: Playing, Absent: []int{1}}, p.host.Status())
	p.run(time.Minute)
	assert.Equal(t, Finished, p.host.Status().Kind)
}

func TestAPlayerWhoseGoodbyeOnlyTheRoomHeardHasLeftAndCanComeBack(t *testing.T) {
	for _, away := range []time.Duration{0, 20 * time.Second} {
		p := newPages(t)
		p.network.Partition(0)
		p.guest.Close()
		p.run(3 * time.Second)
		p.host.noteLeavers(func(peer match.Peer) bool { return peer == 0 })
		p.run(away)
		assert.Equal(t, Status{Kind: Playing, Absent: []int{1}}, p.host.Status(), away)

		p.network.Heal()
		p.guest = p.open(1, "guest")
		p.run(5 * time.Second)
		assert.Equal(t, Status{Kind: Playing}, p.host.Status(), away)
		assert.Equal(t, Status{Kind: Playing}, p.guest.Status(), away)
	}
}
