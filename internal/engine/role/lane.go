package role

import (
	"slices"

	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/network/link"
	"github.com/framelock-go/framelock/internal/network/wire"
)

// TakeFrame adds the next frame of a member's lane, from that member.
func TakeFrame(parts *Parts, from *peers.Remote, lane *ledger.Lane, frame *wire.Frame) link.Outcome {
	outcome := from.Rows.Read(frame.Row, lane.Rows.Push())
	return keepIfSound(parts, from, lane, outcome, len(frame.Row) == 0)
}

// TakeForward adds the next frame of a leaver's lane, from a survivor.
func TakeForward(parts *Parts, from *peers.Remote, lane *ledger.Lane, forward *wire.Forward) link.Outcome {
	outcome := from.Rows.Parse(forward.Row, lane.Rows.Push())
	return keepIfSound(parts, from, lane, outcome, false)
}

// keepIfSound takes a lane's newest frame out again unless it came whole and is one that an honest
// peer could have sent. repeats says that it equals the frame before.
func keepIfSound(parts *Parts, from *peers.Remote, lane *ledger.Lane, outcome link.Outcome, repeats bool) link.Outcome {
	if !repeats {
		parts.Ledger.Lanes.Changed()
	}
	frame := lane.Rows.End() - 1
	if outcome != link.Taken {
		lane.Rows.Truncate(frame)
	} else if fault := laneFault(parts, lane, frame, repeats); fault != "" {
		lane.Rows.Truncate(frame)
		parts.Peers.Expel(from, fault)
	}
	return outcome
}

// laneFault returns what no honest peer would have put into this frame of its lane, or "".
func laneFault(parts *Parts, lane *ledger.Lane, frame int64, repeats bool) string {
	schema, row := parts.Runner.Schema, lane.Rows.At(frame)
	if frame > max(parts.Ledger.Final(), lane.From)+ledger.MaxLaneLead {
		return "it sent inputs for frames far in the future"
	}
	checked := repeats && frame > lane.Rows.Start()
	if !checked && !schema.ValidCells(row.Cells, true) {
		return "it sent bytes that are no input of this game"
	}
	lane.Budget.NextFrame()
	for i, item := range row.Items {
		proposal := parts.Ledger.Mesh() && i < ledger.MaxProposals && item.Kind.Proposal() && item.Player < len(parts.Config.Players)
		switch {
		case !lane.Budget.Open():
			return "it sent commands faster than the limit"
		case proposal:
		case !slices.Contains(lane.Seats, item.Player):
			return "it sent a command for another peer's player"
		case !schema.ValidCommand(item):
			return "it sent bytes that are no command of this game"
		}
		lane.Budget.Spend(item)
	}
	return ""
}
