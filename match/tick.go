package match

import "github.com/framelock-go/framelock/internal/tick"

type holder = tick.Holder //nolint:unused // tick.Of reaches it through the method that it promotes

// Tick is all that one step may depend on, besides the state. It and its slices are valid until
// Step returns. A Tick that a test builds by hand has every player present.
type Tick[I any] struct {
	Frame    int64
	Inputs   []I       // by player; the zero I for one who is absent
	Commands []Command // each player's in the order sent; the whole in the same order at every peer
	Arrivals []Arrival // the players who took a seat of the running match on this frame

	holder //nolint:unused // as above
}

// Command is one value that a player gave to [Session.Send].
type Command struct {
	Player int
	Value  any // of a type in Game.Commands; Step may keep it
}

// Arrival is a player's first frame after joining or rejoining a running match.
type Arrival struct {
	Player int
	Choice string
}

// Present reports whether the player takes part in this frame.
func (t *Tick[I]) Present(player int) bool {
	if player < 0 || player >= len(t.Inputs) {
		return false
	}
	absent := tick.Of(t).Absent
	return player >= len(absent) || !absent[player]
}

// Seen returns the number of the state in which the player saw the others when it gave this input,
// for judging a shot against where its target then was. For a thin client of package replica it lies
// up to that package's Game.LookBack before Frame. For any other player it is Frame.
func (t *Tick[I]) Seen(player int) int64 {
	behind := tick.Of(t).Behind
	if player < 0 || player >= len(behind) {
		return t.Frame
	}
	return t.Frame - int64(behind[player])
}

// Finish makes the state after this step the match's last, once it is confirmed.
func (t *Tick[I]) Finish() { tick.Of(t).Finished = true }

// Emit announces a sound, a spark or the like. The game gets one [Effect] for it, however often
// the frame is stepped, and a [Canceled] if a rollback takes it away. Two effects are the same if
// their frames and values are equal. The value must not share memory with the state.
func (t *Tick[I]) Emit(value any) {
	p := tick.Of(t)
	p.Effects = append(p.Effects, tick.Effect{Value: value})
}

// EmitConfirmed is Emit for what cannot be taken back, such as a knock-out: the [Effect] comes
// only once the frame is confirmed.
func (t *Tick[I]) EmitConfirmed(value any) {
	p := tick.Of(t)
	p.Effects = append(p.Effects, tick.Effect{Value: value, Confirmed: true})
}

// SetAbsent marks a player absent, in a Tick that a test builds by hand.
func (t *Tick[I]) SetAbsent(player int) {
	p := tick.Of(t)
	for len(p.Absent) <= player {
		p.Absent = append(p.Absent, false)
	}
	p.Absent[player] = true
}

// Finished reports whether Finish was called, for a test or a plain loop over Step.
func (t *Tick[I]) Finished() bool { return tick.Of(t).Finished }

// Effects returns the values emitted so far, for a test or a plain loop over Step.
func (t *Tick[I]) Effects() []any {
	var values []any
	for _, effect := range tick.Of(t).Effects {
		values = append(values, effect.Value)
	}
	return values
}
