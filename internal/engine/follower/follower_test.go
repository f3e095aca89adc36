package follower

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/internal/engine/role"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/internal/network/link"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/internal/testkit/partstest"
	"github.com/framelock-go/framelock/match"
)

// welcome has a running session answer a follower, and welcome it at frame 0.
func welcome(t *testing.T, b *partstest.Bench, f role.Role, peer match.Peer, founders ...ledger.Identity) *peers.Remote {
	b.Install(f)
	source := b.Link(peer)
	source.Terms.Running = true
	f.Update()
	require.Equal(t, []wire.Message{&wire.FeedRequest{Proof: []byte{}}}, b.Sent(source))
	roster := b.Roster(append([]ledger.Identity{source.Identity}, founders...)...)
	require.Equal(t, link.Taken, f.Receive(source, &wire.Welcome{Choices: make([]string, len(b.Config.Players)), Roster: roster}))
	f.Update()
	require.Equal(t, []match.Event{match.Started{}}, b.Out.Events())
	return source
}

func TestAWatcherResumesAtTheNextSource(t *testing.T) {
	b := partstest.New(t, match.Config{Players: []match.Peer{1, 2}, Watchers: []match.Peer{0}})
	w := NewWatcher(b.Parts)
	source := welcome(t, b, w, 1)
	w.Receive(source, partstest.FirstRow(3, 4))
	nonce := b.Peers.Self().Nonce
	b.SayGoodbye(source, wire.Goodbye{Reason: wire.Refused})
	w.Update()
	assert.NotEqual(t, nonce, b.Peers.Self().Nonce)

	next := b.Link(2)
	w.Update()
	request := b.Sent(next)[0].(*wire.FeedRequest)
	assert.True(t, request.Resumes)
	assert.EqualValues(t, 1, request.Next)
}

func TestARowThatIsNoRowOfTheGameIsMalformed(t *testing.T) {
	b := partstest.New(t, match.Config{Players: []match.Peer{1}, Watchers: []match.Peer{0}})
	w := NewWatcher(b.Parts)
	source := welcome(t, b, w, 1)
	stranger := ledger.Row{Cells: []byte{1, 0}, Items: []ledger.Item{{Kind: ledger.Arrival, Player: 5}}}
	assert.Equal(t, link.Malformed, w.Receive(source, &wire.Frame{Row: source.Rows.Append(nil, &stranger)}))
	assert.Zero(t, b.Ledger.Final())
}

func TestAClientCountsTheInputsThatWereReplacedAndEndsWithItsAuthority(t *testing.T) {
	b := partstest.New(t, match.Config{Players: []match.Peer{1, 0}, Authority: match.AuthorityAt(1)})
	c := NewClient(b.Parts)
	source := welcome(t, b, c, 1, b.Peers.Self())
	c.FrameDue()
	c.Receive(source, partstest.FirstRow(5, 1))
	require.Zero(t, b.Pace.Counts.Replaced)
	c.Receive(source, &wire.Frame{Row: field.AppendSparse(nil, []byte{0, 0, 0, 1})})
	assert.EqualValues(t, 1, b.Pace.Counts.Replaced)

	b.SayGoodbye(source, wire.Goodbye{})
	c.Update()
	assert.ErrorIs(t, b.Out.Err(), match.ErrAuthorityLost)
}

func TestAJoinerEntersTheMeshOnceItsAdmissionIsAgreed(t *testing.T) {
	b := partstest.New(t, match.Config{Players: []match.Peer{1, 0}, Join: true})
	j := NewJoiner(b.Parts)
	source := welcome(t, b, j, 1)
	admission := ledger.Row{Cells: []byte{1, 0, 0, 0}, Items: []ledger.Item{ledger.AdmitItem(b.Peers.Self(), b.Config.Claim, 5)}}
	require.Equal(t, link.Taken, j.Receive(source, &wire.Frame{Row: source.Rows.Append(nil, &admission)}))
	assert.Equal(t, link.Later, j.Receive(source, &wire.LaneStart{}), "that is for the mesh")
	require.Nil(t, j.Update())

	b.Ledger.Confirm(nil, false)
	b.Ledger.Agree(1)
	assert.Equal(t, role.EnterMesh{Fallback: j}, j.Update())
}

func TestAWelcomeAfterTheClientsFirstFrameIsMalformed(t *testing.T) {
	b := partstest.New(t, match.Config{Players: []match.Peer{1, 0}, Authority: match.AuthorityAt(1)})
	c := NewClient(b.Parts)
	source := b.Link(1)
	c.Update()
	late := &wire.Welcome{Frame: 1 << 21, WithState: true, Choices: []string{"", ""}, Roster: b.Roster(source.Identity, b.Peers.Self())}
	assert.Equal(t, link.Malformed, c.Receive(source, late))
}
