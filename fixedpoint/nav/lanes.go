package nav

import "math/bits"

// lanes is the rows or the columns of a grid as bits, 1 for blocked, so that 64 cells are looked at in
// one go. Blocked cells lie all round: a lane on each side, and a word or more at each end.
type lanes struct {
	words  []uint64
	stride int // words in a lane
}

// newLanes returns open lanes, but for so many first and last lanes, and first and last places.
func newLanes(count, length, firstLanes, lastLanes, firstPlaces, lastPlaces int) lanes {
	l := lanes{stride: length/64 + 3}
	l.words = make([]uint64, (count+2)*l.stride)
	for i := range l.words {
		l.words[i] = ^uint64(0)
	}
	if firstLanes+lastLanes >= count {
		return l
	}
	for place := firstPlaces; place < length-lastPlaces; place++ {
		l.set(firstLanes, place, false)
	}
	for lane := firstLanes + 1; lane < count-lastLanes; lane++ {
		copy(l.words[(lane+1)*l.stride:], l.words[lane*l.stride:][:l.stride])
	}
	return l
}

func (l *lanes) locate(lane, place int) (word int, bit uint) {
	return (lane+1)*l.stride + (place+64)>>6, uint(place) & 63
}

func (l *lanes) set(lane, place int, blocked bool) {
	word, bit := l.locate(lane, place)
	l.words[word] &^= 1 << bit
	if blocked {
		l.words[word] |= 1 << bit
	}
}

func (l *lanes) blocked(lane, place int) bool {
	word, bit := l.locate(lane, place)
	return l.words[word]>>bit&1 == 1
}

// window returns the 64 cells from a place on.
func (l *lanes) window(lane, place int) uint64 {
	word, bit := l.locate(lane, place)
	return l.words[word]>>bit | l.words[word+1]<<(64-bit)
}

// nextBlocked returns the first blocked place from place on.
func (l *lanes) nextBlocked(lane, place int) int {
	for l.window(lane, place) == 0 {
		place += 64
	}
	return place + bits.TrailingZeros64(l.window(lane, place))
}

// nextRun returns the first run of open places from place on. If there is none, start is at least length.
func (l *lanes) nextRun(lane, place, length int) (start, end int) {
	for ; place < length; place += 64 {
		if open := ^l.window(lane, place); open != 0 {
			start = place + bits.TrailingZeros64(open)
			return start, l.nextBlocked(lane, start)
		}
	}
	return length, length
}

// nextStop returns the first place after place that is blocked, or where a wall beside the lane has just ended.
func (l *lanes) nextStop(lane, place int) (stop int, blocked bool) {
	for ; ; place += 63 {
		here, left, right := l.window(lane, place), l.window(lane-1, place), l.window(lane+1, place)
		if stops := (here | left<<1&^left | right<<1&^right) &^ 1; stops != 0 {
			ahead := bits.TrailingZeros64(stops)
			return place + ahead, here>>ahead&1 == 1
		}
	}
}
