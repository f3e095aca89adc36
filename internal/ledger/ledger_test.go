package ledger

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/snapshot"
)

// started returns a ledger of two founders with inputs of one byte, and their lanes.
func started(authority match.Authority) (*Ledger, [2]*Lane) {
	founders := []*Member{{Identity: Identity{0, 10}, Claim: seat(0)}, {Identity: Identity{1, 11}, Claim: seat(1)}}
	l := New(0, authority, 1, nil)
	l.Open(match.Setup{Players: 2}, NewRoster(2, 60, founders), 0)
	l.Start(FirstEntry(snapshot.Hash{}))
	var lanes [2]*Lane
	for i, m := range founders {
		lanes[i] = l.Lanes.New(m, 0)
		l.Lanes.Add(lanes[i])
	}
	return l, lanes
}

func extend(lane *Lane, inputs ...byte) {
	for _, input := range inputs {
		copy(lane.Rows.Push().Cells, []byte{1, input})
	}
}

func commitAll(l *Ledger) {
	for l.CommitFromLanes() != nil {
		continue
	}
}

func TestARowIsFinalOnceEveryLaneHasIt(t *testing.T) {
	l, lanes := started(match.Authority{})
	extend(lanes[0], 5, 6, 7)
	extend(lanes[1], 8)
	commitAll(l)
	assert.EqualValues(t, 1, l.Final())
	assert.Equal(t, []byte{1, 5, 1, 8}, l.Row(0).Cells)
	assert.Equal(t, []byte{1, 7, 1, 8}, l.Row(2).Cells, "the missing input is guessed to repeat")
}

func TestAClosedLaneLeavesOnItsFirstMissingFrame(t *testing.T) {
	l, lanes := started(match.Authority{})
	extend(lanes[0], 5, 6, 7)
	extend(lanes[1], 8)
	lanes[1].ClosedAt = 1
	commitAll(l)
	assert.Equal(t, &Row{Cells: []byte{1, 6, 0, 0}, Items: []Item{LeaveItem(lanes[1].Member, 0)}}, l.Row(1))
	assert.Empty(t, l.Row(2).Items)
	assert.EqualValues(t, 1, lanes[1].LeftAt)
}

func TestAgreedNeverPassesConfirmedNorConfirmedFinal(t *testing.T) {
	l, lanes := started(match.Authority{})
	assert.Panics(t, func() { l.Confirm(nil, false) })
	extend(lanes[0], 1, 1)
	extend(lanes[1], 1, 1)
	commitAll(l)
	assert.Panics(t, func() { l.Agree(1) })
	l.Confirm(nil, false)
	l.Confirm(nil, true)
	l.Agree(1)
	l.Agree(0)
	assert.EqualValues(t, 1, l.Agreed())
	assert.Panics(t, func() { l.Repair(0, Entry{}) }, "an agreed frame stays")

	require.True(t, l.Finished())
	l.Repair(1, Entry{})
	assert.False(t, l.Finished())
	assert.Equal(t, [2]int64{1, 2}, [2]int64{l.Confirmed(), l.Final()})
}

func TestOnlyAnAuthorityConfirmsFarPastAgreed(t *testing.T) {
	for authority, want := range map[match.Authority]int64{{}: MaxUnagreed - 1, match.AuthorityAt(1): MaxUnagreed - 1, match.AuthorityAt(0): 1000} {
		l, _ := started(authority)
		for range 1000 {
			l.Commit()
		}
		assert.Equal(t, want, l.Confirmable(), "%v", authority)
	}
}

func TestADifferenceOfOneFrameChangesEveryLaterMark(t *testing.T) {
	play := func(odd byte) *Ledger {
		l, lanes := started(match.Authority{})
		extend(lanes[0], 1, 1, 1)
		extend(lanes[1], 1, 1, 1)
		commitAll(l)
		inputs := l.InputsAt(l.Final())
		for _, hash := range []snapshot.Hash{{1}, {odd}, {3}} {
			l.Confirm(&hash, false)
		}
		require.Equal(t, inputs, l.Entry(3).Inputs)
		return l
	}
	a, b := play(2), play(9)
	assert.Equal(t, a.Entry(1).Mark, b.Entry(1).Mark)
	assert.NotEqual(t, a.Entry(3).Check(), b.Entry(3).Check())
	assert.Equal(t, a.Entry(3).Inputs, b.Entry(3).Inputs)
}
