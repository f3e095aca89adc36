// Package ledger is one peer's record of a match: the rows, the lanes that they are made from, the
// members, the authority, and the chain of hashes. The network, the game and the files all speak
// in its rows.
//
// Only [Ledger] moves the three frames that say how far a match has come, and it keeps their order:
//
//	agreed ≤ confirmed ≤ final
//
// A final row never changes, and only a repair replaces a confirmed state.
package ledger
