package fixedpoint

import "math/bits"

// Rand is a random generator that lives in the state, so that a rollback rewinds it too. It is
// O'Neill's PCG with 128 bits of state and the DXSM output, and gives the same stream as
// math/rand/v2's PCG. The zero value works. Every peer can foresee it, so it keeps no secret.
type Rand struct{ hi, lo uint64 }

// NewRand returns the generator for a seed, such as match.Setup's. Neighbouring seeds give
// unrelated streams.
func NewRand(seed uint64) Rand {
	// SplitMix64 spreads the seed over both words.
	next := func() uint64 {
		seed += 0x9e3779b97f4a7c15
		z := (seed ^ seed>>30) * 0xbf58476d1ce4e5b9
		z = (z ^ z>>27) * 0x94d049bb133111eb
		return z ^ z>>31
	}
	return Rand{next(), next()}
}

// Uint64 returns 64 random bits.
func (r *Rand) Uint64() uint64 {
	const (
		mulHi, mulLo = 0x2360ed051fc65da4, 0x4385df649fccf645
		incHi, incLo = 0x5851f42d4c957f2d, 0x14057b7ef767814f
	)
	state := unsignedProduct(r.lo, mulLo).add(wide{r.hi*mulLo + r.lo*mulHi + incHi, incLo})
	r.hi, r.lo = state.hi, state.lo
	out := (r.hi ^ r.hi>>32) * 0xda942042e4dd58b5
	return (out ^ out>>48) * (r.lo | 1)
}

// below returns an unbiased number under n, by Lemire's method.
func (r *Rand) below(n uint64) uint64 {
	for {
		if hi, lo := bits.Mul64(r.Uint64(), n); lo >= n || lo >= -n%n {
			return hi
		}
	}
}

// IntN returns one of 0 to n-1, each as likely. It panics unless n is positive.
func (r *Rand) IntN(n int) int {
	if n <= 0 {
		panic("fixedpoint: Rand.IntN needs a positive n")
	}
	return int(r.below(uint64(n)))
}

// Fixed returns a number from 0 up to, but not including, One.
func (r *Rand) Fixed() Fixed { return Fixed(r.Uint64() >> 32) }

// Between returns a number from low to high, both included, each as likely. It panics if high is
// below low.
func (r *Rand) Between(low, high Fixed) Fixed {
	if high < low {
		panic("fixedpoint: Rand.Between needs low <= high")
	}
	if low == Min && high == Max {
		return Fixed(r.Uint64())
	}
	return low + Fixed(r.below(uint64(high-low)+1))
}

// Chance reports true with the probability p: never for 0, always for One.
func (r *Rand) Chance(p Fixed) bool { return r.Fixed() < p }

// Shuffle puts n things in a random order, each order as likely, by calls of swap.
func (r *Rand) Shuffle(n int, swap func(i, j int)) {
	for i := n - 1; i > 0; i-- {
		swap(i, r.IntN(i+1))
	}
}
