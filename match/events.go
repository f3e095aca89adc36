package match

import (
	"fmt"
	"time"

	"github.com/framelock-go/framelock/snapshot"
)

// Event is something that Update announces. Events are values, told apart by a type switch.
type Event interface{ fmt.Stringer }

// Started means that the session has a state, and steps from the next Update on.
type Started struct{}

func (Started) String() string { return "started" }

// Finished means that every remaining player holds this last state. It is safe to Close.
type Finished struct {
	Frame int64
	Hash  snapshot.Hash
}

func (e Finished) String() string { return fmt.Sprintf("finished: frame %d hash %s", e.Frame, e.Hash) }

// Left means that a player is gone. Every peer names the same frame. Session.WhyLeft has the reason.
type Left struct {
	Player int
	Frame  int64 // the first frame that the player is absent from
}

func (e Left) String() string { return fmt.Sprintf("frame %d: player %d left", e.Frame, e.Player) }

// Joined means that a player took a seat of the running match. Every peer names the same frame.
type Joined struct {
	Player int
	Frame  int64 // the first frame that the player is present in
}

func (e Joined) String() string { return fmt.Sprintf("frame %d: player %d joined", e.Frame, e.Player) }

// SeatOpened means that a call of Session.OpenSeat, at any peer, has taken effect. A stand-in may now ask for the seat.
type SeatOpened struct {
	Player int
	Frame  int64
}

func (e SeatOpened) String() string {
	return fmt.Sprintf("frame %d: player %d's seat is open", e.Frame, e.Player)
}

// Quiet means that a peer has been silent, or has held up the match, for long enough to tell the
// player. It comes again each second until Back or Left.
type Quiet struct {
	Peer      Peer
	Remaining time.Duration // until the peer is given up
}

func (e Quiet) String() string {
	return fmt.Sprintf("peer %d is quiet: waiting %v more", e.Peer, e.Remaining.Round(100*time.Millisecond))
}

// Back means that a peer is no longer Quiet.
type Back struct{ Peer Peer }

func (e Back) String() string { return fmt.Sprintf("peer %d is back", e.Peer) }

// Reconnecting means that this peer is out of the match, and that Config.Reconnect is trying to bring it
// back. It comes again each second until Reconnected or an error. Meanwhile the state stands still.
type Reconnecting struct {
	Remaining time.Duration // until it gives up
	Cause     error         // why this peer is out
}

func (e Reconnecting) String() string {
	return fmt.Sprintf("reconnecting for %v more: %v", e.Remaining.Round(100*time.Millisecond), e.Cause)
}

// Reconnected ends Reconnecting, and every Quiet from before it. The state has jumped to the match's at
// Frame, and the effects in between are skipped. Joined follows for this peer's players.
type Reconnected struct {
	Frame int64
	// Alone means that this player of a mesh found no match running, and goes on with its own state.
	// Left follows for the others, who may then join it.
	Alone bool
}

func (e Reconnected) String() string {
	if e.Alone {
		return fmt.Sprintf("frame %d: going on without the others", e.Frame)
	}
	return fmt.Sprintf("frame %d: reconnected", e.Frame)
}

// RateChanged means that a call of SetTickRate, at any peer, has taken effect.
type RateChanged struct {
	Frame    int64
	TickRate int
}

func (e RateChanged) String() string {
	return fmt.Sprintf("frame %d: %d frames a second", e.Frame, e.TickRate)
}

// AuthorityChanged means that one of Config.Successors has taken over. Every peer names the same
// peer and frame. It ends Quiet for the old authority.
type AuthorityChanged struct {
	Peer  Peer
	Frame int64 // the first frame that it decides
}

func (e AuthorityChanged) String() string {
	return fmt.Sprintf("frame %d: peer %d is the authority", e.Frame, e.Peer)
}

// Effect is a value that Step gave to Tick.Emit or Tick.EmitConfirmed.
type Effect struct {
	Frame int64
	Value any
}

func (e Effect) String() string { return fmt.Sprintf("frame %d: effect %+v", e.Frame, e.Value) }

// Canceled means that a rollback took away the Effect with this frame and value. It comes before
// the new effects of the same Update.
type Canceled struct {
	Frame int64
	Value any
}

func (e Canceled) String() string { return fmt.Sprintf("frame %d: cancelled %+v", e.Frame, e.Value) }

// Overruled means that the authority amended or refused a local player's input or command.
type Overruled struct {
	Player  int
	Frame   int64
	Command bool // false: the input
	Amended bool // false: refused
	Reason  string
}

func (e Overruled) String() string {
	what, how := "input", "refused"
	if e.Command {
		what = "command"
	}
	if e.Amended {
		how = "amended"
	}
	return fmt.Sprintf("frame %d: player %d's %s was %s: %s", e.Frame, e.Player, what, how, e.Reason)
}

// Receiving is the progress of a state on its way to a peer that joins a running match, or of a
// save on its way to one that lacks it.
type Receiving struct {
	From         Peer
	Bytes, Total int
}

func (e Receiving) String() string {
	return fmt.Sprintf("receiving the state from peer %d: %d of %d bytes", e.From, e.Bytes, e.Total)
}

// Repaired follows a Desync when repair is on: Peer took another's state of Frame.
type Repaired struct {
	Peer  Peer
	Frame int64
}

func (e Repaired) String() string {
	return fmt.Sprintf("frame %d: the state of peer %d was repaired", e.Frame, e.Peer)
}

// RecordFailed means that Config.Record returned an error, or that this peer has reconnected. The match goes on, unrecorded.
type RecordFailed struct{ Err error }

func (e RecordFailed) String() string { return fmt.Sprintf("recording stopped: %v", e.Err) }
