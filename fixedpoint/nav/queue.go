package nav

// queue is a binary heap of the cells that a search has yet to go on from. That of container/heap
// would allocate for each entry.
type queue []entry

type entry struct {
	estimate int64 // of the whole path
	cost     int64 // up to here
	at       point
	came     way
}

// before prefers, of equal estimates, the entry that is nearer to the goal.
func (e *entry) before(other *entry) bool {
	return e.estimate < other.estimate || e.estimate == other.estimate && e.cost > other.cost
}

func (q *queue) push(e entry) {
	*q = append(*q, e)
	heap := *q
	i := len(heap) - 1
	for ; i > 0 && e.before(&heap[(i-1)/2]); i = (i - 1) / 2 {
		heap[i] = heap[(i-1)/2]
	}
	heap[i] = e
}

func (q *queue) pop() entry {
	heap := *q
	count := len(heap) - 1
	first, last := heap[0], heap[count]
	*q = heap[:count]
	i := 0
	for child := 1; child < count; child = 2*i + 1 {
		if child+1 < count && heap[child+1].before(&heap[child]) {
			child++
		}
		if !heap[child].before(&last) {
			break
		}
		heap[i], i = heap[child], child
	}
	heap[i] = last
	return first
}
