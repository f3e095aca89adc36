package game

import (
	"github.com/framelock-go/framelock/internal/engine/setup"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/state/codec"
	"github.com/framelock-go/framelock/internal/state/plan"
	"github.com/framelock-go/framelock/internal/state/stepper"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/snapshot"
)

// Game is a timeline.Timeline without its types.
type Game interface {
	Prepare(match.Setup) snapshot.Hash
	Begin(frame int64, data []byte, last bool) error

	Frame() int64
	Last() bool
	Step(row *ledger.Row) bool
	Rewind(frame int64)
	Confirm(frame int64)

	Hash(frame int64) snapshot.Hash
	PlainHash(frame int64) snapshot.Hash
	Bytes(dst []byte, frame int64) []byte
	Sendable(frame int64) error
	Keeps(frame int64) bool
	Size() int
	Release(hashed, frame int64)

	Read(player int, frame int64, cell []byte)
	Predict(cell []byte, frame int64, ahead int)
	MergeLate(earlier, later []byte, frame int64)
	CheckInput(player int, frame int64, cell []byte) match.Verdict
	CheckCommand(frame int64, item ledger.Item) (ledger.Item, match.Verdict)
}

// Schema is the shape of a game's bytes. All that comes from a peer is held against it on arrival,
// so that nothing later has to fail on a decode.
type Schema struct {
	Name, Mode   string
	State        *codec.Type
	Input        *plan.Plan
	Commands     []*plan.Plan
	CommandNames []string
	InputSize    int
	Predicts     bool
	MergesLate   bool
}

// NewSchema describes a compiled game.
func NewSchema[S, I any](rules *stepper.Rules[S, I], mode string) *Schema {
	s := &Schema{
		Name: rules.Game.Name, Mode: mode, State: rules.State.Type, Input: rules.Input.Plan,
		Commands: rules.Commands, InputSize: rules.InputSize, Predicts: rules.Game.Predict != nil,
		MergesLate: rules.Game.MergeLate != nil,
	}
	for _, t := range rules.CommandTypes {
		s.CommandNames = append(s.CommandNames, t.Name())
	}
	return s
}

// Width returns the bytes of that many players' cells.
func (s *Schema) Width(players int) int { return players * (s.InputSize + 1) }

// StateLimit returns the most bytes that a peer may send as a state.
func (s *Schema) StateLimit() int {
	if size, fixed := s.State.FixedSize(); fixed {
		return size
	}
	return match.MaxState
}

// ValidCells reports whether each cell holds an input. In a peer's lane every player is present, and
// none looks back: only an authority can say otherwise.
func (s *Schema) ValidCells(cells []byte, inLane bool) bool {
	for size := s.InputSize + 1; len(cells) > 0; cells = cells[size:] {
		if inLane && cells[0] != 1 || !s.Input.Valid(cells[1:size]) {
			return false
		}
	}
	return true
}

// ValidCommand reports whether an item is a command of this game.
func (s *Schema) ValidCommand(item ledger.Item) bool {
	i := int(item.Kind - ledger.Command)
	return i >= 0 && i < len(s.Commands) && len(item.Body) <= match.MaxCommand && s.Commands[i].Valid(item.Body)
}

// ValidRow reports whether a final row is one of this game, in a match of that many players.
func (s *Schema) ValidRow(row *ledger.Row, players int) bool {
	changes := 0
	for _, item := range row.Items {
		if item.Kind.Proposal() || item.Kind == ledger.Leave {
			changes++
		}
		if item.Player >= players || item.Kind >= ledger.Command && !s.ValidCommand(item) {
			return false
		}
	}
	return changes <= ledger.MaxRosterItems && s.ValidCells(row.Cells, false)
}

// Describe returns what must be equal about the game at every peer.
func (s *Schema) Describe() setup.Game {
	described := setup.Game{Name: s.Name, Mode: s.Mode, State: s.State.Layout().String(), Input: s.Input.Layout().String()}
	described.Floats = s.State.Floats()
	for _, command := range s.Commands {
		described.Commands = append(described.Commands, command.Layout().String())
	}
	return described
}
