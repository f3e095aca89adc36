// Code generated from match/session.go by go test ./internal/testkit/project -record. DO NOT EDIT.

package rollback

import (
	"io"
	"time"

	"github.com/framelock-go/framelock/match"
)

// Update does the work that is due at now, at whatever rate it is called. Called at TickRate,
// with a game loop's usual jitter, it steps one frame a call; after a hitch it catches up over
// several calls, within Config.MaxSteps. It calls read zero or more times: once for each local player
// and frame, without gap or repeat, as late as it can, from frame 0 (or from where it resumed, joined or
// reconnected). read may call State and Send. It may be nil at a peer with no players, or if I is
// struct{}. The events are valid until the next call. An error is final, and later calls return
// it again, and events may come with it. now is from one steady clock, real or virtual; if it
// steps back, no time has passed.
func (s Session[S, I]) Update(now time.Time, read func(player int, frame int64) I) ([]match.Event, error) {
	return s.session.Update(now, read)
}

// State returns the newest state, predicted or not. Like every state that a session returns,
// it is for reading only, until the next Update. Before Started it is a zero S.
func (s Session[S, I]) State() *S {
	return s.session.State()
}

// Frame returns the number of the newest state, or -1 before Started.
func (s Session[S, I]) Frame() int64 {
	return s.session.Frame()
}

// Confirmed returns the newest state that was reached with no guessed input. It and Previous
// fill a copy of the state on demand, which may run Game.Restored.
func (s Session[S, I]) Confirmed() (frame int64, state *S) {
	return s.session.Confirmed()
}

// Previous returns the state before State, and the part of a frame, 0 to 1, that has passed
// since State was due. Drawing that part of the way from the one to the other is smooth at any
// refresh rate. In a loop that runs at TickRate the fraction is 1.
func (s Session[S, I]) Previous() (state *S, fraction float64) {
	return s.session.Previous()
}

// Corrected returns how many frames the last Update took back and stepped again, or 0.
func (s Session[S, I]) Corrected() (frames int) {
	return s.session.Corrected()
}

// Send queues a command from a local player. Every peer steps it exactly once, on the same
// frame, after that player's earlier commands. The command is copied. On an error, such as
// ErrTooLarge or ErrQueueFull, it is not queued and the match goes on.
func (s Session[S, I]) Send(player int, command any) error {
	return s.session.Send(player, command)
}

// SendMessage queues a copy of data for each of the given peers, and for no other. It needs
// Config.Messages, and works from New until Close: before Started, during a stall and after
// Finished. It is never stepped or recorded. Each peer gets it once, as a Message, after this one's
// earlier messages on the same channel, 0 to MaxChannels-1; other channels overtake it. Here
// MessageProgress says that it has arrived, or MessageLost that it may not have. On an error, such
// as ErrTooLarge or ErrQueueFull, it is queued for nobody and the match goes on.
func (s Session[S, I]) SendMessage(to []match.Peer, channel int, data []byte) error {
	return s.session.SendMessage(to, channel, data)
}

// SetDelay changes this peer's input delay. No input is lost, doubled or skipped. The zero
// Delay makes the session choose again.
func (s Session[S, I]) SetDelay(delay match.Delay) error {
	return s.session.SetDelay(delay)
}

// SetTickRate changes the game's speed at every peer, from a frame that RateChanged announces.
// It is for any player of a mesh, or for the authority. Before Started it waits for the first frame.
func (s Session[S, I]) SetTickRate(framesPerSecond int) error {
	return s.session.SetTickRate(framesPerSecond)
}

// Drop removes another peer, which gets ErrDropped; Left announces the frame. In a mesh any
// player may drop any other. Under an authority only the authority may. Any peer may drop a
// watcher that it serves. A peer that is still joining gets no seat. Before Started, the match
// starts without the peer, whose players leave on its first frame. A player's peer gets no
// seat in this match again, whatever its Token, and may be dropped while its seat is only held.
func (s Session[S, I]) Drop(peer match.Peer) error {
	return s.session.Drop(peer)
}

// OpenSeat stops holding a player's seat, so that a stand-in can take it like one that Config.Players
// left open. SeatOpened announces it, but not before the player has left. It is for any player of a
// mesh, or for the authority, after Started.
func (s Session[S, I]) OpenSeat(player int) error {
	return s.session.OpenSeat(player)
}

// HandOver makes this authority a client of the first of Config.Successors that is playing, once
// one is less than a second behind. AuthorityChanged announces it. Its own players stay in the
// match. An authority that is leaving need only Close.
func (s Session[S, I]) HandOver() error {
	return s.session.HandOver()
}

// WhyLeft explains a player's newest Left event. It is zero if there has been none.
func (s Session[S, I]) WhyLeft(player int) match.Departure {
	return s.session.WhyLeft(player)
}

// Extend makes every peer wait for the given one for at least wait from now, whatever the
// timeouts, also before Started. In a mesh a player may name any other. An authority may name
// anyone, itself too, and a client its authority, which must still be there to tell the others.
// Any peer may name a watcher that it serves, and a watcher's call counts for itself alone.
func (s Session[S, I]) Extend(peer match.Peer, wait time.Duration) error {
	return s.session.Extend(peer, wait)
}

// Setup returns what Game.Init was given, which in a resumed match is the save's. Before Started it
// is zero.
func (s Session[S, I]) Setup() match.Setup {
	return s.session.Setup()
}

// Save writes the confirmed state as a file for Config.Resume, with one call of Write. It works at
// any time after Started, also once the match has finished, failed or been closed. Commands that
// have no confirmed frame yet are not in it. Package save puts it on disk safely.
func (s Session[S, I]) Save(w io.Writer) error {
	return s.session.Save(w)
}

// Clip writes a replay that ends at the confirmed state and covers at least the last given time, or
// all that Config.KeepLast has kept. It works whenever Save does. replay.Recent plays one at once.
func (s Session[S, I]) Clip(w io.Writer, last time.Duration) error {
	return s.session.Clip(w, last)
}

// Stats returns the figures of the match so far.
func (s Session[S, I]) Stats() match.Stats {
	return s.session.Stats()
}

// Close tells the others that this peer has left, writes the end of the replay, and returns the
// error of Config.Record, if it had one. It does not block, and may be called twice. A command
// that has no confirmed frame yet may be lost: to resign, wait until Step has seen it.
func (s Session[S, I]) Close() error {
	return s.session.Close()
}
