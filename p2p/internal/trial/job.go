package trial

import (
	"time"

	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/p2p"
)

// Job is the argument of the program peer, as JSON.
type Job struct {
	Config  p2p.Config
	Rules   rig.Rules
	Timeout time.Duration // the match's

	Reconnect time.Duration // the match's too
	Ready     bool          // it takes a lineup from Room.Ready, and so has successors in a star
}

// Report is one line of that program's output, as JSON: all that has happened so far. Its times
// count from the call of Join.
type Report struct {
	Joined  time.Duration // when Join returned
	Started time.Duration // when the session had its first state
	Seated  time.Duration // when the confirmed state last had a player of this peer join it

	At      time.Duration // of this report
	Frame   int64         // the confirmed one
	Updates int           // of the session
	Pause   time.Duration // the longest time that Frame stood still
	Relayed bool          // some link is

	Left   []int  // players
	Result string // the last frame and its hash
	Error  string
}
