package engine

import (
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/state/plan"
	"github.com/framelock-go/framelock/internal/state/stepper"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/snapshot"
)

// game is a timeline.Timeline without its types.
type game interface {
	Prepare(setup match.Setup) snapshot.Hash
	Begin(frame int64, data []byte, last bool) error

	Frame() int64
	Last() bool
	Step(row *ledger.Row) bool
	Rewind(frame int64)
	Confirm(frame int64)

	Hash(frame int64) snapshot.Hash
	Bytes(dst []byte, frame int64) []byte
	Oldest() int64
	Size() int
	Release(frame int64)

	Read(player int, frame int64, cell []byte)
	Predict(cell []byte, frame int64, ahead int)
	CheckInput(player int, frame int64, cell []byte) match.Verdict
	CheckCommand(frame int64, item ledger.Item) (ledger.Item, match.Verdict)
}

// schema is the shape of a game's bytes. All that comes from a peer is held against it on arrival,
// so that nothing later has to fail on a decode.
type schema struct {
	name, mode   string
	state, input *plan.Plan
	commands     []*plan.Plan
	commandNames []string
	inputSize    int
	predicts     bool
}

func newSchema[S, I any](rules *stepper.Rules[S, I], mode string) *schema {
	s := &schema{
		name: rules.Game.Name, mode: mode, state: rules.State.Plan, input: rules.Input.Plan,
		commands: rules.Commands, inputSize: rules.InputSize, predicts: rules.Game.Predict != nil,
	}
	for _, t := range rules.CommandTypes {
		s.commandNames = append(s.commandNames, t.Name())
	}
	return s
}

// width returns the bytes of that many players' cells.
func (s *schema) width(players int) int { return players * (s.inputSize + 1) }

// stateLimit returns the most bytes that a peer may send as a state.
func (s *schema) stateLimit() int {
	if size, fixed := s.state.FixedSize(); fixed {
		return size
	}
	return match.MaxState
}

// validCells reports whether each cell holds an input, of a present player if all must be.
func (s *schema) validCells(cells []byte, allPresent bool) bool {
	for size := s.inputSize + 1; len(cells) > 0; cells = cells[size:] {
		if cells[0] > 1 || allPresent && cells[0] == 0 || !s.input.Valid(cells[1:size]) {
			return false
		}
	}
	return true
}

func (s *schema) validCommand(item ledger.Item) bool {
	i := int(item.Kind - ledger.Command)
	return i >= 0 && i < len(s.commands) && len(item.Body) <= match.MaxCommand && s.commands[i].Valid(item.Body)
}
