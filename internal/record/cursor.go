package record

import (
	"bytes"
	"crypto/subtle"
	"io"

	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/snapshot"
)

// Cursor reads a file's frames in order.
type Cursor struct {
	Frame    int64      // the state that the rows so far lead to
	Row      ledger.Row // the last of them, whose bytes fit their layouts; valid until Next
	Hash     uint32     // the ShortHash of that state, if Hashed
	Hashed   bool
	TickRate int

	file     *File
	blocks   blocks
	block    block
	inflater inflater
	unpacked []byte
	rows     field.Reader

	inputSize    int
	delta        []byte
	cellsChanged bool
}

func (f *File) newCursor(tickRate int) *Cursor {
	width := f.Setup.Players * (f.InputSize() + 1)
	return &Cursor{
		Row: ledger.Row{Cells: make([]byte, width)}, TickRate: tickRate,
		file: f, blocks: blocks{src: f.blocks.src}, inputSize: f.InputSize(), delta: make([]byte, width),
	}
}

// From returns a cursor whose first row is the one that follows a key.
func (f *File) From(key Key) *Cursor {
	c := f.newCursor(key.TickRate)
	c.Frame, c.block.end = key.Frame, key.rows
	return c
}

// Next reads one more row. It returns io.EOF at the file's last frame, and goes on if the file grows.
func (c *Cursor) Next() error {
	if c.Frame >= c.file.Last {
		return io.EOF
	}
	c.blocks.size = c.file.blocks.size
	for c.rows.Len() == 0 {
		b, err := c.blocks.read(c.block.end)
		if err == nil && (b.kind == framesBlock || b.kind == packedBlock) {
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
	if b.kind == packedBlock {
		c.unpack()
	}
	clear(c.Row.Cells)
	if c.rows.Frame() != c.Frame || !c.rows.OK() {
		return b.malformed()
	}
	return nil
}

// unpack puts the frames that a compressed block stands for in the place of its body.
func (c *Cursor) unpack() {
	size := c.rows.Int(min(maxPacked, maxPacking*c.rows.Len()))
	var ok bool
	c.unpacked, _, ok = c.inflater.unpack(c.unpacked, c.rows.Rest(), size)
	c.rows = field.NewReader(c.unpacked)
	if !ok {
		c.rows.Fail()
	}
}

func (c *Cursor) row() error {
	r := &c.rows
	flags := r.Byte()
	c.cellsChanged, c.Hashed = flags&hasCells != 0, flags&hasHash != 0
	if c.cellsChanged {
		c.cells()
	}
	c.Row.ClearItems()
	if flags&hasItems != 0 {
		for n := r.Int(maxItems); n > 0 && r.OK(); n-- {
			c.item()
		}
	}
	if c.Hashed {
		c.hash()
	}
	if !r.OK() || flags > hasCells|hasItems|hasHash {
		return c.block.malformed()
	}
	c.Frame++
	return nil
}

func (c *Cursor) hash() {
	var hash snapshot.Hash
	copy(hash[:], c.rows.Take(shortHashSize))
	if c.file.format1 {
		c.rows.Byte() // it kept one more
	}
	c.Hash = ShortHash(hash)
}

var unchangedCell [1 + match.MaxInput]byte

// cells checks only those that change, each of which takes a byte of the file at least.
func (c *Cursor) cells() {
	c.rows.Sparse(c.delta)
	subtle.XORBytes(c.Row.Cells, c.Row.Cells, c.delta)
	changes := ledger.Row{Cells: c.delta}
	for player := range c.file.Setup.Players {
		cell := c.Row.Cell(player, c.inputSize)
		if bytes.Equal(changes.Cell(player, c.inputSize), unchangedCell[:len(cell)]) {
			continue
		}
		if c.file.format1 && cell[0] > 1 || c.file.Input.Check(cell[1:]) != nil {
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
