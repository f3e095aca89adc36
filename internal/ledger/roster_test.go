package ledger

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/internal/testkit/fuzzing"
)

func seat(n int) Claim { return Claim{Seats: []int{n}, Choices: []string{"red"}, Key: []byte{}} }

func history() *Roster {
	founder := &Member{Identity: Identity{1, 11}, Claim: seat(0)}
	ro := NewRoster(2, 60, []*Member{founder})
	ro.Apply(10, []Item{AdmitItem(Identity{2, 22}, seat(1), 5), AdmitItem(Identity{3, 33}, seat(1), 5), RateItem(30)})
	ro.Apply(20, []Item{LeaveItem(founder, 0)})
	return ro
}

func TestTheFirstToAskGetsTheSeat(t *testing.T) {
	holder := history().Holder(1)
	assert.Equal(t, &Member{ID: 1, Identity: Identity{2, 22}, Claim: seat(1), Admitted: 10, From: 15, LeftAt: Never}, holder)
}

func TestAJoinerIsToldOnlyWhatCameBeforeItsFrame(t *testing.T) {
	at := func(frame int64) *Roster {
		r := field.NewReader(history().Append(nil, frame, 0))
		ro := ReadRoster(&r, 2)
		require.True(t, r.Done())
		return ro
	}
	assert.Nil(t, at(10).Holder(1))
	assert.Equal(t, 60, at(10).TickRate(10))
	assert.Equal(t, 30, at(11).TickRate(11))
	assert.Equal(t, int64(Never), at(20).Holder(0).LeftAt)
	want := history().Members()
	for _, m := range want {
		m.Choices = []string{""} // their arrivals are past
	}
	assert.Equal(t, want, at(21).Members())
	assert.Equal(t, []string{"red"}, at(15).Members()[1].Choices)
}

func TestAProofHoldsForOneTokenAndOneLink(t *testing.T) {
	token := NewToken("secret")
	claim, proof := Claim{Key: token.Key()}, token.Prove(1, 2)
	assert.True(t, claim.Proven(proof, 1, 2))
	assert.False(t, claim.Proven(proof, 1, 3))
	assert.False(t, claim.Proven(NewToken("guess").Prove(1, 2), 1, 2))
	assert.False(t, Claim{}.Proven(NewToken("").Prove(1, 2), 1, 2))
}

func FuzzRoster(f *testing.F) {
	f.Add(history().Append(nil, 21, 0), AdmitItem(Identity{4, 44}, seat(0), 1).Body)
	f.Fuzz(func(t *testing.T, encoded, body []byte) {
		fuzzing.Bound(t)
		r := field.NewReader(encoded)
		ro := ReadRoster(&r, 2)
		if !r.Done() {
			return
		}
		for kind := range Command {
			ro.Apply(30, []Item{{Kind: kind, Body: body}})
		}
		ro.Release(25)
		require.Positive(t, ro.TickRate(31))
		for _, m := range ro.Members() {
			require.Subset(t, []int{0, 1}, m.Seats)
			require.Len(t, m.Choices, len(m.Seats))
		}
	})
}

func TestASeatOpensAlthoughItsPlayerWasOnItsWayBack(t *testing.T) {
	founder := &Member{Identity: Identity{Peer: 4, Nonce: 1}, Claim: Claim{Seats: []int{0}, Choices: []string{""}}}
	ro := NewRoster(1, 60, []*Member{founder})
	ro.Apply(10, []Item{LeaveItem(founder, 0)})
	ro.Apply(20, []Item{AdmitItem(Identity{Peer: 4, Nonce: 3}, founder.Claim, 9), OpenItem(4, 0)})
	assert.False(t, ro.OpensAt(0, 20))
	ro.Apply(22, []Item{LeaveItem(ro.Holder(0), 0)})
	assert.True(t, ro.OpensAt(0, 22))
	assert.True(t, ro.Holder(0).Vacated(0))
}
