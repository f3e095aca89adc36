package match

import "github.com/framelock-go/framelock/snapshot"

// Game is the rules: a state S, an input I, and the step from one state to the next. S is any value
// that package snapshot takes. I is a plain one, of a fixed size of at most [MaxInput].
type Game[S, I any] struct {
	// Name is the game's name and version. Peers with different names are refused.
	Name string

	// Init, if set, builds state 0. It may run once for each copy of the state that the engine
	// keeps, all before the first step, so it must give the same state every time.
	Init func(state *S, setup Setup)

	// Step advances the state by one frame. It may run several times for a frame, and must depend
	// on nothing but its arguments.
	Step func(state *S, tick *Tick[I])

	// Commands declares the types that [Session.Send] accepts, by one value of each:
	// []any{Move{}, Chat{}}. They are plain values.
	Commands []any

	// Predict, if set, guesses the input that comes ahead frames after the last known one
	// (1 for the next). By default the last one repeats.
	Predict func(last I, ahead int) I

	// MergeLate, if set, saves the inputs that reach an authority after their frames, which are
	// otherwise lost. It merges them, oldest first, with each other and then with the player's input
	// for the next frame. Return the later stick with the buttons of both, and a tap during a lag spike
	// counts, late.
	MergeLate func(earlier, later I) I

	// Snapshot has the rules for the parts of S that need one: floats, assets, what is not compared, what
	// interfaces hold, and what the game saves itself.
	Snapshot []snapshot.Rule

	// Restored, if set, runs after the engine has overwritten a state from a snapshot. It rebuilds
	// caches in fields tagged `snapshot:"-"`, and changes nothing else.
	Restored func(state *S)

	// Migrate, if set, completes a state from a save or a replay that has another Name or layout. The
	// fields that both versions have are filled already; it reads the rest from old. A value that does
	// not fit its new type is an error unless Migrate has read it. Restored runs later.
	Migrate func(state *S, old Old) error

	// CheckInput and CheckCommand, if set, run at the authority alone, on the state that the input
	// or command is about to be stepped into. They must not change the state. To amend, write
	// through the last argument and return [Amend].
	CheckInput   func(state *S, player int, input *I) Verdict
	CheckCommand func(state *S, command *Command) Verdict
}

// Setup is what Init builds state 0 from. It is the same at every peer, and in the replay.
type Setup struct {
	Players  int
	Seed     uint64
	Settings string
	Choices  []string // by player; empty for a seat left open
}

// Verdict is the authority's word on an input or a command. The zero value passes it.
type Verdict struct {
	refused, amended bool
	reason           string
}

// Amend lets an input or a command through as the check changed it, and tells its sender why.
func Amend(reason string) Verdict { return Verdict{amended: true, reason: reason} }

// Refuse drops a command, or replaces an input by the prediction, and tells its sender why.
func Refuse(reason string) Verdict { return Verdict{refused: true, reason: reason} }

// Amended reports whether the verdict came from [Amend].
func (v Verdict) Amended() bool { return v.amended }

// Refused reports whether the verdict came from [Refuse].
func (v Verdict) Refused() bool { return v.refused }

// Reason returns the text given to [Amend] or [Refuse].
func (v Verdict) Reason() string { return v.reason }
