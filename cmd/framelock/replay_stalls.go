package main

import (
	"cmp"
	"io"
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/record"
	"github.com/framelock-go/framelock/match"
)

const maxCulprits = 16

// stallSum sums up the stalls of one peer and cause.
type stallSum struct {
	count   int
	total   time.Duration
	longest match.Stall
}

// sumStalls returns a sum for each peer and cause, the costliest first.
func sumStalls(stalls []match.Stall) (sums []*stallSum) {
	byCulprit := map[match.Stall]*stallSum{}
	for _, stall := range stalls {
		culprit := match.Stall{Peer: stall.Peer, Cause: stall.Cause}
		sum := byCulprit[culprit]
		if sum == nil {
			sum = &stallSum{longest: stall}
			byCulprit[culprit], sums = sum, append(sums, sum)
		}
		sum.count++
		sum.total += stall.Duration
		if stall.Duration > sum.longest.Duration {
			sum.longest = stall
		}
	}
	slices.SortStableFunc(sums, func(a, b *stallSum) int { return cmp.Compare(b.total, a.total) })
	return sums
}

func printStalls(out io.Writer, stalls []match.Stall) {
	if len(stalls) == 0 {
		return
	}
	sums := sumStalls(stalls)
	var total time.Duration
	for _, sum := range sums {
		total += sum.total
	}
	line(out, "stalls", "%d, %v in all", len(stalls), total)
	for _, sum := range sums[:min(len(sums), maxCulprits)] {
		worst := sum.longest
		line(out, "stalls", "%d by peer %d's %v, %v in all; the longest %v, at frame %d", sum.count, worst.Peer, worst.Cause, sum.total, worst.Duration, worst.Frame)
	}
	if len(sums) > maxCulprits {
		line(out, "stalls", "%d lesser causes are left out", len(sums)-maxCulprits)
	}
	if len(stalls) == record.MaxEvents {
		line(out, "stalls", "any later ones are left out")
	}
}
