// Package tick holds the part of match.Tick that the engine fills and users cannot name.
package tick

// Effect is one value that Step emitted.
type Effect struct {
	Value     any
	Confirmed bool // the game hears of it only once its frame is confirmed
}

// Private is what a step is told and what it says, besides the exported fields of match.Tick.
type Private struct {
	Absent   []bool  // by player; a player past its end is present
	Behind   []uint8 // by player: the frames that it was looking back; 0 for a player past its end
	Finished bool
	Effects  []Effect
}

// Holder is embedded in match.Tick. It promotes no exported name.
type Holder struct{ private Private }

func (h *Holder) open() *Private { return &h.private }

// Of returns the private part of a *match.Tick.
func Of(t interface{ open() *Private }) *Private { return t.open() }
