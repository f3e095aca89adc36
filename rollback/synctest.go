package rollback

import (
	"errors"
	"fmt"
	"strings"

	"github.com/framelock-go/framelock/internal/state/stepper"
	"github.com/framelock-go/framelock/internal/state/timeline"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/snapshot"
)

// SyncTest fails a test unless the game is fit to play in either mode. It plays a minute of generated
// inputs and commands for two players, who also leave and arrive. Each frame is restored into a fresh
// state and stepped again, and the last eight are stepped again as after a rollback. [SyncTrial] gives
// the choice of inputs, and can repeat the run in other processes.
//
//	func TestSync(t *testing.T) { rollback.SyncTest(t, game) }
func SyncTest[S, I any](t interface {
	Helper()
	Fatal(args ...any)
}, game match.Game[S, I]) {
	t.Helper()
	if err := (SyncTrial[S, I]{Game: game}).Run(); err != nil {
		t.Fatal(err)
	}
}

// CheckSync runs the sync test on each frame of a local game, as it is played and drawn. The first
// fault ends the session with a *[SyncError]. A frame then costs ten steps and one Init.
func CheckSync() Option {
	return func(c *choices) error {
		c.checkSync = true
		return nil
	}
}

func inspectorFor[S, I any](rules *stepper.Rules[S, I], config match.Config, checkSync bool) (timeline.Inspector[S], error) {
	if !checkSync {
		return nil, nil
	}
	if config.Transport != nil {
		return nil, errors.New("rollback: CheckSync is for a local game; leave Config.Transport nil")
	}
	return &syncChecker[S, I]{rules: rules}, nil
}

// SyncFault is a kind of fault that the sync test tells apart.
type SyncFault int

const (
	// Unrepeatable means that Step or Init gave different results from the same start.
	Unrepeatable SyncFault = iota + 1
	// HiddenState means that Step repeats, but depends on something that a snapshot lacks.
	HiddenState
	// ChangedBetweenSteps means that something other than Step wrote to the state.
	ChangedBetweenSteps
	// DiffersByProcess means that the game repeats, but another process gets another result.
	DiffersByProcess
)

func (f SyncFault) String() string {
	switch f {
	case Unrepeatable:
		return "the game does not repeat"
	case HiddenState:
		return "state is kept outside the snapshot"
	case ChangedBetweenSteps:
		return "the state changed between steps"
	case DiffersByProcess:
		return "the game differs between processes"
	}
	return fmt.Sprintf("SyncFault(%d)", int(f))
}

// SyncError is the first fault that the sync test finds.
type SyncError struct {
	Fault SyncFault
	Frame int64 // the first state that differs

	// Differences are the first 64 places where it does. A is what the game gave first, and B what
	// was found later.
	Differences []snapshot.Difference

	finding finding
}

// finding is the check that failed, in the words of its error.
type finding struct {
	fault               SyncFault
	first, later, where string
}

var (
	stepVaries = finding{Unrepeatable, "after one step", "after another from the same state",
		"look for a map's order, a clock, global random numbers, or a package variable or captured variable that Step changes"}
	initVaries = finding{Unrepeatable, "after one Init", "after another",
		`take random numbers from Setup.Seed, and share nothing that changes between two states; tag a font or the like snapshot:"-"`}
	restoreLoses = finding{HiddenState, "as played", "after a restore",
		`look for a package variable, a variable that a closure captured, a field tagged snapshot:"-" that Game.Restored does not rebuild, or slices that share memory`}
	loadLoses = finding{HiddenState, "in the snapshot", "after a restore",
		"the load of a snapshot.Custom rule must overwrite all that its save reads"}
	viewWrites = finding{ChangedBetweenSteps, "after its step", "before the next",
		"only Step may write to the state: look at the drawing code, and at what takes random numbers from it"}
	hookWrites = finding{ChangedBetweenSteps, "in the snapshot", "after Game.Restored",
		`Restored may write only to fields tagged snapshot:"-"`}
	processVaries = finding{DiffersByProcess, "here", "in another process",
		"look for a table that a map's order, a clock, global random numbers or an address filled"}
)

func (e *SyncError) Error() string {
	var b strings.Builder
	fmt.Fprintf(&b, "sync test: frame %d: %v", e.Frame, e.Fault)
	if len(e.Differences) > 0 {
		d := e.Differences[0]
		fmt.Fprintf(&b, ": %s is %s %s and %s %s", d.Path, d.A, e.finding.first, d.B, e.finding.later)
	}
	if more := len(e.Differences) - 1; more > 0 {
		fmt.Fprintf(&b, ", and %d more", more)
	}
	if e.finding.where != "" {
		b.WriteString("; " + e.finding.where)
	}
	return b.String()
}
