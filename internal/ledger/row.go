package ledger

import (
	"bytes"
	"slices"
)

// Kind tells what an Item is. Replays store these numbers.
type Kind int

// The kinds of item. A game's command has the kind Command plus its type's index in Game.Commands.
const (
	Arrival Kind = iota // Player takes a seat on this frame; Body is the choice
	Rate                // Body is a varint: the frames a second from here on
	Admit               // the roster gains a member; a step ignores it
	Leave               // the roster loses a member; a step ignores it
	Away                // Player is absent from this frame on, although its member stays; a step ignores it
	Ban                 // Body is a varint: a peer that gets no seat from here on; a step ignores it
	Open                // Body is a peer, whose seat Player is open once it has left; a step ignores it
	Ruling              // the authority refuses Player's next command or, with a Body, begins a term; a step ignores it
	Command Kind = 8
)

// Item is what a frame holds besides inputs. Its Body is shared, and never changed.
type Item struct {
	Kind   Kind
	Player int
	Body   []byte
}

// Proposal reports whether a member of a mesh may put an item of this kind into its lane, besides commands.
func (k Kind) Proposal() bool { return k == Rate || k == Admit || k == Ban || k == Open }

// RefusalItem says, in a row, that a player's next command will not be stepped.
func RefusalItem(player int) Item { return Item{Kind: Ruling, Player: player} }

// Settles reports whether the item is its player's next command, or the refusal of it.
func (i Item) Settles() bool { return i.Kind >= Command || i.Kind == Ruling && len(i.Body) == 0 }

// Row is one frame of some players: of all in the log, of one peer's in a lane.
type Row struct {
	// Cells has one cell for each player: a byte of presence, then the input's canonical bytes. An
	// absent player's cell is all zeros. A present one's first byte is 1, plus the frames by which
	// what it was looking at lay behind this frame.
	Cells []byte
	Items []Item
}

// Cell returns the i-th cell, for inputs of the given size.
func (r *Row) Cell(i, inputSize int) []byte {
	from := i * (inputSize + 1)
	return r.Cells[from : from+inputSize+1]
}

// Set makes r a copy of from, in r's own memory.
func (r *Row) Set(from *Row) {
	r.Cells = append(r.Cells[:0], from.Cells...)
	r.ClearItems()
	if len(from.Items) > 0 {
		r.Items = append(r.Items, from.Items...)
	}
}

// ClearItems empties the row's items and lets go of their bodies.
func (r *Row) ClearItems() {
	if len(r.Items) > 0 {
		clear(r.Items)
		r.Items = r.Items[:0]
	}
}

// StepsLike reports whether a step would see no difference between the two rows.
func (r *Row) StepsLike(other *Row) bool {
	if !bytes.Equal(r.Cells, other.Cells) {
		return false
	}
	if len(r.Items)+len(other.Items) == 0 {
		return true
	}
	return slices.EqualFunc(r.stepped(), other.stepped(), func(a, b Item) bool {
		return a.Kind == b.Kind && a.Player == b.Player && bytes.Equal(a.Body, b.Body)
	})
}

func (r *Row) stepped() []Item {
	return slices.DeleteFunc(slices.Clone(r.Items), func(item Item) bool {
		return item.Kind != Arrival && item.Kind < Command
	})
}
