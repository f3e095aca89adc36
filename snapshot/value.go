package snapshot

import "encoding/hex"

// Hash is the BLAKE3-256 hash of a value's canonical bytes.
type Hash [32]byte

// String returns the hash as 64 hexadecimal digits.
func (h Hash) String() string { return hex.EncodeToString(h[:]) }

// Difference is one place where two values differ.
type Difference struct {
	Path string // as Go spells it: Units[17].Pos.X
	A, B string // as a person reads them
}
