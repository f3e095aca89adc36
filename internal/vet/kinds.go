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
	device
	mapCollision
	concurrency
	outsideWrite
	capturedWrite
	machine
	noReason
)

var problems = [...]string{
	floats:        "%s may differ between processors; use fixedpoint.Fixed, or the rule snapshot.Floats",
	fixedProduct:  "%s multiplies the raw bits of two Fixed values; use Mul",
	fixedQuotient: "%s divides the raw bits of two Fixed values; use Div",
	clock:         "%s uses the clock, which differs between peers; count frames with Tick.Frame",
	randomness:    "%s is global randomness, which differs between peers; keep a fixedpoint.Rand in the state",
	mapOrder:      "%s has another order each time; use a slice, a pool.Pool or slices.Sorted(maps.Keys(m))",
	device:        "%s reads a device of this machine alone; read it in the function that Update calls, and put it in the input",
	mapCollision:  "%s has another order each time, which shows if two entries are stored in one place; use slices.Sorted(maps.Keys(m))",
	capturedWrite: "write to %s, a variable that a closure in the state captured, which no rollback restores; make it a field",
	concurrency:   "%s depends on the scheduler; do the work in order, inside the step",
	outsideWrite:  "write to %s, a variable outside the state, which no rollback restores; move it into the state, or use Tick.Emit",
	machine:       "%s differs between machines; pass it in Config.Settings or in an input",
	noReason:      "%s silences nothing without a reason; write one after it",
}

// topics name the kinds in a few words, for the summary of a dependency.
var topics = [...]string{
	floats: "floats", fixedProduct: "raw Fixed arithmetic", fixedQuotient: "raw Fixed arithmetic", clock: "the clock",
	randomness: "global randomness", mapOrder: "map order", device: "input devices", mapCollision: "map order",
	concurrency: "the scheduler", outsideWrite: "writes outside the state", capturedWrite: "writes outside the state",
	machine: "the machine", noReason: "a comment with no reason",
}

func (k kind) problem(detail string) string { return fmt.Sprintf(problems[k], detail) }

// mattersInSetup reports whether the hazard also spoils a variable that it helps to compute,
// such as a table of sines. Writing to variables, or inverting a map, is ordinary there.
func (k kind) mattersInSetup() bool { return k <= device }
