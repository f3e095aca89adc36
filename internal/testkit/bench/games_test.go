package bench

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/internal/state/plan"
	"github.com/framelock-go/framelock/match"
)

const (
	kib = 1 << 10
	mib = 1 << 20
)

// pad is workload W's input.
type pad = uint16

// padAt takes a new random value on one frame in each eight. So any long run of ticks has as many
// rollbacks as any other, and the fastest run is not merely the luckiest.
func padAt(player int, frame int64) pad {
	block := uint64(frame)/8<<8 | uint64(player)
	if uint64(frame)%8 < field.Mix(1, block)%8 {
		block -= 1 << 8
	}
	return pad(field.Mix(2, block))
}

// dice is what a step decides by: the frame and all its inputs.
func dice(t *match.Tick[pad]) uint64 {
	n := uint64(t.Frame)
	for _, input := range t.Inputs {
		n = n*65599 + uint64(input)
	}
	return field.Mix(3, n)
}

// viewer returns the function that gives the memory of an array of bytes.
func viewer[S any]() func(*S) []byte {
	codec, err := plan.Of[S]()
	if err != nil {
		panic(err)
	}
	return func(array *S) []byte {
		view, _ := codec.View(array)
		return view
	}
}

func stir(b []byte, roll uint64) {
	for ; len(b) >= 64; b = b[64:] {
		stirLine((*[64]byte)(b), roll)
	}
}

func stirLine(line *[64]byte, roll uint64) {
	for i := range 8 {
		word := line[8*i : 8*i+8]
		binary.LittleEndian.PutUint64(word, (binary.LittleEndian.Uint64(word)+roll)|1)
	}
}

// stir64 changes 64 contiguous bytes, anywhere.
func stir64(b []byte, roll uint64) { stirLine((*[64]byte)(b[roll>>32*uint64(len(b)-63)>>32:]), roll) }

// gameW is the game of workload W, on an array of bytes.
func gameW[S any]() match.Game[S, pad] {
	bytesOf := viewer[S]()
	return match.Game[S, pad]{Name: "W", Step: func(s *S, t *match.Tick[pad]) { stir64(bytesOf(s), dice(t)) }}
}

// gameOfChurn changes every word of an array of bytes, and adds the time that this takes to stepping.
func gameOfChurn[S any](stepping *time.Duration) match.Game[S, pad] {
	bytesOf := viewer[S]()
	return match.Game[S, pad]{Name: "churn", Step: func(s *S, t *match.Tick[pad]) {
		start := spent()
		stir(bytesOf(s), dice(t))
		*stepping += spent() - start
	}}
}

// sliceW is workload W with its bytes in a slice.
func sliceW(size int) match.Game[[]byte, pad] {
	return match.Game[[]byte, pad]{
		Name: "W in a slice",
		Init: func(s *[]byte, _ match.Setup) { *s = make([]byte, size) },
		Step: func(s *[]byte, t *match.Tick[pad]) { stir64(*s, dice(t)) },
	}
}

// unit has padding, so its memory is not its canonical bytes. Those are 32.
type unit struct {
	Alive  bool
	X, Y   int64
	Team   uint8
	Health int16
	Target int32
	Order  uint64
}

// paddedW is workload W with its bytes in padded structs.
func paddedW(size int) match.Game[[]unit, pad] {
	return match.Game[[]unit, pad]{
		Name: "W in padded structs",
		Init: func(s *[]unit, _ match.Setup) { *s = make([]unit, size/32) },
		Step: func(s *[]unit, t *match.Tick[pad]) {
			roll := dice(t)
			pair := (*s)[roll>>32*uint64(len(*s)-1)>>32:][:2]
			pair[0].Order += roll
			pair[1].Order -= roll
		},
	}
}

// army has slices that grow and shrink, a slice in a slice, and a string.
type army struct {
	Phase  string
	Units  []unit
	Squads [][]int32
	Map    [3 * kib]byte
}

const mostUnits = 200

var gameOfArmies = match.Game[army, pad]{
	Name: "armies",
	Init: func(a *army, _ match.Setup) {
		a.Units, a.Squads = make([]unit, mostUnits/2, mostUnits), make([][]int32, 4)
		for i := range a.Squads {
			a.Squads[i] = make([]int32, 0, 16)
		}
	},
	Step: func(a *army, t *match.Tick[pad]) {
		roll := dice(t)
		a.Phase = []string{"build", "march", "fight"}[roll%3]
		stir64(a.Map[:], roll)
		if i := int(roll >> 8 % mostUnits); i < len(a.Units) {
			a.Units = slices.Delete(a.Units, i, i+1)
		} else {
			a.Units = append(a.Units, unit{Alive: true, Order: roll})
		}
		squad := &a.Squads[roll>>20%4]
		*squad = append((*squad)[:len(*squad)%16], int32(roll))
	},
}
