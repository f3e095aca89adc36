// Package role is the seam between the engine and the roles. A session is in one role at a time,
// which decides where its final rows come from and whom it waits for. A role is given the session's
// [Parts], never the engine, and it names its [Successor] for the engine to install.
package role

import (
	"errors"
	"fmt"

	"github.com/framelock-go/framelock/internal/engine/diagnosis"
	"github.com/framelock-go/framelock/internal/engine/feed"
	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/network/link"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

// Role is a session's part in the match. One Update calls Receive for each message, then Update,
// then FrameDue for each frame that is due, then AfterSteps.
type Role interface {
	// Begin is called once the role is installed.
	Begin()
	// Receive is given the messages that are not for the feed or a diagnosis.
	Receive(r *peers.Remote, message wire.Message) link.Outcome
	// Closed is told that a link has closed, with the goodbye of whichever side closed it.
	Closed(r *peers.Remote, goodbye wire.Goodbye, theirs bool)
	// Update runs before any step. It returns nil while the role stays.
	Update() Successor
	// FrameDue reads the local players and makes what rows it can.
	FrameDue()
	// AfterSteps runs once the new states are confirmed and their hashes compared.
	AfterSteps() Ending

	// WaitingFor returns the peers that hold up the start or the next frame.
	WaitingFor() []match.Peer
	// MayExtend reports whether this peer can have a peer waited for.
	MayExtend(peer match.Peer) bool
	// Drop removes the player at a peer for good.
	Drop(peer match.Peer, why string) error
	// HandOver gives the authority to a successor, as soon as one is ready.
	HandOver() error
	// Awaited reports whether someone would give this peer up if it were away.
	Awaited() bool
	// Strand is offered the error of a session that the others have gone on without. It reports whether
	// the role has set Parts.Stranded instead.
	Strand(err error) bool
	// Sponsor returns the role's say in the rows, or nil if it has none.
	Sponsor() feed.Sponsor
	// CanDiagnose reports whether this peer is linked to all whom a diagnosis would need.
	CanDiagnose() bool
	diagnosis.Group
}

// Ending is how near a role is to announcing the finish, which it may only once closing at once
// could harm nobody.
type Ending int

// The stages of an ending.
const (
	Playing        Ending = iota // the last state is not confirmed, or is in doubt
	AwaitingChecks               // not every player is known to hold it
	Telling                      // all do, but not all know that this peer does
	Told
)

// Successor is one of the types below.
type Successor interface{ successor() }

// FoundMesh follows a lobby that has started a match among equals.
type FoundMesh struct{}

// Host follows a lobby that has started a match with this peer as its authority.
type Host struct{}

// TakeOver follows a client that has gathered the log for its bid.
type TakeOver struct {
	Bid    wire.Bid
	Closed []*peers.Remote // to the members that cannot come back
}

// Follow makes a client of the authority of a term, which has handed over or has been started again.
type Follow struct{ Term int }

// Join follows a lobby that has found the match to be running already.
type Join struct{}

// EnterMesh follows a joiner that has been admitted. The mesh returns to Fallback if that is undone.
type EnterMesh struct{ Fallback Role }

// Return installs an earlier role again.
type Return struct{ To Role }

func (FoundMesh) successor() {}
func (Host) successor()      {}
func (TakeOver) successor()  {}
func (Follow) successor()    {}
func (Join) successor()      {}
func (EnterMesh) successor() {}
func (Return) successor()    {}

// ErrNoSay is the error of Drop in a role that has no say in who plays.
var ErrNoSay = errors.New("match: Drop is for a seated player of a mesh or for the authority")

// ErrNoAuthority is the error of HandOver in every role but the authority's.
var ErrNoAuthority = errors.New("match: HandOver is for the authority of a running match")

// DroppedBy returns the error of a session that another has said it goes on without.
func DroppedBy(r *peers.Remote, goodbye wire.Goodbye) error {
	err := fmt.Errorf("%w by peer %d: %s", match.ErrDropped, r.Peer, goodbye.Text)
	return &match.PeerError{Peer: r.Peer, Reason: goodbye.Cause(), CutOff: goodbye.Cause() == match.ReasonTimeout, Err: err}
}

// WhyUnlinked returns the reason of a member that has no link by the time that it is met.
func WhyUnlinked(m *ledger.Member) match.Reason {
	if m.Nonce == 0 {
		return match.ReasonDropped // before the start
	}
	return match.ReasonQuit
}

// ForLobby reports whether a message is from a peer that takes this one to be in the lobby still.
func ForLobby(message wire.Message) bool {
	switch message.(type) {
	case *wire.Ready, *wire.LobbyStatus:
		return true
	}
	return false
}

// NoSuchPeer returns the error for a peer that the role has no dealings with.
func NoSuchPeer(peer match.Peer) error {
	return fmt.Errorf("match: peer %d is not another peer of the running match", peer)
}

// Defaults is embedded in a role for the methods in which it has nothing to do.
type Defaults struct{}

// Begin implements Role.
func (Defaults) Begin() {}

// FrameDue implements Role.
func (Defaults) FrameDue() {}

// Drop implements Role.
func (Defaults) Drop(match.Peer, string) error { return ErrNoSay }

// HandOver implements Role.
func (Defaults) HandOver() error { return ErrNoAuthority }

// Strand implements Role.
func (Defaults) Strand(error) bool { return false }

// Sponsor implements Role.
func (Defaults) Sponsor() feed.Sponsor { return nil }

// CanDiagnose implements Role.
func (Defaults) CanDiagnose() bool { return true }

// OtherParties implements Role.
func (Defaults) OtherParties(*peers.Remote) []*peers.Remote { return nil }
