package battle

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/match"
)

func newParty(people, armies int) *table {
	t := &table{tick: match.Tick[Input]{Inputs: make([]Input, people)}}
	Game.Init(&t.World, match.Setup{Players: people, Seed: 1, Settings: PartySettings(armies, 30)})
	return t
}

func TestAPartyGoesOnWithItsBotsWhileTheFirstPlayerIsAbsent(t *testing.T) {
	p := newParty(2, 3)
	p.give(0, Pause{On: true})
	p.run(1)
	p.tick.SetAbsent(0)
	p.run(20 * TickRate)
	assert.Equal(t, Nobody, p.Winner)
	assert.Equal(t, "Bot 3", p.Armies[2].Name)
	assert.Positive(t, p.Armies[2].Score, "the bot has taken the hill")
	assert.Positive(t, p.count(func(u *Unit) bool { return u.Owner == 0 }), "the absent player's army stays")
}

func TestAPartyEndsWhenOneArmyIsLeftOrAllPeopleHaveResigned(t *testing.T) {
	for _, c := range []struct {
		people, armies int
		resign         []int
		winner         int
	}{{2, 2, []int{0}, 1}, {2, 3, []int{0}, Nobody}, {2, 4, []int{0, 1}, 3}, {2, 2, []int{0, 1}, 0}} {
		p := newParty(c.people, c.armies)
		p.Armies[c.armies-1].Score = 5
		for _, player := range c.resign {
			p.give(player, Resign{})
		}
		p.run(2)
		require.Equal(t, c.winner, p.Winner, "%+v", c)
		assert.Equal(t, c.winner != Nobody, p.tick.Finished())
		assert.Zero(t, p.count(func(u *Unit) bool { return u.Owner == 0 }))
	}
}
