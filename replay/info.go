package replay

import (
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/record"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/snapshot"
)

// Info is the summary of a file. Its texts are as the file has them: quote them before they go to a
// terminal or a web page.
type Info struct {
	Game     string // Game.Name
	Mode     string // "lockstep" or "rollback"
	Platform string // the processor, the Go version and the build that recorded it
	Floats   string // how that process computed with floats; empty without the rule snapshot.Floats
	Setup    match.Setup
	TickRate int // frames a second, at the start

	// First and Last are the frames of the first and the last state. First is 0 unless the match was
	// resumed, or the peer that recorded joined it late.
	First, Last int64
	Duration    time.Duration

	// Loaded means that the first state came from a save, from Config.StartState or from another peer,
	// and not from Init. Verify takes it on trust.
	Loaded bool

	// Events are the first 65,536 of the match's Left, Joined, RateChanged and Repaired.
	Events []match.Event

	// Stalls are the first 65,536 that the peer which recorded saw.
	Stalls []match.Stall

	Cut      bool          // the file lacks its end, as after a crash, or is still being written
	Finished bool          // the match finished at Last; if neither, the session ended before that
	Hash     snapshot.Hash // of the last state; zero if Cut
}

// ReadInfo checks a file of any game and returns its summary, for a list of replays or to choose the
// game to open it with.
func ReadInfo(r io.ReaderAt, size int64) (Info, error) {
	file, err := record.Open(r, size)
	if err != nil {
		return Info{}, fmt.Errorf("replay: %w", err)
	}
	return infoOf(file), nil
}

func infoOf(f *record.File) Info {
	info := Info{
		Game: f.Game, Mode: f.Mode, Platform: f.Platform, Floats: f.Floats, Setup: f.Setup, TickRate: f.TickRate,
		First: f.First, Last: f.Last, Duration: f.Duration, Loaded: f.Loaded, Events: slices.Clone(f.Events),
		Stalls: slices.Clone(f.Stalls), Cut: f.Cut, Finished: f.Finished, Hash: f.Hash,
	}
	info.Setup.Choices = slices.Clone(f.Setup.Choices)
	return info
}
