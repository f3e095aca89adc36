// Command verify is "duel -replay FILE" without the network's code, so that it is quick to build for
// every processor.
package main

import (
	"fmt"
	"log"
	"os"

	"github.com/framelock-go/framelock/examples/duel/fight"
	"github.com/framelock-go/framelock/replay"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: verify FILE")
	}
	r, err := replay.Open(fight.Game, os.Args[1])
	if err == nil {
		err = r.Verify()
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("agreed: frame %d hash %v\n", r.Frame(), r.Hash())
}
