package ledger

import "github.com/framelock-go/framelock/internal/ring"

// Log is the rows of a run of frames, from Start up to End.
type Log struct {
	rows  ring.Queue[Row]
	start int64
	width int
	slab  []byte // cells for rows to come
}

// NewLog returns an empty log whose rows have width bytes of cells.
func NewLog(start int64, width int) *Log { return &Log{start: start, width: width} }

// Start returns the oldest frame held.
func (l *Log) Start() int64 { return l.start }

// End returns the frame that the next Push is for.
func (l *Log) End() int64 { return l.start + int64(l.rows.Len()) }

// Width returns the number of bytes in a row's cells.
func (l *Log) Width() int { return l.width }

// At returns the row of a frame that is held. The pointer is good until the next Push.
func (l *Log) At(frame int64) *Row { return l.rows.At(int(frame - l.start)) }

// Push adds a row with no items. The caller sets all its cells.
func (l *Log) Push() *Row {
	row := l.rows.Push()
	if row.Cells == nil {
		if len(l.slab) < l.width {
			l.slab = make([]byte, l.width*max(16, l.rows.Len()/2))
		}
		row.Cells, l.slab = l.slab[:l.width:l.width], l.slab[l.width:]
	}
	row.ClearItems()
	return row
}

// Release forgets the rows before a frame.
func (l *Log) Release(frame int64) {
	for ; l.start < frame && l.rows.Len() > 0; l.start++ {
		l.rows.At(0).Items = nil
		l.rows.Pop(1)
	}
}

// Truncate forgets the rows from a frame on.
func (l *Log) Truncate(frame int64) { l.rows.Truncate(int(frame - l.start)) }
