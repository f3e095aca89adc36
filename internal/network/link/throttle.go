package link

import (
	"time"

	"github.com/framelock-go/framelock/internal/network/wire"
)

// level is how much an urgent stream holds back. Each has fewer repeats and fewer packets than the
// last, since on a thin link the headers cost more than the inputs.
type level struct {
	gap     time.Duration // the least time between two packets
	copies  int           // the most times that fresh bytes go out before their acknowledgement is overdue
	cheap   int           // a packet may be filled up to this size with any unacknowledged bytes
	repeats int           // and up to this size with those that are owed a copy
}

var levels = [...]level{
	{0, 8, 160, wire.MaxSegment},
	{12 * time.Millisecond, 8, 32, 128},
	{28 * time.Millisecond, 2, 24, 64},
	{45 * time.Millisecond, 2, 0, 64},
	{95 * time.Millisecond, 1, 0, 0},
}

const (
	// A round trip that is longer than the shortest by more than this, and the link's noise, is a queue.
	queueLimit = 30 * time.Millisecond

	roundTime = 120 * time.Millisecond // the least of a round's samples counts, which ignores a spike
	trialTime = 300 * time.Millisecond // a level has this long to show that it drains the queue

	// A link with no queue tries the next lower level after a time. A try that fails costs the players
	// a stall, so the next one waits four times as long.
	shortestCalm = 2 * time.Second
	longestCalm  = 128 * time.Second
	failsWithin  = 5 * time.Second

	// No path gets longer by more than this, so such a round trip is a queue, whatever the trials say.
	longestDetour = time.Second

	// A queue that keeps growing raises the level without a trial, by one for each of these.
	queuePerLevel = 150 * time.Millisecond
)

// throttle is the urgent stream's congestion control. It steers by the round trip alone: loss with no
// queue is a radio's, and is best met with more repeats. While a queue stands it goes up one level
// after another. If the round trip stays as it is through that, the path has become longer, and
// there never was a queue.
type throttle struct {
	level     int
	changedAt time.Duration
	base      time.Duration // the round trip with no queue
	shortest  time.Duration // the least that base has been
	known     bool

	roundBegan time.Duration
	least      time.Duration
	samples    int
	before     time.Duration // the least of the round before
	growing    int           // rounds in a row in which it grew

	trialBegan time.Duration // 0 unless a queue stands
	trialFrom  time.Duration // the round trip then
	unmoved    int           // trials in which the round trip stayed as it was

	calmSince time.Duration
	calm      [len(levels)]time.Duration // by level: needed before the next lower one is tried
	easedAt   time.Duration              // when the level was last lowered; 0 once that try has failed or held
}

// conditions is what a throttle is told of its link with each round trip.
type conditions struct {
	noise time.Duration // how much a round trip varies with no queue
	// saturated says that a queue could stand without growing: the link drops what does not fit, or
	// the stream has as much on its way as it may.
	saturated bool
	lossy     bool // with no loss, level 0 has no advantage over level 1
}

func (t *throttle) sample(now, roundTrip time.Duration, c conditions) {
	if !t.known || roundTrip < t.base {
		t.base = roundTrip
	}
	if !t.known || roundTrip < t.shortest {
		t.shortest, t.known = roundTrip, true
	}
	if t.samples == 0 {
		t.roundBegan, t.least = now, roundTrip
	}
	t.samples++
	t.least = min(t.least, roundTrip)
	if now-t.roundBegan < roundTime {
		return
	}
	t.samples = 0
	t.growing++
	if t.least < t.before+queueLimit/2 {
		t.growing = 0
	}
	t.before = t.least
	switch queue := t.least - t.base; {
	case queue <= queueLimit+c.noise:
		t.noQueue(now, c)
	case t.growing >= 2 && t.level < len(levels)-1 && queue > time.Duration(t.level)*queuePerLevel:
		t.raise(now)
	case t.roundBegan-t.least >= t.changedAt: // the round was sent at the present level
		t.queueStands(now, c)
	default:
		t.calmSince = now
	}
}

func (t *throttle) noQueue(now time.Duration, c conditions) {
	t.trialBegan, t.unmoved = 0, 0
	if t.easedAt > 0 && !t.justEased(now) {
		t.calm[t.level+1], t.easedAt = 0, 0
	}
	worthEasing := t.level > 1 || t.level == 1 && c.lossy
	if worthEasing && now-t.calmSince >= max(t.calm[t.level], shortestCalm) {
		t.easedAt = now
		t.change(now, t.level-1)
	}
}

func (t *throttle) queueStands(now time.Duration, c conditions) {
	t.calmSince = now
	switch {
	case t.level == 0 || t.justEased(now):
		t.raise(now)
	case t.trialBegan == 0:
		t.trialBegan, t.trialFrom = now, t.least
	case now-t.trialBegan >= trialTime:
		t.endTrial(now, c)
	}
}

func (t *throttle) endTrial(now time.Duration, c conditions) {
	grown, top := t.least-t.trialFrom, t.level == len(levels)-1
	t.trialBegan, t.trialFrom = now, t.least
	if grown < -queueLimit {
		return // it is draining
	}
	if grown <= queueLimit && (!c.saturated || top) {
		t.unmoved++
	}
	if t.unmoved >= 2 && t.least-t.shortest <= longestDetour {
		*t = throttle{level: t.provenLevel(), base: t.least, shortest: t.shortest, known: true, changedAt: now, calmSince: now, calm: t.calm}
	} else if !top {
		t.raise(now)
	}
}

// provenLevel returns the highest level below which a try has failed. What looks like a longer path
// may be a queue in the other direction, and is no reason to flood a link that is known to be thin.
func (t *throttle) provenLevel() int {
	level := t.level
	for level > 0 && t.calm[level] == 0 {
		level--
	}
	return level
}

func (t *throttle) justEased(now time.Duration) bool {
	return t.easedAt > 0 && now-t.easedAt < failsWithin
}

func (t *throttle) raise(now time.Duration) {
	if t.justEased(now) {
		t.calm[t.level+1] = min(4*max(t.calm[t.level+1], shortestCalm), longestCalm)
	}
	t.easedAt = 0
	t.change(now, t.level+1)
}

func (t *throttle) change(now time.Duration, level int) {
	t.level, t.changedAt, t.calmSince, t.trialBegan = level, now, now, 0
}
