package smooth

import (
	"slices"
	"time"
)

// speedSpan is the stretch over which extrapolation measures speed. Over less, the uneven timing of
// single draws would show.
const speedSpan = 50 * time.Millisecond

// trail is the recent course of a value, by the time at which each point was seen.
type trail[T Value] struct{ points []point[T] }

type point[T Value] struct {
	at       time.Duration
	value    T
	teleport bool // it was not reached by moving from the point before
}

func (t *trail[T]) newest() *point[T] { return &t.points[len(t.points)-1] }

func (t *trail[T]) add(p point[T]) {
	if len(t.points) > 0 && t.newest().at >= p.at {
		p.teleport = p.teleport || t.newest().teleport
		*t.newest() = p
		return
	}
	t.points = append(t.points, p)
}

// forget drops the points that no time from oldest on depends on.
func (t *trail[T]) forget(oldest time.Duration) {
	oldest = min(oldest, t.newest().at-speedSpan)
	n := 0
	for n+1 < len(t.points) && t.points[n+1].at <= oldest {
		n++
	}
	t.points = slices.Delete(t.points, 0, n)
}

func (t *trail[T]) shift(by shift) {
	for i := range t.points {
		t.points[i].value = move(t.points[i].value, by)
	}
}

// at returns the value at a time, or at the nearer end of the trail.
func (t *trail[T]) at(when time.Duration) T {
	next := slices.IndexFunc(t.points, func(p point[T]) bool { return p.at > when })
	switch {
	case next < 0:
		return t.newest().value
	case next == 0:
		return t.points[0].value
	case t.points[next].teleport:
		return t.points[next-1].value
	}
	a, b := t.points[next-1], t.points[next]
	return Lerp(a.value, b.value, float64(when-a.at)/float64(b.at-a.at))
}

// beyond returns how far the value would have gone past the trail's end by then, going on for at most limit.
func (t *trail[T]) beyond(when, limit time.Duration) shift {
	end := t.newest()
	ahead := min(when-end.at, limit)
	if ahead <= 0 {
		return shift{}
	}
	var moved shift // summed point by point, since an angle may turn more than half way in all
	i := len(t.points) - 1
	for ; i > 0 && !t.points[i].teleport && end.at-t.points[i].at < speedSpan; i-- {
		moved = moved.plus(between(t.points[i-1].value, t.points[i].value))
	}
	if span := end.at - t.points[i].at; span > 0 {
		return moved.times(float64(ahead) / float64(span))
	}
	return shift{}
}
