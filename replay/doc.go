// Package replay opens what match.Config.Record wrote: to play the match again, to seek in it, and to
// verify that today's code still plays it the same way. Its [Writer] puts a recording on disk
// without stalling the game. A match.Desync's Report opens too, as the frames that led to the desync.
//
// A replay holds the set-up, the inputs, commands and arrivals of each frame, a short hash of each
// state, and now and then a state whole. An open [Replay] keeps one block of the file in memory, and an
// index of those key frames.
//
// [OpenMigrated] plays a file of another version of the game, and [Replay.Refresh] follows one that is
// still growing.
//
// Files are not trusted. One that is cut off, as by a crash, opens up to its last whole block, and
// [Info] says so. No block is longer than 80 MiB, and no state larger than match.MaxState.
package replay
