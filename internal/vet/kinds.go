package vet

import "fmt"

type kind int

const (
	floats kind = iota
	fixedProduct
	fixedQuotient
	clock
	randomness
	mapOrder
	concurrency
	outsideWrite
	machine
	noReason
)

var problems = [...]string{
	floats:        "%s may differ between processors; use fixedpoint.Fixed",
	fixedProduct:  "%s multiplies the raw bits of two Fixed values; use Mul",
	fixedQuotient: "%s divides the raw bits of two Fixed values; use Div",
	clock:         "%s uses the clock, which differs between peers; count frames with Tick.Frame",
	randomness:    "%s is global randomness, which differs between peers; keep a fixedpoint.Rand in the state",
	mapOrder:      "%s has another order each time; use a slice, a pool.Pool or slices.Sorted(maps.Keys(m))",
	concurrency:   "%s depends on the scheduler; do the work in order, inside the step",
	outsideWrite:  "write to %s, a variable outside the state, which no rollback restores; move it into the state, or use Tick.Emit",
	machine:       "%s differs between machines; pass it in Config.Settings or in an input",
	noReason:      "%s silences nothing without a reason; write one after it",
}

func (k kind) problem(detail string) string { return fmt.Sprintf(problems[k], detail) }

// mattersInSetup reports whether the hazard also spoils a package variable that it helps to compute,
// such as a table of sines. Writing to variables, or inverting a map, is ordinary there.
func (k kind) mattersInSetup() bool { return k <= randomness }
