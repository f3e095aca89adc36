// Package engine is the protocol, written once for both modes. It has no goroutine, lock, timer,
// socket or global: time comes in through Update, and packets through the transport.
//
// One Update moves data one way:
//
//	packets → links → lanes → the log of final rows → the policy steps → hashes → links → packets
//
// Start at core.update. A session is in one role at a time, which decides where final rows come from:
//
//	lobby      before the start: gathers the players and compares set-ups
//	mesh       makes each row from every member's lane; seating.go and departure.go change the members
//	authority  makes each row on its own clock, from whatever has arrived
//	follower   is given its rows: a watcher, an authority's client, or a player on the way in
//
// In any role it steps and confirms the rows (play.go), reads its own players (local.go), feeds
// those who follow it (source.go, admission.go, welcome.go), diagnoses a desync (inquiry.go,
// verdict.go), records (recording.go) and finishes (finish.go).
// docs/protocol.md specifies what goes on the wire.
package engine
