package stepper

import (
	"bytes"
	"fmt"

	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/tick"
	"github.com/framelock-go/framelock/match"
)

// Stepper steps rows, and reuses one Tick for all of them.
type Stepper[S, I any] struct {
	rules  *Rules[S, I]
	tick   match.Tick[I]
	inputs []I
	absent []bool

	// Most rows repeat the one before, so its cells are kept decoded. Step gets a copy to spoil.
	cells     []byte
	decoded   []I
	wasAbsent []bool
	behind    []uint8
}

// New returns a stepper for rows with a cell for each of the players.
func New[S, I any](rules *Rules[S, I], players int) *Stepper[S, I] {
	return &Stepper[S, I]{
		rules: rules, inputs: make([]I, players), absent: make([]bool, players),
		decoded: make([]I, players), wasAbsent: make([]bool, players), behind: make([]uint8, players),
	}
}

// Step turns state frame into the next. The result says whether the step finished the match and
// what it emitted, until the next call. If the row does not decode, nothing is stepped.
func (s *Stepper[S, I]) Step(state *S, frame int64, row *ledger.Row) (*tick.Private, error) {
	t, private := &s.tick, tick.Of(&s.tick)
	t.Frame, t.Inputs, t.Commands, t.Arrivals = frame, s.inputs, nil, nil
	private.Absent, private.Finished, private.Effects = s.absent, false, private.Effects[:0]
	private.Behind = s.behind
	if !bytes.Equal(row.Cells, s.cells) {
		if err := s.decode(row); err != nil {
			return nil, fmt.Errorf("frame %d: %w", frame, err)
		}
	}
	for player := range s.decoded {
		s.inputs[player], s.absent[player] = s.decoded[player], s.wasAbsent[player]
	}
	for _, item := range row.Items {
		if item.Kind == ledger.Arrival {
			t.Arrivals = append(t.Arrivals, match.Arrival{Player: item.Player, Choice: string(item.Body)})
		} else if item.Kind >= ledger.Command {
			command, err := s.rules.Command(item)
			if err != nil {
				return nil, fmt.Errorf("frame %d: player %d's command: %w", frame, item.Player, err)
			}
			t.Commands = append(t.Commands, command)
		}
	}
	s.rules.Game.Step(state, t)
	return private, nil
}

func (s *Stepper[S, I]) decode(row *ledger.Row) error {
	s.cells = s.cells[:0]
	for player := range s.decoded {
		cell := row.Cell(player, s.rules.InputSize)
		s.wasAbsent[player] = cell[0] == 0
		s.behind[player] = max(cell[0], 1) - 1
		if err := s.rules.Input.Decode(&s.decoded[player], cell[1:]); err != nil {
			return fmt.Errorf("player %d's input: %w", player, err)
		}
	}
	s.cells = append(s.cells, row.Cells...)
	return nil
}
