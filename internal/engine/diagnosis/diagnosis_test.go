package diagnosis_test

import (
	"bytes"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/internal/network/link"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/internal/testkit/partstest"
	"github.com/framelock-go/framelock/match"
)

// everyone is a group whose members all take part in a diagnosis.
type everyone []*peers.Remote

func (all everyone) OtherParties(first *peers.Remote) []*peers.Remote {
	return slices.DeleteFunc(slices.Clone(all), func(r *peers.Remote) bool { return r == first })
}

func (everyone) FrameDue() {}

// played returns the parts of a mesh's member that has confirmed five frames of inputs that are 1.
func played(t *testing.T, config match.Config) (*partstest.Bench, everyone) {
	b := partstest.New(t, config)
	others := everyone(b.Found())
	for _, r := range others {
		r.Promote(-1)
		r.Hashes.Active = true
	}
	for range 5 {
		copy(b.Ledger.Draft().Cells, bytes.Repeat([]byte{1}, b.Ledger.Width()))
		b.Ledger.Commit()
		b.Pass(partstest.Frame)
		b.Runner.Advance(others)
	}
	require.EqualValues(t, 5, b.Ledger.Confirmed())
	return b, others
}

// otherMarks returns this peer's marks, with the chain changed from a frame on.
func otherMarks(b *partstest.Bench, from int64) *wire.Marks {
	marks := &wire.Marks{Differs: 5}
	for frame := range int64(6) {
		mark := b.Ledger.Entry(frame).Mark
		if frame >= from {
			mark.Chain++
		}
		marks.Marks = append(marks.Marks, mark)
	}
	return marks
}

// conclude has every party say that it is done.
func conclude(t *testing.T, b *partstest.Bench, all everyone) {
	for _, r := range all {
		require.Equal(t, link.Taken, b.Diagnoses.Receive(r, &wire.DiagnosisDone{}))
	}
	b.Diagnoses.Update(all)
	b.Pass(2 * time.Second)
	b.Diagnoses.Update(all)
}

func TestEqualChecksBeginNothing(t *testing.T) {
	b, all := played(t, match.Config{Players: []match.Peer{0, 1}})
	all[0].Hashes.Hear(4, b.Ledger.Entry(4).Check())
	b.Diagnoses.Update(all)
	assert.EqualValues(t, 4, all[0].Hashes.Matched)
	assert.Empty(t, b.Sent(all[0]))
}

func TestACheckThatDiffersLeadsToTheFirstFrameAndTheOddPeer(t *testing.T) {
	b, all := played(t, match.Config{Players: []match.Peer{0, 1, 2}})
	all[1].Hashes.Hear(5, 0)
	b.Diagnoses.Update(all)
	assert.Equal(t, []wire.Message{otherMarks(b, 6)}, b.Sent(all[0]), "the third peer is asked too")

	b.Diagnoses.Receive(all[0], otherMarks(b, 6))
	b.Diagnoses.Receive(all[1], otherMarks(b, 3))
	b.Diagnoses.Update(all)
	assert.Contains(t, b.Sent(all[1]), &wire.StateRequest{Frame: 3})
	require.NoError(t, all[1].Receiving.Take(wire.KindOffer, wire.Offer{Frame: 3, Missing: true}.Append(nil)))
	conclude(t, b, all)

	require.ErrorIs(t, b.Out.Err(), match.ErrDesync)
	desync := b.Out.Events()[0].(match.Desync)
	desync.Report = nil
	assert.Equal(t, match.Desync{Frame: 3, LastAgreed: 2, Peer: 2, Odd: []match.Peer{2}}, desync)
}

func TestAPartyThatSendsNoMarksIsDropped(t *testing.T) {
	b, all := played(t, match.Config{Players: []match.Peer{0, 1}})
	all[0].Hashes.Hear(5, 0)
	b.Diagnoses.Update(all)
	b.Pass(31 * time.Second)
	b.Diagnoses.Update(all)
	assert.Equal(t, "it did not see a diagnosis through", b.Goodbye(all[0]).Text)
}

func TestAStateIsSentOnlyOnceAndOnlyInADiagnosis(t *testing.T) {
	b, all := played(t, match.Config{Players: []match.Peer{0, 1}})
	request := &wire.StateRequest{Frame: 3}
	assert.Equal(t, link.Malformed, b.Diagnoses.Receive(all[0], request))
	b.Diagnoses.Open(all[0], 5, all)
	assert.Equal(t, link.Taken, b.Diagnoses.Receive(all[0], request))
	assert.NotNil(t, all[0].Sending)
	assert.Equal(t, link.Malformed, b.Diagnoses.Receive(all[0], request))
}
