// Package fixedpoint is the arithmetic of a deterministic game: numbers, vectors, shapes, random
// numbers and quantisers whose every result is the same, bit for bit, on every processor.
//
// All of its types are plain values that a game's state may hold, and no arithmetic allocates.
//
// Rounding is to the nearest, ties away from zero, so that a mirrored fight stays mirrored. Results
// out of range saturate at [Min] or [Max], as do those that package math gives as infinite. Where
// math gives NaN the function panics, and so does division by zero. The operators + and - are Go's
// own, and wrap.
//
// Products, quotients and roots are correctly rounded. Every other function of numbers, Tan and Pow
// included, is within one unit (2^-32) over its whole domain, or for a result above 2^24 within a
// relative 2^-56. Odd functions are exactly odd.
//
// Replays depend on the results, so they do not change from one release to the next. The few
// that were wrong and have been corrected are listed in docs/moving.md.
package fixedpoint
