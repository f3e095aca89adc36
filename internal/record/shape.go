package record

import (
	"fmt"
	"strings"

	"github.com/framelock-go/framelock/internal/state/codec"
	"github.com/framelock-go/framelock/internal/state/convert"
	"github.com/framelock-go/framelock/internal/state/plan"
	"github.com/framelock-go/framelock/internal/state/stepper"
)

// Shape is the layouts of a game's types.
type Shape struct {
	State        codec.Layout
	Input        plan.Layout
	Commands     []plan.Layout
	CommandNames []string
}

// ShapeOf returns a game's shape.
func ShapeOf[S, I any](rules *stepper.Rules[S, I]) Shape {
	s := Shape{State: rules.State.Layout(), Input: rules.Input.Layout()}
	for i, command := range rules.Commands {
		s.Commands, s.CommandNames = append(s.Commands, command.Layout()), append(s.CommandNames, rules.CommandTypes[i].Name())
	}
	return s
}

// InputSize returns the bytes of one input.
func (s *Shape) InputSize() int {
	size, _ := s.Input.FixedSize()
	return size
}

// FitsState returns an error unless a file's states are today's.
func (s *Shape) FitsState(today Shape) error { return sameLayout("state", s.State, today.State) }

// FitsInputs returns an error unless a file's inputs and commands are today's. Today's game may have
// more commands, after those.
func (s *Shape) FitsInputs(today Shape) error {
	err := sameLayout("input", s.Input, today.Input)
	for i := 0; i < len(s.Commands) && err == nil; i++ {
		name := s.CommandNames[i]
		if i >= len(today.Commands) || today.CommandNames[i] != name {
			return fmt.Errorf("%w: Game.Commands[%d] is %.80q in the file, and is not here", ErrLayout, i, name)
		}
		err = sameLayout(name, s.Commands[i], today.Commands[i])
	}
	return err
}

// sameLayout names the first few changes from one layout to another.
func sameLayout(root string, recorded, today codec.Layout) error {
	if recorded.String() == today.String() {
		return nil
	}
	const most = 4
	var changes []string
	if mapping := plainMapping(recorded, today); mapping != nil {
		changes = mapping.Changes(root)
	} else {
		changes = codec.Changes(recorded, today, root)
	}
	if len(changes) > most {
		changes = append(changes[:most], fmt.Sprintf("and %d more changes", len(changes)-most))
	}
	return fmt.Errorf("%w: %s", ErrLayout, strings.Join(changes, ", "))
}

// plainMapping returns nil unless both layouts are plain.
func plainMapping(from, to codec.Layout) *convert.Mapping {
	plainFrom, wasPlain := from.(plan.Layout)
	plainTo, isPlain := to.(plan.Layout)
	if !wasPlain || !isPlain {
		return nil
	}
	return convert.New(plainFrom, plainTo)
}
