package record

import "github.com/framelock-go/framelock/snapshot"

// FinishDifference describes two steps of which only one called Tick.Finish. The finish is no part of
// the state, so no comparison of states shows it.
func FinishDifference(calledInA bool) snapshot.Difference {
	if calledInA {
		return snapshot.Difference{Path: "Tick.Finish", A: "called", B: "not called"}
	}
	return snapshot.Difference{Path: "Tick.Finish", A: "not called", B: "called"}
}
