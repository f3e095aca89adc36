package stepper

import (
	"fmt"

	"github.com/framelock-go/framelock/internal/inputlog"
	"github.com/framelock-go/framelock/internal/tick"
	"github.com/framelock-go/framelock/match"
)

// Stepper steps rows, and reuses one Tick for all of them.
type Stepper[S, I any] struct {
	rules  *Rules[S, I]
	tick   match.Tick[I]
	inputs []I
	absent []bool
}

// New returns a stepper for rows with a cell for each of the players.
func New[S, I any](rules *Rules[S, I], players int) *Stepper[S, I] {
	return &Stepper[S, I]{rules: rules, inputs: make([]I, players), absent: make([]bool, players)}
}

// Step turns state frame into the next. The result says whether the step finished the match and
// what it emitted, until the next call. If the row does not decode, nothing is stepped.
func (s *Stepper[S, I]) Step(state *S, frame int64, row *inputlog.Row) (*tick.Private, error) {
	t, private := &s.tick, tick.Of(&s.tick)
	t.Frame, t.Inputs, t.Commands, t.Arrivals = frame, s.inputs, nil, nil
	private.Absent, private.Finished, private.Effects = s.absent, false, private.Effects[:0]
	clear(s.inputs) // a field left out of the snapshot must not carry what the last step wrote
	for player := range s.inputs {
		cell := row.Cell(player, s.rules.InputSize)
		s.absent[player] = cell[0] == 0
		if err := s.rules.Input.Decode(&s.inputs[player], cell[1:]); err != nil {
			return nil, fmt.Errorf("frame %d: player %d's input: %w", frame, player, err)
		}
	}
	for _, item := range row.Items {
		if item.Kind == inputlog.Arrival {
			t.Arrivals = append(t.Arrivals, match.Arrival{Player: item.Player, Choice: string(item.Body)})
		} else if item.Kind >= inputlog.Command {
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
