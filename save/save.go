// Package save puts what match.Session's Save writes on disk, and tells what is in such a file. To
// play on from one, give its bytes to match.Config.Resume.
//
// A save holds the set-up, the frame, who had which seat, and the state with its layout. It outlives
// the types that wrote it: fields are matched by name, and match.Game.Migrate settles the rest.
package save

import (
	"fmt"

	"github.com/framelock-go/framelock/internal/record"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/snapshot"
)

// Errors for errors.Is, from ReadInfo and from a session's New. The wrapping error says more.
var (
	// ErrNotSave means that the file is something else.
	ErrNotSave = record.ErrNotSave
	// ErrVersion means that a newer framelock wrote the file.
	ErrVersion = record.ErrVersion
	// ErrDamaged means that the file fails a checksum, or holds what no writer writes.
	ErrDamaged = record.ErrDamaged
	// ErrCut means that the file lacks its end.
	ErrCut = record.ErrCut
	// ErrGame means that the file's Game.Name differs from this game's before the last "/".
	ErrGame = record.ErrGame
	// ErrLayout means that a value in the file does not fit its field's new type.
	ErrLayout = record.ErrLayout
)

// Info is the summary of a save. Its texts are as the file has them: quote them before they go to a
// terminal or a web page.
type Info struct {
	Game     string // Game.Name
	Mode     string // "lockstep" or "rollback"; it resumes in either
	Platform string // the processor, the Go version and the build that wrote it
	Setup    match.Setup
	TickRate int // frames a second, at Frame

	Frame    int64
	Players  []match.Peer  // the peer that each player played at; match.OpenSeat for one who was absent
	Finished bool          // the match finished at Frame
	Hash     snapshot.Hash // of the state, in the types that wrote it
}

// ReadInfo checks a save of any game and returns its summary, for a menu or a lobby.
func ReadInfo(data []byte) (Info, error) {
	f, err := record.OpenSave(data)
	if err != nil {
		return Info{}, fmt.Errorf("save: %w", err)
	}
	return Info{
		Game: f.Game, Mode: f.Mode, Platform: f.Platform, Setup: f.Setup, TickRate: f.TickRate,
		Frame: f.First, Players: f.Players, Finished: f.Finished, Hash: f.Hash,
	}, nil
}
