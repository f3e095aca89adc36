package match

import "errors"

// Errors that end a session, for errors.Is. The wrapping error names the peer and the cause.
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
	// ErrAuthorityLost means that the authority left or went silent. Save still gives a file
	// from which another match can resume.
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
)
