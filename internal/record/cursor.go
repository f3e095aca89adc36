package record

import (
	"crypto/subtle"
	"io"

	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/match"
)

// Cursor reads a file's frames in order.
type Cursor struct {
	Frame    int64      // the state that the rows so far lead to
	Row      ledger.Row // the last of them, whose bytes fit their layouts; valid until Next
	Hash     uint32     // the ShortHash of that state, if Hashed
	Hashed   bool
	TickRate int

	file      *File
	blocks    blocks
	block     block
	rows      field.Reader
	inputSize int
	delta     []byte
}

func (f *File) newCursor(tickRate int) *Cursor {
	width := f.Setup.Players * (f.InputSize() + 1)
	return &Cursor{
		Row: ledger.Row{Cells: make([]byte, width)}, TickRate: tickRate,
		file: f, blocks: blocks{src: f.blocks.src, size: f.blocks.size}, inputSize: f.InputSize(), delta: make([]byte, width),
	}
}

// From returns a cursor whose first row is the one that follows a key.
func (f *File) From(key Key) *Cursor {
	c := f.newCursor(key.TickRate)
	c.Frame, c.block.end = key.Frame, key.offset
	return c
}

// Next reads one more row. It returns io.EOF at the file's last frame.
func (c *Cursor) Next() error {
	if c.Frame >= c.file.Last {
		return io.EOF
	}
	for c.rows.Len() == 0 {
		b, err := c.blocks.read(c.block.end)
		if err == nil && b.kind == framesBlock {
			err = c.enter(b)
		}
		if err != nil {
			return err
		}
		c.block = b
	}
	return c.row()
}

func (c *Cursor) enter(b block) error {
	c.block, c.rows = b, field.NewReader(b.body)
	clear(c.Row.Cells)
	if c.rows.Frame() != c.Frame || !c.rows.OK() {
		return b.malformed()
	}
	return nil
}

func (c *Cursor) row() error {
	r := &c.rows
	flags := r.Byte()
	if flags&hasCells != 0 {
		c.cells()
	}
	if c.Row.ClearItems(); flags&hasItems != 0 {
		for n := r.Int(maxItems); n > 0 && r.OK(); n-- {
			c.item()
		}
	}
	if c.Hashed = flags&hasHash != 0; c.Hashed {
		c.Hash = r.Uint32()
	}
	if !r.OK() || flags > hasCells|hasItems|hasHash {
		return c.block.malformed()
	}
	c.Frame++
	return nil
}

func (c *Cursor) cells() {
	c.rows.Sparse(c.delta)
	subtle.XORBytes(c.Row.Cells, c.Row.Cells, c.delta)
	for player := range c.file.Setup.Players {
		if cell := c.Row.Cell(player, c.inputSize); cell[0] > 1 || c.file.Input.Check(cell[1:]) != nil {
			c.rows.Fail()
		}
	}
}

func (c *Cursor) item() {
	r, commands := &c.rows, c.file.Commands
	kind := r.Int(int(ledger.Command) + len(commands) - 1)
	item := ledger.Item{Kind: ledger.Kind(kind), Player: r.Int(c.file.Setup.Players - 1), Body: r.Bytes(match.MaxCommand)}
	if ofProtocol(item) || item.Kind >= ledger.Command && commands[item.Kind-ledger.Command].Check(item.Body) != nil {
		r.Fail()
	}
	if rate := rateOf(item); rate > 0 {
		c.TickRate = rate
	}
	c.Row.Items = append(c.Row.Items, item)
}

// rateOf returns the frames a second that an item sets, or 0.
func rateOf(item ledger.Item) int {
	if item.Kind != ledger.Rate {
		return 0
	}
	r := field.NewReader(item.Body)
	return r.Int(match.MaxTickRate)
}
