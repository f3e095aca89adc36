package snapshot

import "github.com/framelock-go/framelock/internal/state/graph"

// Rule says how snapshots treat a part of a state. Rules go in match.Game.Snapshot, or to
// [NewCodecWith]. Pointers, maps, interfaces and funcs need none.
type Rule graph.Rule

// Floats lets the state hold floats, which are hashed bit for bit. Processors and builds compute them
// differently, so peers then compare a fingerprint of how each does, and those that would drift apart
// get match.ErrMismatch before frame 0. For play across processors, use package fixedpoint.
func Floats() Rule { return Rule(graph.Floats()) }

// Unhashed has each T, and what only it leads to, restored and sent but never compared: timings, say,
// or a cache. Nothing else in the state may come to depend on it. It may hold a uintptr, but a state
// with one cannot be sent.
//
// The length of a []T, and whether a *T is nil, are still compared: to leave those out too, give the
// rule for the slice's type or the pointer's.
func Unhashed[T any]() Rule { return Rule(graph.Unhashed[T]()) }

// Types lists what interfaces may hold, by one value of each type, so that another process can
// rebuild them: Types(&Sword{}, Potion{}). A type brings the pointer to it, and a pointer what it points
// at. Strings, bools and the predeclared numbers need no listing. Without it a state still plays and is
// compared, but cannot be sent for a rejoin, a repair or a save.
func Types(values ...any) Rule { return Rule(graph.Types(values...)) }

// Asset says that a *T is no state: a sprite, a sound, a table that never changes. A rollback puts the
// pointer back, and nothing looks behind it or compares it.
//
// To be sent, the pointer goes by its name, and find returns the other process's asset of that name, or
// nil if it has none. Neither is called for a nil pointer. Both may be nil if the state is never sent.
func Asset[T any](name func(*T) string, find func(name string) *T) Rule {
	return Rule(graph.Asset(name, find))
}

// Custom has the game save and load each T itself, which may be the whole state. save appends bytes
// that are equal for equal values, and changes nothing. load overwrites a value from them. That value
// is the one that was saved, after a rollback; in another process or a copy, it is the one that Init
// made at the same path, or else a zero T. data may come from a peer or a file, so load checks it.
func Custom[T any](save func(dst []byte, value *T) []byte, load func(value *T, data []byte) error) Rule {
	return Rule(graph.Custom(save, load))
}
