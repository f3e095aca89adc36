package record

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/state/codec"
	"github.com/framelock-go/framelock/internal/state/convert"
	"github.com/framelock-go/framelock/internal/state/stepper"
	"github.com/framelock-go/framelock/match"
)

// Upgrade turns the states and rows of a file into today's types, by the names of their fields.
type Upgrade[S, I any] struct {
	rules  *stepper.Rules[S, I]
	header *Header

	state    *convert.Mapping    // nil if either layout is a graph's
	migrated *S                  // where Game.Migrate works; nil until it first runs
	graphs   *codec.Converter[S] // replaces state and migrated for a graph; nil until the first state comes

	input    *convert.Mapping
	commands map[ledger.Kind]upgradedCommand
	cells    []byte // those that row's were made from
	row      ledger.Row
}

type upgradedCommand struct {
	kind    ledger.Kind
	mapping *convert.Mapping
}

// NewUpgrade takes a file of any version of a game.
func NewUpgrade[S, I any](rules *stepper.Rules[S, I], header *Header) (*Upgrade[S, I], error) {
	if withoutVersion(header.Game) != withoutVersion(rules.Game.Name) {
		return nil, fmt.Errorf("%w: the file is of %.80q, and this is %q", ErrGame, header.Game, rules.Game.Name)
	}
	return &Upgrade[S, I]{
		rules: rules, header: header, commands: map[ledger.Kind]upgradedCommand{},
		state: plainMapping(header.State, rules.State.Layout()), input: convert.New(header.Input, rules.Input.Layout()),
	}, nil
}

func withoutVersion(name string) string {
	if i := strings.LastIndex(name, "/"); i >= 0 {
		return name[:i]
	}
	return name
}

// ChangesState reports whether State can give other bytes than it is given.
func (u *Upgrade[S, I]) ChangesState() bool {
	return u.header.State.String() != u.rules.State.Layout().String() || u.rules.Game.Migrate != nil && u.header.Game != u.rules.Game.Name
}

// State returns one of the file's states as today's. It may run Game.Init and Game.Migrate.
func (u *Upgrade[S, I]) State(data []byte) ([]byte, error) {
	if !u.ChangesState() {
		return data, nil
	}
	if u.state == nil {
		return u.graphState(data)
	}
	data, old, err := u.state.Begin(data, u.header.Game)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrLayout, err)
	}
	if u.rules.Game.Migrate != nil {
		data, err = u.migrate(data, old)
		if err != nil {
			return nil, err
		}
	}
	if err := old.Unsettled(); err != nil {
		return nil, fmt.Errorf("%w: %w; read it in Game.Migrate", ErrLayout, err)
	}
	return data, nil
}

func (u *Upgrade[S, I]) migrate(data []byte, old match.Old) ([]byte, error) {
	if u.migrated == nil {
		u.migrated = u.rules.NewState(u.header.Setup)
	}
	if err := u.rules.State.Plain.Decode(u.migrated, data); err != nil {
		return nil, err
	}
	if err := u.rules.Game.Migrate(u.migrated, old); err != nil {
		return nil, fmt.Errorf("in Game.Migrate: %w", err)
	}
	return u.rules.State.Append([]byte{}, u.migrated), nil
}

// graphState is State where either layout is a graph's, which only a Go value can be converted into.
func (u *Upgrade[S, I]) graphState(data []byte) ([]byte, error) {
	if u.graphs == nil {
		instance, err := u.rules.NewInstance(u.header.Setup)
		if err == nil {
			u.graphs, err = instance.NewConverter(u.header.State)
		}
		if err != nil {
			return nil, err
		}
	}
	old, err := u.graphs.Convert(data, u.header.Game)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrLayout, err)
	}
	if u.rules.Game.Migrate != nil {
		if err := u.rules.Game.Migrate(u.graphs.State, old); err != nil {
			return nil, fmt.Errorf("in Game.Migrate: %w", err)
		}
	}
	if err := old.Unsettled(); err != nil {
		return nil, fmt.Errorf("%w: %w; read it in Game.Migrate", ErrLayout, err)
	}
	return u.rules.State.Encode([]byte{}, u.graphs.State)
}

// Common returns one of today's states with zeros in the fields that the file's lack. State comes first.
func (u *Upgrade[S, I]) Common(data []byte) ([]byte, error) {
	if u.state != nil {
		return u.state.Common(data)
	}
	if err := u.graphs.Common(data); err != nil {
		return nil, err
	}
	return u.rules.State.Encode([]byte{}, u.graphs.State)
}

// MatchCommands finds today's type for each type of command that a file has sent, by its name.
func (u *Upgrade[S, I]) MatchCommands(sent []int64) error {
	today := ShapeOf(u.rules)
	for i, name := range u.header.CommandNames {
		kind := ledger.Command + ledger.Kind(i)
		if _, matched := u.commands[kind]; matched || sent[i] == 0 {
			continue
		}
		// Types of two packages can share a name. Then their places tell them apart.
		j := slices.Index(today.CommandNames, name)
		if i < len(today.CommandNames) && today.CommandNames[i] == name {
			j = i
		}
		if j < 0 {
			return fmt.Errorf("%w: the command %.80q was removed, and the file has %d of them", ErrLayout, name, sent[i])
		}
		u.commands[kind] = upgradedCommand{ledger.Command + ledger.Kind(j), convert.New(u.header.Commands[i], today.Commands[j])}
	}
	return nil
}

// Row returns one of the file's rows as today's, until the next call. MatchCommands comes first.
func (u *Upgrade[S, I]) Row(row *ledger.Row) (*ledger.Row, error) {
	if !bytes.Equal(row.Cells, u.cells) {
		if err := u.convertCells(row); err != nil {
			return nil, err
		}
	}
	u.row.ClearItems()
	for _, item := range row.Items {
		if item.Kind >= ledger.Command {
			command := u.commands[item.Kind]
			body, err := command.mapping.Convert(item.Body)
			if err != nil {
				name := u.header.CommandNames[item.Kind-ledger.Command]
				return nil, fmt.Errorf("%w: in player %d's %.80s, %w", ErrLayout, item.Player, name, err)
			}
			item.Kind, item.Body = command.kind, body
		}
		u.row.Items = append(u.row.Items, item)
	}
	return &u.row, nil
}

func (u *Upgrade[S, I]) convertCells(row *ledger.Row) error {
	u.cells, u.row.Cells = u.cells[:0], u.row.Cells[:0]
	for player := range u.header.Setup.Players {
		cell := row.Cell(player, u.header.InputSize())
		input, err := u.input.Convert(cell[1:])
		if err != nil {
			return fmt.Errorf("%w: in player %d's input, %w", ErrLayout, player, err)
		}
		u.row.Cells = append(append(u.row.Cells, cell[0]), input...)
	}
	u.cells = append(u.cells, row.Cells...)
	return nil
}
