// Package framelock is deterministic netcode for Go games: strict lockstep or predict-and-rollback,
// peer to peer, with only inputs on the wire. This package holds nothing; start with those below it.
//
// Write the game as a match.Game: a plain struct, an input type and a step function, with package
// fixedpoint in place of floats. Give it to rollback.New or lockstep.New, and call the session's
// Update from the game loop. With no transport that is a local game; p2p.Join gives one that
// reaches the other players over WebRTC. The whole of such a program is in examples/minimal.
//
// Then, as they are needed: rollback.SyncTest finds what is not deterministic in a game of either mode,
// p2p/simnet is a bad network for tests, replay opens a recorded match, and smooth hides corrections
// when drawing. The manual is in the repository's docs folder, and starts with docs/tutorial.md.
package framelock
