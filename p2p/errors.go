package p2p

import (
	"errors"

	"github.com/framelock-go/framelock/p2p/internal/protocol"
)

// The errors of this package, for [errors.Is]. The wrapping error gives the cause and the remedy.
var (
	ErrNoServer = errors.New("cannot reach the signaling server")
	ErrNoPath   = errors.New("cannot connect")
	ErrClosed   = errors.New("the room is closed")

	ErrFull     = refusal(protocol.Full, "the room is full")
	ErrNoRoom   = refusal(protocol.NoRoom, "there is no such room")
	ErrDenied   = refusal(protocol.Denied, "the server denied entry")
	ErrMismatch = refusal(protocol.Mismatch, "the room has another size or shape")
	ErrVersion  = refusal(protocol.BadVersion, "the server speaks another version of the protocol")
	ErrLimit    = refusal(protocol.OverLimit, "over one of the server's limits")
	ErrReplaced = refusal(protocol.Replaced, "another process has entered with this peer's token")
)

func refusal(reason protocol.Reason, text string) error {
	return &protocol.Refusal{Reason: reason, Text: text}
}
