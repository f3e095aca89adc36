package match

import "errors"

// Errors that end a session, for errors.Is. A [PeerError] around them gives the peer and the reason.
var (
	// ErrMismatch means that a peer has another game, layout or setting.
	ErrMismatch = errors.New("the peers are set up differently")
	// ErrTimeout means that a player never came.
	ErrTimeout = errors.New("timed out")
	// ErrDropped means that the others went on without this peer.
	ErrDropped = errors.New("dropped from the match")
	// ErrDesync means that the peers' states differ. A Desync event comes with it.
	ErrDesync = errors.New("desync")
	// ErrRefused means that a running match would not have this peer as a player or a watcher.
	ErrRefused = errors.New("refused by the match")
	// ErrAuthorityLost means that the authority left or went silent, and no successor took over. Save
	// still gives a file from which another match can resume.
	ErrAuthorityLost = errors.New("the authority is gone")
	// ErrClosed means that Close was called.
	ErrClosed = errors.New("the session is closed")
)

// Errors from Send and SendMessage, after which the session goes on.
var (
	// ErrTooLarge means that a command is over MaxCommand, or a message over MaxMessage.
	ErrTooLarge = errors.New("the command is too large")
	// ErrQueueFull means that too many commands are waiting for a frame, or messages for a peer. Try again later.
	ErrQueueFull = errors.New("the command queue is full")
	// ErrReconnecting means that the session is between the events Reconnecting and Reconnected. Every
	// method that would change the match returns it then.
	ErrReconnecting = errors.New("the session is reconnecting")
)

// PeerError is an error of Update that has to do with a peer, for errors.As.
type PeerError struct {
	// Peer is the authority or source that is gone, the one that dropped or refused this peer or differs
	// from it, or the first that did not come. It is this peer itself if it did not call Update or get
	// ready in time.
	Peer Peer
	// Reason is why this peer was dropped, or else why Peer is gone: never ReasonDropped. It is 0 if neither is so, as on a mismatch.
	Reason Reason
	// CutOff means that it is likely this peer that lost its connection: the others, two or more, all
	// fell silent at once, or one says that it waited for this peer in vain.
	CutOff bool
	// Err wraps one of the errors that end a session.
	Err error
}

func (e *PeerError) Error() string { return e.Err.Error() }

func (e *PeerError) Unwrap() error { return e.Err }
