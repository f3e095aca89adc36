package diagnosis

import (
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

// account is one peer's marks.
type account struct {
	peer  match.Peer
	party *party // nil for this peer's own
	*wire.Marks
}

type accounts []*account

// firstDifference returns the first frame that all the accounts cover and not all agree on.
func (all accounts) firstDifference() (frame int64, found bool) {
	from, end := all[0].From, all[0].End()
	for _, a := range all {
		from, end = max(from, a.From), min(end, a.End())
	}
	for frame := from; frame < end; frame++ {
		if all.countLike(all[0], frame) < len(all) {
			return frame, true
		}
	}
	return 0, false
}

// countLike returns how many accounts have the same chain as one at a frame.
func (all accounts) countLike(one *account, frame int64) (count int) {
	for _, a := range all {
		if a.At(frame).Chain == one.At(frame).Chain {
			count++
		}
	}
	return count
}

// majority returns an account that more than half agree with at a frame, or nil.
func (all accounts) majority(frame int64) *account {
	for _, a := range all {
		if 2*all.countLike(a, frame) > len(all) {
			return a
		}
	}
	return nil
}

// of returns a peer's account, or nil.
func (all accounts) of(peer match.Peer) *account {
	for _, a := range all {
		if a.peer == peer {
			return a
		}
	}
	return nil
}
