// Package smooth turns the values of a simulation into values for the screen: between frames, a
// set time in the past, on through a stall, and without the jumps that rollbacks cause.
//
// It is for drawing only. It works in floats and reads the time, so nothing that it returns may
// reach Step. It never writes to a state.
//
// Keep a [Follower] for each thing drawn, and after every Update give it a [Sample] from [Read].
// With no Delay, and no correction or stall under way, it draws exactly what was simulated.
//
// A game that steps on one goroutine and draws on another reads from a [Handoff] in place of its session.
package smooth
