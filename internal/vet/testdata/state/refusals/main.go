// Refusals prints what a session says of a state.
package main

import (
	"fmt"

	"game/state"

	"github.com/framelock-go/framelock/snapshot"
)

func main() {
	_, err := snapshot.NewCodecWith[state.Refused]()
	fmt.Println(err)
}
