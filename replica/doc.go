// Package replica gives a match thin clients: peers that hold no state and step nothing. Their [Host]
// is the match's authority, and sends each [Client] only the things that the game lets it see, the most
// important most often, within a budget of bytes. docs/thin.md is the manual.
//
// To the match, a thin client's player is a local player of the host, so full peers and replays need
// no change. Thin clients are not compared by hash, and cannot take over as host.
//
// These hold whatever the network or a client does:
//
//   - Nothing of the state is sent but what Game.View lists and Game.Hears allows.
//   - A client's seat steps one input a frame, which has passed the game's checks.
//   - What a client costs its host in time and memory is bounded.
//
// Like a session, neither side has a goroutine, a timer or a socket.
package replica
