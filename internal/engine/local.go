package engine

import (
	"fmt"

	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/match"
)

// local is this peer's own players. Their lane is provisional until the final rows repeat it, which
// in a mesh they always do.
type local struct {
	lane   *lane // nil until they are seated
	outbox ledger.Outbox
}

func (l *local) queue(item ledger.Item) error {
	if !l.outbox.Add(item) {
		return fmt.Errorf("match: %w: it holds %d commands or %d bytes", match.ErrQueueFull, ledger.MaxQueued, ledger.MaxQueuedBytes)
	}
	return nil
}

// readLocal reads the local players as far as the delay calls for, and gives their commands frames.
// A large command waits until delivered says that its body is where it is needed.
func (c *core) readLocal(delivered func(body []byte) bool) {
	l, outbox := c.local.lane, &c.local.outbox
	for l != nil && l.rows.End() < c.play.due+int64(c.timing.delay) {
		frame := l.rows.End()
		row := l.rows.Push()
		for i, player := range l.Seats {
			c.game.Read(player, frame, row.Cell(i, c.schema.inputSize))
		}
		outbox.NextFrame()
		for item, ok := outbox.Next(); ok && (!item.Large() || delivered(item.Body)); item, ok = outbox.Next() {
			row.Items = append(row.Items, item)
			if outbox.Take(); !c.cfg.star {
				outbox.Settle()
			}
		}
	}
}

// sendLocal sends the local lane's frames from *next on.
func (c *core) sendLocal(r *remote, next *int64) {
	for rows := c.local.lane.rows; *next < rows.End(); *next++ {
		r.rows.Send(rows.At(*next))
	}
}
