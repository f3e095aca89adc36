package record

import (
	"errors"
	"fmt"
	"strings"

	"github.com/framelock-go/framelock/internal/state/plan"
	"github.com/framelock-go/framelock/internal/state/stepper"
)

// ErrLayout means that a file's bytes are not those of a game's types.
var ErrLayout = errors.New("another layout")

// Shape is the layouts of a game's types.
type Shape struct {
	State, Input plan.Layout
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
func (s *Shape) FitsState(today Shape) error { return sameLayout("the state", s.State, today.State) }

// FitsInputs returns an error unless a file's inputs and commands are today's. Today's game may have
// more commands, after those.
func (s *Shape) FitsInputs(today Shape) error {
	err := sameLayout("the input", s.Input, today.Input)
	for i := 0; i < len(s.Commands) && err == nil; i++ {
		name := s.CommandNames[i]
		if i >= len(today.Commands) || today.CommandNames[i] != name {
			return fmt.Errorf("%w: Game.Commands[%d] is %.80q in the file, and is not here", ErrLayout, i, name)
		}
		err = sameLayout(fmt.Sprintf("the command %.80q", name), s.Commands[i], today.Commands[i])
	}
	return err
}

// sameLayout quotes two layouts from the field where they part.
func sameLayout(what string, recorded, today plan.Layout) error {
	a, b := recorded.String(), today.String()
	if a == b {
		return nil
	}
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	from := strings.LastIndexAny(a[:same], "{;") + 1
	return fmt.Errorf("%w: %s has %.60q in the file and %.60q here", ErrLayout, what, strings.TrimSpace(a[from:]), strings.TrimSpace(b[from:]))
}
