package pool_test

import (
	"fmt"

	"github.com/framelock-go/framelock/fixedpoint/pool"
)

func Example() {
	type Unit struct {
		Health int
		Target pool.ID // in place of a pointer
	}
	var units pool.Pool[Unit]

	scout := units.Add(Unit{Health: 10})
	archer := units.Add(Unit{Health: 30, Target: scout})
	units.Remove(scout)
	units.Add(Unit{Health: 50}) // takes the scout's slot, but not its id

	if units.Get(units.Get(archer).Target) == nil {
		fmt.Println("the target is gone")
	}
	// Output: the target is gone
}
