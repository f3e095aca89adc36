package timeline

import (
	"fmt"

	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/state/stepper"
	"github.com/framelock-go/framelock/match"
)

// Callbacks runs the game's functions on inputs, and knows which of the game's functions is running,
// so that a panic can be laid at its door.
type Callbacks[S, I any] struct {
	// Reader is the read function of the present Update.
	Reader func(player int, frame int64) I
	// Seating, if set, is asked after Reader whether the player takes part in that frame, and how many
	// frames behind it the player was looking.
	Seating func(player int) (present bool, behind uint8)

	rules *stepper.Rules[S, I]
	state *S // the live state; zero until the start
	input I

	running      string
	runningFrame int64
}

func (c *Callbacks[S, I]) enter(function string, frame int64) {
	c.running, c.runningFrame = function, frame
}

func (c *Callbacks[S, I]) leave() { c.running = "" }

// Running returns the game's function that is being called, or "", and its frame.
func (c *Callbacks[S, I]) Running() (function string, frame int64) { return c.running, c.runningFrame }

// Read fills a cell with a local player's input.
func (c *Callbacks[S, I]) Read(player int, frame int64, cell []byte) {
	if c.Reader == nil && c.rules.InputSize == 0 {
		cell[0] = 1
		return
	}
	if c.Reader == nil {
		panic(Failure{fmt.Errorf("match: Update was given no read function, but player %d plays here", player)})
	}
	c.enter("read", frame)
	c.input = c.Reader(player, frame)
	c.leave()
	cell[0] = 1
	c.encode(cell)
	if c.Seating == nil {
		return
	}
	present, behind := c.Seating(player)
	cell[0] += min(behind, match.MaxDelay)
	if !present {
		clear(cell)
	}
}

func (c *Callbacks[S, I]) encode(cell []byte) {
	copy(cell[1:], c.rules.Input.Append(cell[1:1], &c.input))
}

// decode takes a cell that was checked when it came in.
func (c *Callbacks[S, I]) decode(cell []byte) { _ = c.rules.Input.Decode(&c.input, cell[1:]) }

// Predict turns a cell into the game's guess for some frames later.
func (c *Callbacks[S, I]) Predict(cell []byte, frame int64, ahead int) {
	if c.rules.Game.Predict == nil || cell[0] == 0 {
		return
	}
	c.decode(cell)
	c.enter("Predict", frame)
	c.input = c.rules.Game.Predict(c.input, ahead)
	c.leave()
	c.encode(cell)
}

// MergeLate turns the earlier cell into the game's merger of the two.
func (c *Callbacks[S, I]) MergeLate(earlier, later []byte, frame int64) {
	c.decode(earlier)
	first := c.input
	c.decode(later)
	c.enter("MergeLate", frame)
	c.input = c.rules.Game.MergeLate(first, c.input)
	c.leave()
	c.encode(earlier)
}

// CheckInput asks the game about a cell, on the live state, and amends the cell if it says so.
func (c *Callbacks[S, I]) CheckInput(player int, frame int64, cell []byte) match.Verdict {
	if c.rules.Game.CheckInput == nil {
		return match.Verdict{}
	}
	c.decode(cell)
	c.enter("CheckInput", frame)
	verdict := c.rules.Game.CheckInput(c.state, player, &c.input)
	if c.leave(); verdict.Amended() {
		c.encode(cell)
	}
	return verdict
}

// CheckCommand asks the game about a command, on the live state, and returns it as amended.
func (c *Callbacks[S, I]) CheckCommand(frame int64, item ledger.Item) (ledger.Item, match.Verdict) {
	if c.rules.Game.CheckCommand == nil {
		return item, match.Verdict{}
	}
	command, _ := c.rules.Command(item) // checked when it came in
	c.enter("CheckCommand", frame)
	verdict := c.rules.Game.CheckCommand(c.state, &command)
	if c.leave(); !verdict.Amended() {
		return item, verdict
	}
	command.Player = item.Player
	amended, err := c.rules.Item(command)
	if err != nil {
		return item, match.Refuse(err.Error())
	}
	return amended, verdict
}
