// Package match is the vocabulary that a game and the engine share: the [Game], the [Tick] that
// one step receives, the [Config] of a match, the [Transport] under it, and the [Session] that
// plays it, with its events and errors. Packages lockstep and rollback make sessions.
//
// State 0 is what Init leaves. Step with Tick.Frame == n turns state n into state n+1. A state is
// confirmed once it was reached with no guessed input, and agreed once the other players' hashes
// for it have matched. Only an announced repair ever replaces a confirmed state.
package match
