// Package engine is the protocol, written once for both modes. It has no goroutine, lock, timer,
// socket or global: time comes in through Update, and packets through the transport.
//
// This package has the [Session], the order of one Update, and the one place where a role changes.
// Start at engine.update. One Update moves data one way:
//
//	packets → messages → the role → the ledger → the policy steps the game → hashes
//	→ diagnosis, feed and recording → packets
//
// docs/architecture.md has the map of the packages below this one, and docs/protocol.md specifies
// what goes on the wire.
package engine
