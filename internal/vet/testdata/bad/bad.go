package bad

import (
	crypto "crypto/rand"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"sort"
	"sync/atomic"
	"time"

	"game/rules"

	fp "github.com/framelock-go/framelock/fixedpoint"
	"github.com/framelock-go/framelock/match"
)

type World struct {
	X, V fp.Fixed
	N    int
	List []int
}

type Tick = match.Tick[bool]

var (
	names   = map[string]int{}
	calls   int
	history []int
	counter rules.Counter
	shared  = rand.New(rand.NewPCG(1, 2))
	dice    fp.Rand
	steps   atomic.Int64
	wake    chan int
	now     = time.Now // want clock
	sines   [8]fp.Fixed
	root    = fp.FromFloat64(math.Cbrt(2)) // want math.Cbrt
	kinds   = []rules.Kind{{Think: think, Draw: draw}}
	table   = map[int]func(*World){1: inTable}
)

const quarter = fp.Half * fp.Half // want use Mul

func init() {
	for i := range sines {
		sines[i] = fp.FromFloat64(math.Sin(float64(i))) // want math.Sin
	}
}

var Game = match.Game[World, bool]{
	Init:       func(w *World, _ match.Setup) { w.N = rand.IntN(6) },        // want global randomness
	Predict:    func(bool, int) bool { return time.Since(time.Time{}) > 0 }, // want clock
	Restored:   func(*World) { calls = 0 },                                  // want write to calls
	CheckInput: func(*World, int, *bool) match.Verdict { calls++; return match.Verdict{} },
	Step:       step,
}

func step(w *World, _ *Tick) {
	numbers(w)
	order(w)
	outside(w)
	indirect(w)
	silenced(w)
}

func numbers(w *World) {
	f := w.X.Float64()
	f = f*2 + 1                 // want float arithmetic
	f++                         // want float arithmetic
	f /= 3                      // want float arithmetic
	w.N = int(f)                // want converting a float
	w.X = w.X * w.V             // want w.X * w.V multiplies
	w.X *= fp.Half              // want use Mul
	w.X = (w.X + 1) / (w.V * 2) // want use Div
	w.X = 1 / w.V               // want use Div
	w.X = rules.Square(w.X)     // want Square multiplies
	_ = rules.Double(f)         // want float arithmetic in Double
	w.X = sines[1] + root + quarter
}

func order(w *World) {
	for _, n := range names { // want ranging over a map
		w.List = append(w.List, n)
	}
	w.List = slices.Collect(maps.Values(names)) // want maps.Values
	go func() {}()                              // want a goroutine
	select {                                    // want select
	case w.N = <-wake:
	case wake <- 1:
	}
	w.N = <-wake            // want receiving
	_, _ = crypto.Read(nil) // want global randomness
	_ = now()
}

func outside(w *World) {
	calls++                      // want write to calls
	rules.Score = 1              // want write to Score
	names["a"] = 1               // want write to names
	delete(names, "a")           // want write to names
	history = append(history, 1) // want write to history
	sort.Ints(history)           // want write to history
	counter.Bump()               // want write to counter
	w.N = shared.IntN(6)         // want write to shared
	w.N = dice.IntN(6)           // want write to dice
	steps.Add(1)                 // want write to steps
	set(&calls)                  // want write to calls
	p := &history[0]
	*p = 1 // want write to history
}

func set(p *int) { *p = 1 }

type drifter struct{}

func (drifter) Move(by int) int { return by + rand.Int() } // want global randomness

type byLuck []int

func (byLuck) Len() int           { return 2 }
func (byLuck) Swap(int, int)      {}
func (byLuck) Less(int, int) bool { return rand.Int() > 0 } // want global randomness

func think()         { time.Sleep(1) } // want clock
func draw()          { time.Sleep(1) }
func inTable(*World) { calls-- } // want write to calls

func indirect(w *World) {
	if rules.Tired() {
		w.N = rules.Run(drifter{})
	}
	sort.Sort(byLuck(w.List))
	kinds[0].Think()
	table[1](w)
}

func silenced(w *World) {
	calls++ //framelock:ignore only a profile reads it
	calls++ // want write to calls
	//framelock:ignore only a profile reads it
	calls++
	calls++ // want write to calls
	draw()  //framelock:ignore for debugging
	calls++ /* want without a reason; write to calls */ //framelock:ignore
}

func Closure() match.Game[World, bool] {
	frames := 0
	var game match.Game[World, bool]
	game.Step = func(*World, *Tick) {
		frames++ // want write to frames
	}
	return game
}

type engine struct{ frames int }

func (e *engine) step(*World, *Tick) {
	e.frames++ // want write to e
}

func Method(e *engine) match.Game[World, bool] { return match.Game[World, bool]{Step: e.step} }

func makeStep() func(*World, *Tick) {
	return func(w *World, _ *Tick) { w.N = time.Now().Second() } // want clock
}

var Made = &match.Game[World, bool]{Step: makeStep()}
