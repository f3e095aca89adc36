package authority

import (
	"slices"

	"github.com/framelock-go/framelock/internal/ledger"
)

// appendPresence adds to the next row that the authority's own i-th seat has gone or is back. A seat
// that is absent from the first frame on has neither left nor arrived.
func (a *Authority) appendPresence(items []ledger.Item, c *client, i int, was, is bool) []ledger.Item {
	player := c.Seats[i]
	switch {
	case was == is:
		return items
	case is:
		return append(items, ledger.Item{Kind: ledger.Arrival, Player: player, Body: []byte(c.Choices[i])})
	case a.Ledger.Final() == c.From:
		return slices.DeleteFunc(items, func(item ledger.Item) bool { return item.Kind == ledger.Arrival && item.Player == player })
	}
	return append(items, ledger.Item{Kind: ledger.Away, Player: player})
}
