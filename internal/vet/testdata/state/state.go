// Package state has states that a session would refuse, and the rules that mend them.
package state

import (
	"math"
	"reflect"
	"sync"
	"time"
	"unsafe"

	"example.com/physics/v2"
	"github.com/hajimehoshi/ebiten/v2"

	"game/rules"

	"github.com/framelock-go/framelock/fixedpoint/pool"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/snapshot"
)

type Refused struct {
	Units   map[string][]*Unit
	Space   *physics.Space     // want Refused.Space.Bodies[].X is a float64
	Heights pool.Pool[float32] // want is a float32
	Sprite  *ebiten.Image      // want Refused.Sprite.ready is a channel
	Raw     unsafe.Pointer     // want is an unsafe.Pointer
	Value   reflect.Value      // want is a reflect.Value
	Address uintptr            // want is a uintptr
	Cached  []Cached
	Tuning  rules.Tuning

	Guard  sync.Mutex
	Spare  sync.Pool
	When   time.Time
	Any    any
	Think  func()
	Events chan int `snapshot:"-"`
}

type Unit struct {
	Speed float64 // want Refused.Units[][].Speed is a float64
	Next  *Unit
	Zoom  float64 `snapshot:"-"`
}

type Cached struct {
	Path []int `snapshot:"-"` // want Refused.Cached[].Path is tagged
}

var Bare = match.Game[Refused, bool]{Step: func(r *Refused, _ *match.Tick[bool]) {
	_ = math.Sqrt(2) // want math.Sqrt
}}

type Mended struct {
	Space   *physics.Space
	Sprites []*ebiten.Image
	Profile Profile
	Queue   Queue
	Thing   any
}

type (
	Profile struct{ At *uintptr }
	Queue   struct{ items chan int }
	Boxed   struct {
		Done chan bool // want (*Boxed).Done is a channel
	}
)

var sine = math.Sin(1)

func sprites() snapshot.Rule { return snapshot.Asset[ebiten.Image](nil, nil) }

func saveQueue(dst []byte, _ *Queue) []byte { return time.Now().AppendFormat(dst, "") } // want clock

func Game() match.Game[Mended, bool] {
	game := match.Game[Mended, bool]{Step: func(m *Mended, _ *match.Tick[bool]) {
		m.Space.Bodies[0].X += math.Sqrt(2) * sine
	}}
	list := []snapshot.Rule{snapshot.Floats(), sprites(), snapshot.Unhashed[Profile]()}
	game.Snapshot = append(list, snapshot.Custom(saveQueue, nil), snapshot.Types(&Boxed{}))
	return game
}

var Number = match.Game[float32, bool]{} // want float32 is a float32
