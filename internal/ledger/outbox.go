package ledger

import "github.com/framelock-go/framelock/internal/ring"

const (
	// MaxInline is the longest body that travels inside its row. A longer one goes ahead of it.
	MaxInline = 900

	// MaxQueued bounds the commands of one peer that are on their way to a frame.
	MaxQueued = 1024
	// MaxQueuedBytes bounds their bodies.
	MaxQueuedBytes = 1 << 20

	refill = 256 // a budget's gain in each frame
	burst  = 1024
)

// Large reports whether the item's body goes ahead of its row.
func (i Item) Large() bool { return len(i.Body) > MaxInline }

// Budget limits how fast one peer's items enter frames, so that nobody's commands crowd out the
// inputs or fill the others' memory. The zero value is full.
type Budget struct{ spent int }

// NextFrame adds one frame's allowance.
func (b *Budget) NextFrame() { b.spent = max(0, b.spent-refill) }

// Open reports whether one more item may enter this frame.
func (b *Budget) Open() bool { return b.spent < burst }

// Spend counts an item in.
func (b *Budget) Spend(item Item) {
	if b.spent += 8; item.Large() {
		b.spent += len(item.Body) / 16
	} else {
		b.spent += len(item.Body)
	}
}

// Outbox is one peer's items on their way to a frame, in order. An item stays until it is settled, which
// under an authority is a round trip after it was taken. So the authority's outbox for a client is never
// fuller than the client's own, and the client can send it again to the next authority.
type Outbox struct {
	Budget
	// Held is set while it is not yet known which of the items a former authority has settled.
	Held bool

	items ring.Queue[Item]
	taken int
	bytes int
}

// Add queues an item, and reports whether there was room.
func (o *Outbox) Add(item Item) bool {
	if o.items.Len() >= MaxQueued || o.bytes+len(item.Body) > MaxQueuedBytes {
		return false
	}
	*o.items.Push() = item
	o.bytes += len(item.Body)
	return true
}

// Next returns the oldest item that is not taken, if the budget has room for it in this frame.
func (o *Outbox) Next() (Item, bool) {
	if o.taken == o.items.Len() || o.Held || !o.Open() {
		return Item{}, false
	}
	return *o.items.At(o.taken), true
}

// Take takes the item that Next returned, and charges it to the budget.
func (o *Outbox) Take() {
	o.Spend(*o.items.At(o.taken))
	o.taken++
}

// Settle forgets the oldest item.
func (o *Outbox) Settle() {
	if o.items.Len() == 0 {
		return
	}
	o.bytes -= len(o.items.At(0).Body)
	*o.items.At(0) = Item{}
	o.items.Pop(1)
	o.taken = max(0, o.taken-1)
}
