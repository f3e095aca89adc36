package rollback

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/match"
)

// This file makes the rows that a trial plays: generated ones, or those of the game's own script.

func (r *trialRun[S, I]) generated() error {
	present := r.present
	if present == nil {
		present = newChurn(r.setup, &r.left).present
	}
	for first := r.setup.Seed; r.left > 0; r.setup.Seed++ {
		random := rand.New(rand.NewPCG(r.setup.Seed, 0))
		var kinds []int // a command that resigns must not cut every match short
		for i := range r.rules.Commands {
			if r.setup.Seed == first || random.IntN(2) == 0 {
				kinds = append(kinds, i)
			}
		}
		held := r.newRow()
		r.frame = 0
		err := r.playSeated(present, func(*S) (*ledger.Row, error) {
			r.generate(held, random, kinds)
			return held, nil
		})
		if err != nil {
			return fmt.Errorf("%w\n(the inputs were generated from seed %d; SyncTrial.Input gives your own)", err, r.setup.Seed)
		}
	}
	return nil
}

// generate holds each input for some frames, as a hand does.
func (r *trialRun[S, I]) generate(row *ledger.Row, random *rand.Rand, kinds []int) {
	row.ClearItems()
	for player := range r.setup.Players {
		if random.IntN(8) == 0 {
			copy(row.Cell(player, r.rules.InputSize)[1:], r.rules.Input.Layout().Generate(random))
		}
		if len(kinds) > 0 && random.IntN(16) == 0 {
			i := kinds[random.IntN(len(kinds))]
			body := r.rules.Commands[i].Layout().Generate(random)
			row.Items = append(row.Items, ledger.Item{Kind: ledger.Command + ledger.Kind(i), Player: player, Body: body})
		}
	}
}

func (r *trialRun[S, I]) scripted(input func(*S, int, int64) I, commands func(*S, int64) []match.Command) error {
	present := r.present
	if present == nil {
		present = func(int, int64) bool { return true }
	}
	return r.playSeated(present, func(state *S) (*ledger.Row, error) {
		row := r.newRow()
		for player := 0; player < r.setup.Players && input != nil; player++ {
			value := input(state, player, r.frame)
			copy(row.Cell(player, r.rules.InputSize)[1:], r.rules.Input.Append(nil, &value))
		}
		if commands == nil {
			return row, nil
		}
		for _, command := range commands(state, r.frame) {
			item, err := r.rules.Item(command)
			if err == nil && (command.Player < 0 || command.Player >= r.setup.Players) {
				err = fmt.Errorf("there is no player %d", command.Player)
			}
			if err != nil {
				return nil, fmt.Errorf("rollback: SyncTrial.Commands at frame %d: %w", r.frame, err)
			}
			row.Items = append(row.Items, item)
		}
		return row, nil
	})
}

// newRow returns a row in which every player is present, with the zero input.
func (r *trialRun[S, I]) newRow() *ledger.Row {
	row := &ledger.Row{Cells: make([]byte, r.setup.Players*(r.rules.InputSize+1))}
	for player := range r.setup.Players {
		row.Cell(player, r.rules.InputSize)[0] = 1
	}
	return row
}

// playSeated plays one match. It takes the inputs and commands of absent players out of each row, and
// announces those who are back.
func (r *trialRun[S, I]) playSeated(present func(int, int64) bool, next func(*S) (*ledger.Row, error)) error {
	absent := make([]bool, r.setup.Players)
	var row ledger.Row
	return r.play(func(state *S) (*ledger.Row, error) {
		full, err := next(state)
		if err != nil {
			return nil, err
		}
		row.Set(full)
		for player, wasAbsent := range absent {
			absent[player] = !present(player, r.frame)
			if absent[player] {
				clear(row.Cell(player, r.rules.InputSize))
				row.Items = slices.DeleteFunc(row.Items, func(item ledger.Item) bool { return item.Player == player })
			} else if wasAbsent {
				row.Items = append(row.Items, ledger.Item{Kind: ledger.Arrival, Player: player, Body: []byte(r.setup.Choices[player])})
			}
		}
		return &row, nil
	})
}

// churn makes players leave and arrive, one at a time, and never the last one. It waits for the
// second half of a trial, so that a game that ends when someone leaves is still played at length.
type churn struct {
	random  *rand.Rand
	left    *int64 // the frames that the trial has yet to play
	next    int64  // the value of *left at the next change
	longest int64  // the most frames between two changes
	absent  []bool
}

func newChurn(setup match.Setup, left *int64) *churn {
	return &churn{
		random: rand.New(rand.NewPCG(setup.Seed, 1)), absent: make([]bool, setup.Players),
		left: left, next: *left / 2, longest: min(1+*left/16, 120),
	}
}

func (c *churn) present(player int, frame int64) bool {
	if player == 0 && frame == 0 {
		clear(c.absent)
	} else if player == 0 && *c.left <= c.next {
		c.next = *c.left - 1 - c.random.Int64N(c.longest)
		c.change()
	}
	return !c.absent[player]
}

func (c *churn) change() {
	player := c.random.IntN(len(c.absent))
	c.absent[player] = !c.absent[player]
	if !slices.Contains(c.absent, false) {
		c.absent[player] = false
		c.absent[(player+1)%len(c.absent)] = false
	}
}
