// Package stepper runs a game's own code on the engine's plain bytes: it turns a row into a Tick
// and steps it. A live match, a replay and the sync test all step through here, so they cannot
// differ in what Step sees.
package stepper

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/state/codec"
	"github.com/framelock-go/framelock/internal/state/plan"
	"github.com/framelock-go/framelock/match"
)

// Rules is a game with the codecs of its types.
type Rules[S, I any] struct {
	Game      match.Game[S, I]
	State     *codec.Codec[S]
	Input     *plan.Typed[I]
	InputSize int

	Commands     []*plan.Plan // in the order of Game.Commands
	CommandTypes []reflect.Type

	sharing *sharing // nil until a graph has been made
}

// Compile checks a game and its types.
func Compile[S, I any](game match.Game[S, I]) (*Rules[S, I], error) {
	if game.Step == nil {
		return nil, errors.New("match: Game.Step is nil; a game needs a step function")
	}
	r := &Rules[S, I]{Game: game}
	var err error
	if r.State, err = codec.New[S](game.Snapshot); err != nil {
		return nil, err
	}
	if r.Input, err = plan.Of[I](); err != nil {
		return nil, fmt.Errorf("%w (an input is a plain value, whatever the state is)", err)
	}
	size, fixed := r.Input.FixedSize()
	if !fixed {
		return nil, fmt.Errorf("match: the input type %v holds a slice or a string, so it has no fixed size; send those as commands", reflect.TypeFor[I]())
	}
	if r.InputSize = size; size > match.MaxInput {
		return nil, fmt.Errorf("match: the input type %v is %d bytes, over the limit of %d; use smaller fields, or commands", reflect.TypeFor[I](), size, match.MaxInput)
	}
	for i, command := range game.Commands {
		t := reflect.TypeOf(command)
		if t == nil || t.Kind() == reflect.Pointer || slices.Contains(r.CommandTypes, t) {
			return nil, fmt.Errorf("match: Game.Commands[%d] is nil or a pointer, or repeats a type; give one value of each type, such as Move{}", i)
		}
		p, err := plan.For(t)
		if err != nil {
			return nil, fmt.Errorf("match: Game.Commands[%d]: %w", i, err)
		}
		r.Commands, r.CommandTypes = append(r.Commands, p), append(r.CommandTypes, t)
	}
	return r, nil
}

// Item encodes a command.
func (r *Rules[S, I]) Item(command match.Command) (ledger.Item, error) {
	i := slices.Index(r.CommandTypes, reflect.TypeOf(command.Value))
	if i < 0 && reflect.ValueOf(command.Value).Kind() == reflect.Pointer {
		return ledger.Item{}, fmt.Errorf("match: the command is a %T; pass the value, not a pointer", command.Value)
	} else if i < 0 {
		return ledger.Item{}, fmt.Errorf("match: %T is not a command of this game; add a value of that type to Game.Commands", command.Value)
	}
	body, err := encode(r.Commands[i], command.Value)
	if err != nil {
		return ledger.Item{}, fmt.Errorf("match: %w: %w", match.ErrTooLarge, err)
	}
	if len(body) > match.MaxCommand {
		return ledger.Item{}, fmt.Errorf("match: %w: this %T is %d bytes, and the limit is %d", match.ErrTooLarge, command.Value, len(body), match.MaxCommand)
	}
	return ledger.Item{Kind: ledger.Command + ledger.Kind(i), Player: command.Player, Body: body}, nil
}

func encode(p *plan.Plan, value any) (_ []byte, err error) {
	defer plan.Catch(&err)
	return p.AppendAny(nil, value), nil
}

// Command decodes an item into a value that shares no memory with it.
func (r *Rules[S, I]) Command(item ledger.Item) (match.Command, error) {
	i := int(item.Kind - ledger.Command)
	if i < 0 || i >= len(r.Commands) {
		return match.Command{}, fmt.Errorf("the game has no command type %d", i)
	}
	value, err := r.Commands[i].DecodeAny(item.Body)
	return match.Command{Player: item.Player, Value: value}, err
}
