package snapshot_test

import (
	"fmt"
	"log"

	"github.com/framelock-go/framelock/fixedpoint"
	"github.com/framelock-go/framelock/snapshot"
)

func Example() {
	type Unit struct {
		HP int32
		X  fixedpoint.Fixed
	}
	type World struct{ Units []Unit }

	codec, err := snapshot.NewCodec[World]()
	if err != nil {
		log.Fatal(err)
	}
	world := World{Units: []Unit{{HP: 40}, {HP: 40}}}
	saved := codec.Append(nil, &world)

	var loaded World
	if err := codec.Decode(&loaded, saved); err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(saved), "bytes; equal:", codec.Hash(&loaded) == codec.Hash(&world))

	world.Units[1].X += fixedpoint.One / 2
	for _, d := range codec.Diff(&loaded, &world) {
		fmt.Println(d.Path, "was", d.A, "and is", d.B)
	}
	// Output:
	// 28 bytes; equal: true
	// Units[1].X was 0 and is 0.5
}

func ExampleNewCodec_notPlain() {
	type World struct{ Units []struct{ Speed float64 } }
	_, err := snapshot.NewCodec[World]()
	fmt.Println(err)
	// Output: snapshot: World.Units[].Speed is a float64, which differs between processors; use fixedpoint.Fixed, or the rule snapshot.Floats
}
