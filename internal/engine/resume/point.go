// Package resume lets a match start from a save. One founder that brings a save is enough: it turns
// the file into a [Point] in today's types, and its [Courier] sends that to whoever must start the
// match and lacks it.
package resume

import (
	"encoding/binary"
	"fmt"
	"runtime/debug"

	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/internal/record"
	"github.com/framelock-go/framelock/internal/state/stepper"
	"github.com/framelock-go/framelock/match"
)

// maxPointSize is the most bytes that a Point's encoding has.
const maxPointSize = match.MaxState + match.MaxSettings + match.MaxPlayers*(match.MaxChoice+4) + 64

// maxFrame is the last frame that a match can resume at: centuries at the highest rate. The clock counts
// frames in a float64, which must hold them exactly.
const maxFrame = 1 << 48

// Point is where a match resumes. Two saves are the same if their points are, whichever peers wrote them.
type Point struct {
	Frame    int64
	Setup    match.Setup
	TickRate int
	Vacant   []bool // by player: nobody was in the seat
	State    []byte
}

// Load reads a save for a match of this game and that many players. It may run the game's Init and
// Migrate.
func Load[S, I any](rules *stepper.Rules[S, I], file []byte, players int) (point *Point, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the game panicked while migrating it: %v\n\n%s", cause, debug.Stack())
		}
	}()
	save, err := record.ReadSave(file)
	if err != nil {
		return nil, err
	}
	upgrade, err := record.NewUpgrade(rules, &save.Header)
	if err != nil {
		return nil, err
	}
	if save.Frame > maxFrame {
		return nil, fmt.Errorf("%w: its frame is past the limit of %d", record.ErrDamaged, int64(maxFrame))
	}
	if save.Setup.Players != players {
		return nil, fmt.Errorf("it has %d players, and Config.Players has %d; give match.OpenSeat for one who is not there", save.Setup.Players, players)
	}
	state, err := upgrade.State(save.Bytes)
	if err != nil {
		return nil, err
	}
	if len(state) > match.MaxState || !rules.State.Valid(state) {
		return nil, fmt.Errorf("its state is over %d bytes, or holds an int that is too wide for this processor", match.MaxState)
	}
	point = &Point{Frame: save.Frame, Setup: save.Setup, TickRate: save.TickRate, Vacant: Vacancies(save.Players), State: state}
	point.Setup.Choices = append(point.Setup.Choices, make([]string, players-len(point.Setup.Choices))...)
	return point, nil
}

// Vacancies tells for each player whether the seat is open.
func Vacancies(players []match.Peer) []bool {
	vacant := make([]bool, len(players))
	for player, peer := range players {
		vacant[player] = peer == match.OpenSeat
	}
	return vacant
}

func (p *Point) encode() []byte {
	data := field.AppendCount(nil, p.Frame)
	data = field.AppendCount(data, p.TickRate)
	data = binary.LittleEndian.AppendUint64(data, p.Setup.Seed)
	data = field.AppendBytes(data, p.Setup.Settings)
	for player, choice := range p.Setup.Choices {
		data = field.AppendBool(field.AppendBytes(data, choice), p.Vacant[player])
	}
	return append(data, p.State...)
}

// decode returns nil for bytes that encode did not give. The point shares their memory.
func decode(data []byte, players int) *Point {
	r := field.NewReader(data)
	p := &Point{Frame: r.Count(maxFrame), TickRate: r.Int(match.MaxTickRate)}
	p.Setup = match.Setup{Players: players, Seed: r.Uint64(), Settings: r.Text(match.MaxSettings)}
	for range players {
		p.Setup.Choices = append(p.Setup.Choices, r.Text(match.MaxChoice))
		p.Vacant = append(p.Vacant, r.Bool())
	}
	p.State = r.Rest()
	if !r.OK() || p.TickRate == 0 || len(p.State) > match.MaxState {
		return nil
	}
	return p
}
