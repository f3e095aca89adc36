// Package simnet is a bad network for tests: delay, jitter, loss, repeats, reordering, cuts, narrow
// links and recorded ones.
//
// A [Network] joins any number of peers in virtual time, so an hour's match takes a moment. The
// same seed and the same calls give the same packets at the same times, on every platform. Each
// direction of each link draws its own random numbers: traffic on one never changes the luck of
// another. Once its queues have grown to their working size, it allocates nothing.
//
// [Wrap] adds the same [Faults] to a real transport, in real time.
package simnet
