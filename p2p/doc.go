// Package p2p connects the peers of a match through WebRTC data channels, natively and in a
// browser. [Join] meets the others at a signaling server and returns a [Room], which is a
// [match.Transport] for any number of matches, one after another. [Enter] returns sooner, for a
// game that shows a lobby, and a [Party] runs the lobby and its rematches from a loop that cannot wait.
//
// The server numbers the peers and carries their offers. Packets go from peer to peer, encrypted,
// or through a TURN relay where there is no direct path. A Room mends a link that goes silent and
// reconnects to a server that goes away, and meanwhile a match hears only silence from that peer.
//
// A peer's number never changes once Join has returned. Send and Receive never block, and what a
// Room holds for one peer is bounded. Its methods may be called from any goroutine.
//
// In a browser (GOOS=js GOARCH=wasm) the API is the same. Join, Wait, Ready and Close wait for the
// browser, so call them from a goroutine and not from a js.Func callback. A hidden tab gets no
// frame callback and few timers: see [Room.Readable].
package p2p
