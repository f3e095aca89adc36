package ledger

import (
	"crypto/ed25519"
	"encoding/binary"

	"lukechampine.com/blake3"
)

// Token proves who held a seat, without showing the secret to anyone. The zero value proves nothing.
type Token struct{ private ed25519.PrivateKey }

// NewToken derives a signing key from the secret, unless that is empty.
func NewToken(secret string) Token {
	if secret == "" {
		return Token{}
	}
	var seed [ed25519.SeedSize]byte
	blake3.DeriveKey(seed[:], "framelock seat token 1", []byte(secret))
	return Token{ed25519.NewKeyFromSeed(seed[:])}
}

// Key returns the public half, for a Claim.
func (t Token) Key() []byte {
	if t.private == nil {
		return nil
	}
	return t.private[ed25519.SeedSize:]
}

// Prove signs one link's two nonces, so that the proof is worthless on any other link.
func (t Token) Prove(asker, judge uint64) []byte {
	if t.private == nil {
		return nil
	}
	return ed25519.Sign(t.private, challenge(asker, judge))
}

// Proven reports whether the proof comes from the token that the claim's key belongs to.
func (c Claim) Proven(proof []byte, asker, judge uint64) bool {
	return len(c.Key) == ed25519.PublicKeySize && ed25519.Verify(c.Key, challenge(asker, judge), proof)
}

func challenge(asker, judge uint64) []byte {
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, asker), judge)
}
