// Package wire is every packet and every message as a type, with its encoding and the checks on its
// fields beside it. Nothing here panics on what a peer says. docs/protocol.md is the specification.
//
//	packet.go, tick.go   what crosses the transport
//	message.go           the kinds of message on the urgent stream, and their decoder
//	start.go             before the start: Terms and Ready
//	mesh.go              between the members of a mesh
//	feed.go              between a follower and its source
//	succession.go        between clients that look for their next authority
//	stall.go             why a peer stood still
//	diagnosis.go         from two hashes that differ to a state
//	bulk.go              the bulk stream
//	side.go              the side stream, with the game's own messages
package wire
