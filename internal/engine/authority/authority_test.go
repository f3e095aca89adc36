package authority

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/internal/network/link"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/internal/testkit/partstest"
	"github.com/framelock-go/framelock/match"
)

func hosted(t *testing.T) (*partstest.Bench, *Authority, *peers.Remote) {
	b := partstest.New(t, match.Config{Players: []match.Peer{0, 1}, Authority: match.AuthorityAt(0)})
	client := b.Found()[0]
	a := New(b.Parts)
	b.Install(a)
	b.Feed.TakeRequest(client, &wire.FeedRequest{})
	b.Feed.Update(a)
	return b, a, client
}

func stepTo(b *partstest.Bench, a *Authority, frame int64) {
	for i := 0; i < 100 && b.Ledger.Final() < frame; i++ {
		b.Step(a)
	}
}

func TestTheClockStartsOnceEveryFounderHasLoaded(t *testing.T) {
	b, a, client := hosted(t)
	stepTo(b, a, 1)
	require.Zero(t, b.Ledger.Final())
	assert.Equal(t, []match.Peer{1}, a.WaitingFor())
	b.Feed.TakeLoaded(client)
	stepTo(b, a, 1)
	assert.EqualValues(t, 1, b.Ledger.Agreed())
}

func TestTheNewestInputStandsInForOneThatIsLate(t *testing.T) {
	b, a, client := hosted(t)
	b.Feed.TakeLoaded(client)
	stepTo(b, a, 2)
	a.Receive(client, partstest.FirstRow(7))
	stepTo(b, a, 3)
	assert.Equal(t, []byte{1, 1, 1, 0}, b.Ledger.Row(1).Cells)
	assert.Equal(t, []byte{1, 1, 1, 7}, b.Ledger.Row(2).Cells)
}

func TestAClientThatIsDroppedLeavesWithTheNextRow(t *testing.T) {
	b, a, client := hosted(t)
	b.Feed.TakeLoaded(client)
	stepTo(b, a, 5)
	require.NoError(t, a.Drop(1, "why"))
	stepTo(b, a, 6)
	assert.Contains(t, b.Out.Events(), match.Left{Player: 1, Frame: 5})
	assert.Equal(t, &wire.Goodbye{Reason: wire.Kicked, Text: "why"}, b.Goodbye(client))
	assert.Error(t, a.Drop(1, "again"))
}

func TestOnlyAClientMaySendALane(t *testing.T) {
	b, a, _ := hosted(t)
	assert.Equal(t, link.Malformed, a.Receive(b.Link(9), partstest.FirstRow(7)))
}
