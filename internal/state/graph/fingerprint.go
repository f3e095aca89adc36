package graph

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"sync"

	"github.com/framelock-go/framelock/internal/state/digest"
)

// Fingerprint describes how this process computes with floats, as in "unfused, math 1f0c55e2,
// conversions 9a41d7b0". Processes with different fingerprints drift apart.
func Fingerprint() string { return fingerprint() }

var fingerprint = sync.OnceValue(func() string {
	fusing := "unfused"
	if fuses() {
		fusing = "fused"
	}
	return fmt.Sprintf("%s, math %x, conversions %x", fusing, sum(mathResults()), sum(conversionResults()))
})

// Explain says in what two fingerprints differ, and what to do.
func Explain(a, b string) string {
	causes := []string{"fused multiply-add", "the results of package math", "conversions out of range and NaNs"}
	partsA, partsB := strings.Split(a, ", "), strings.Split(b, ", ")
	var differing []string
	for i := range min(len(causes), len(partsA), len(partsB)) {
		if partsA[i] != partsB[i] {
			differing = append(differing, causes[i])
		}
	}
	if len(partsA) != len(causes) || len(partsB) != len(causes) {
		return "only one of them has the rule snapshot.Floats"
	}
	return "they compute floats differently (" + strings.Join(differing, "; ") +
		"); use one kind of processor and one build, or fixedpoint.Fixed"
}

func sum(results []uint64) []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, results) // it takes any slice of numbers
	hash := digest.Sum(data)
	return hash[:4]
}

// fuses reports whether the compiler rounds a*b+c once, and not twice.
func fuses() bool {
	const nearOne, nearOne32 = 1 + 0x1p-30, 1 + 0x1p-13
	return multiplyAdd[float64](nearOne, nearOne, -(1+0x1p-29)) != 0 || multiplyAdd[float32](nearOne32, nearOne32, -(1+0x1p-12)) != 0
}

//go:noinline
func multiplyAdd[F float32 | float64](a, b, c F) F { return a*b + c }

func mathResults() (results []uint64) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 512 {
		x := math.Ldexp(float64(random.Uint64()>>11|1<<52), -53) // from a half up to one
		y := math.Ldexp(float64(random.Uint64()>>11), random.IntN(8)-53)
		for _, value := range []float64{
			math.Acos(x), math.Asin(x), math.Atan(y), math.Atan2(y, x), math.Cos(y), math.Sin(y), math.Tan(y),
			math.Acosh(y + 1), math.Asinh(y), math.Atanh(x), math.Cosh(y), math.Sinh(y), math.Tanh(x),
			math.Exp(y), math.Exp2(y), math.Expm1(x), math.Log(y), math.Log10(y), math.Log1p(x), math.Log2(y),
			math.Pow(y, x), math.Cbrt(y), math.Hypot(x, y), math.Erf(x), math.Erfc(y), math.Gamma(y),
		} {
			results = append(results, math.Float64bits(value))
		}
	}
	return results
}

func conversionResults() (results []uint64) {
	for _, x := range []float64{-1, -300.5, 70000.5, 3e9, -3e9, 1e19, -1e19, 1e30, math.Inf(1), math.Inf(-1), math.NaN(), 0} {
		results = appendConversions(appendConversions(results, x), float32(x))
	}
	return results
}

// appendConversions also has the NaN that a division gives, whose sign is hashed with a state.
//
//go:noinline
func appendConversions[F float32 | float64](results []uint64, x F) []uint64 {
	return append(results, uint64(int32(x)), uint64(int64(x)), uint64(int(x)), uint64(uint8(x)), uint64(uint32(x)), uint64(x),
		math.Float64bits(float64(x/x)))
}
