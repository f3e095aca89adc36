package link

import (
	"bytes"
	"slices"

	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

const (
	maxHeldBytes = 2 << 20
	maxItems     = 1 << 16
	maxKind      = 1 << 16
)

// largeBody is an item's body that is too long for its row, numbered in the order of the link's bulk stream.
type largeBody struct {
	number int64
	body   []byte
	end    int64 // at the sender: the bulk stream's length after it
}

// RowCoder carries rows both ways over one link: a peer's own inputs to the others, and final rows
// to whoever follows. A row is coded as its change from the one before, so one that repeats is
// empty. Large bodies go by the bulk stream, ahead of their row if the sender has time.
type RowCoder struct {
	// ExtraRoom is how many more bytes of large bodies may wait for their rows than one lane needs.
	ExtraRoom int

	link *Link

	lastSent, lastRead []byte // cells
	change, message    []byte

	ahead          []largeBody
	held           map[int64][]byte // by number
	sent, received int64            // large bodies
	heldBytes      int
}

// RestartSending makes the next row sent the first of a new run.
func (c *RowCoder) RestartSending() { c.lastSent = c.lastSent[:0] }

// RestartReading makes the next row read the first of a new run.
func (c *RowCoder) RestartReading() { c.lastRead = c.lastRead[:0] }

// Send sends the next row of the run.
func (c *RowCoder) Send(row *ledger.Row) {
	if len(row.Items) == 0 && bytes.Equal(row.Cells, c.lastSent) {
		c.link.Urgent.Write(wire.KindFrame, nil)
		return
	}
	c.change = append(c.change[:0], row.Cells...)
	xor(c.change, c.lastSent)
	c.lastSent = append(c.lastSent[:0], row.Cells...)
	c.message = c.Append(c.message[:0], &ledger.Row{Cells: c.change, Items: row.Items})
	c.link.Urgent.Write(wire.KindFrame, c.message)
}

// Read takes the next row of the run. The row's cells have their length already.
func (c *RowCoder) Read(payload []byte, row *ledger.Row) Outcome {
	if len(payload) == 0 {
		row.ClearItems()
		clear(row.Cells[copy(row.Cells, c.lastRead):])
		return Taken
	}
	if outcome := c.Parse(payload, row); outcome != Taken {
		return outcome
	}
	xor(row.Cells, c.lastRead)
	c.lastRead = append(c.lastRead[:0], row.Cells...)
	return Taken
}

func xor(dst, with []byte) {
	for i, b := range with[:min(len(dst), len(with))] {
		dst[i] ^= b
	}
}

// Append encodes a row that stands alone, for the caller to send on this link.
func (c *RowCoder) Append(dst []byte, row *ledger.Row) []byte {
	dst = field.AppendSparse(dst, row.Cells)
	for _, item := range row.Items {
		dst = field.AppendCount(field.AppendCount(dst, item.Kind), item.Player)
		if !item.Large() {
			dst = field.AppendBytes(append(dst, 0), item.Body)
			continue
		}
		i := c.sendBody(item.Body)
		dst = field.AppendCount(dst, c.ahead[i].number)
		c.ahead = slices.Delete(c.ahead, i, i+1)
	}
	return dst
}

// Parse reads what Append wrote.
func (c *RowCoder) Parse(coded []byte, row *ledger.Row) Outcome {
	r := field.NewReader(coded)
	r.Sparse(row.Cells)
	row.ClearItems()
	var used map[int64]bool
	for r.Len() > 0 {
		item := ledger.Item{Kind: ledger.Kind(r.Int(maxKind)), Player: r.Int(match.MaxPlayers - 1)}
		number := r.Frame()
		switch body := c.held[number]; {
		case number == 0:
			item.Body = slices.Clone(r.Bytes(ledger.MaxInline))
		case number > c.received:
			return Later
		case body == nil || used[number]:
			return Malformed
		default:
			if used == nil {
				used = map[int64]bool{}
			}
			item.Body, used[number] = body, true
		}
		row.Items = append(row.Items, item)
		if len(row.Items) > maxItems {
			return Malformed
		}
	}
	if !r.OK() {
		return Malformed
	}
	for number := range used {
		c.release(number)
	}
	return Taken
}

// SendAhead starts a large body on its way, once, and reports whether the peer holds it yet.
func (c *RowCoder) SendAhead(body []byte) bool {
	i := c.sendBody(body)
	return c.link.Bulk.Delivered(c.ahead[i].end)
}

// Recall tells the peer that a body sent ahead, if it was, will get no row.
func (c *RowCoder) Recall(body []byte) {
	if i := c.findAhead(body); i >= 0 {
		c.link.Bulk.Write(wire.KindDiscard, wire.Discard{Body: c.ahead[i].number}.Append(nil))
		c.ahead = slices.Delete(c.ahead, i, i+1)
	}
}

func (c *RowCoder) sendBody(body []byte) int {
	if i := c.findAhead(body); i >= 0 {
		return i
	}
	c.link.Bulk.Write(wire.KindBody, body)
	c.sent++
	c.ahead = append(c.ahead, largeBody{number: c.sent, body: body, end: c.link.Bulk.Written()})
	return len(c.ahead) - 1
}

func (c *RowCoder) findAhead(body []byte) int {
	return slices.IndexFunc(c.ahead, func(p largeBody) bool { return &p.body[0] == &body[0] })
}

// TakeDiscard forgets a body that will get no row.
func (c *RowCoder) TakeDiscard(payload []byte) Outcome {
	if discard, ok := wire.ParseDiscard(payload); !ok || !c.release(discard.Body) {
		return Malformed
	}
	return Taken
}

// TakeBody holds a large body until its row comes.
func (c *RowCoder) TakeBody(payload []byte) Outcome {
	if len(payload) <= ledger.MaxInline {
		return Malformed
	}
	if c.heldBytes >= maxHeldBytes+c.ExtraRoom {
		return Later
	}
	c.received++
	if c.held == nil {
		c.held = map[int64][]byte{}
	}
	c.held[c.received] = slices.Clone(payload)
	c.heldBytes += len(payload)
	return Taken
}

func (c *RowCoder) release(number int64) bool {
	body, held := c.held[number]
	c.heldBytes -= len(body)
	delete(c.held, number)
	return held
}
