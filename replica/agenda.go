package replica

import (
	"cmp"
	"slices"
)

// foremost is how many things of the highest priority go ahead of all that have merely waited long.
// Without that, a crowd of small priorities would outweigh them.
const foremost = 10

// rank is a thing's claim on the next update.
type rank struct {
	score    int64
	slot     int32
	priority int32
}

func (r rank) outranks(other rank) bool {
	return r.priority > other.priority || r.priority == other.priority && r.score > other.score
}

// agenda is what one client should be sent now. A host has one, which serves its clients in turn.
type agenda struct {
	vanishing []int
	appearing ranking
	foremost  []rank // the stale things of the highest priority
	stale     ranking
}

func (a *agenda) clear() {
	a.vanishing, a.appearing, a.foremost, a.stale = a.vanishing[:0], a.appearing[:0], a.foremost[:0], a.stale[:0]
}

func (a *agenda) empty() bool {
	return len(a.vanishing)+len(a.appearing)+len(a.foremost)+len(a.stale) == 0
}

func (a *agenda) addStale(r rank) {
	last := len(a.foremost) - 1
	switch {
	case last+1 < foremost:
		a.foremost = append(a.foremost, r)
		last++
	case r.outranks(a.foremost[last]):
		a.stale = append(a.stale, a.foremost[last])
		a.foremost[last] = r
	default:
		a.stale = append(a.stale, r)
		return
	}
	for i := last; i > 0 && r.outranks(a.foremost[i-1]); i-- {
		a.foremost[i], a.foremost[i-1] = a.foremost[i-1], r
	}
}

// order comes after the last addStale. The foremost take turns if they do not all fit.
func (a *agenda) order() {
	a.appearing.heapify()
	a.stale.heapify()
	slices.SortFunc(a.foremost, func(x, y rank) int {
		return cmp.Compare(y.score/int64(y.priority), x.score/int64(x.priority))
	})
}

// ranking is a heap with the highest score on top. container/heap would allocate for each pop.
type ranking []rank

func (h ranking) heapify() {
	for i := len(h)/2 - 1; i >= 0; i-- {
		h.sink(i)
	}
}

func (h *ranking) pop() (slot int) {
	heap := *h
	top, last := heap[0], len(heap)-1
	heap[0] = heap[last]
	*h = heap[:last]
	h.sink(0)
	return int(top.slot)
}

func (h ranking) sink(i int) {
	for child := 2*i + 1; child < len(h); child = 2*i + 1 {
		if child+1 < len(h) && h[child+1].score > h[child].score {
			child++
		}
		if h[i].score >= h[child].score {
			return
		}
		h[i], h[child] = h[child], h[i]
		i = child
	}
}
