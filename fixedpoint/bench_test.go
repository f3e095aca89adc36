package fixedpoint

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"
)

// So many that the branch predictor cannot learn their signs.
const operands = 1 << 16

type operandSet struct {
	a, b []Fixed
	f, g []float64
}

func draw(low, high Fixed, r *rand.Rand) ([]Fixed, []float64) {
	fixed, float := make([]Fixed, operands), make([]float64, operands)
	for i := range fixed {
		fixed[i] = low + Fixed(r.Int64N(int64(high-low)))
		float[i] = fixed[i].Float64()
	}
	return fixed, float
}

var (
	fixedSink [operands]Fixed
	floatSink [operands]float64
)

// The loops are written out, since a call through a value would hide what inlining gains.
var races = []struct {
	name         string
	low, high    Fixed
	fixed, float func(o operandSet)
}{
	{"Mul", -1000 * One, 1000 * One, func(o operandSet) {
		for i, x := range o.a {
			fixedSink[i] = x.Mul(o.b[i])
		}
	}, func(o operandSet) {
		for i, x := range o.f {
			floatSink[i] = x * o.g[i]
		}
	}},
	{"Div", -1000 * One, 1000 * One, func(o operandSet) {
		for i, x := range o.a {
			fixedSink[i] = x.Div(o.b[i])
		}
	}, func(o operandSet) {
		for i, x := range o.f {
			floatSink[i] = x / o.g[i]
		}
	}},
	{"Sqrt", 0, 1000000 * One, func(o operandSet) {
		for i, x := range o.a {
			fixedSink[i] = Sqrt(x)
		}
	}, func(o operandSet) {
		for i, x := range o.f {
			floatSink[i] = math.Sqrt(x)
		}
	}},
	{"Sin", -TwoPi, TwoPi, func(o operandSet) {
		for i, x := range o.a {
			fixedSink[i] = Sin(x)
		}
	}, func(o operandSet) {
		for i, x := range o.f {
			floatSink[i] = math.Sin(x)
		}
	}},
	{"Cos", -TwoPi, TwoPi, func(o operandSet) {
		for i, x := range o.a {
			fixedSink[i] = Cos(x)
		}
	}, func(o operandSet) {
		for i, x := range o.f {
			floatSink[i] = math.Cos(x)
		}
	}},
	{"Tan", -TwoPi, TwoPi, func(o operandSet) {
		for i, x := range o.a {
			fixedSink[i] = Tan(x)
		}
	}, func(o operandSet) {
		for i, x := range o.f {
			floatSink[i] = math.Tan(x)
		}
	}},
	{"Asin", -One, One, func(o operandSet) {
		for i, x := range o.a {
			fixedSink[i] = Asin(x)
		}
	}, func(o operandSet) {
		for i, x := range o.f {
			floatSink[i] = math.Asin(x)
		}
	}},
	{"Acos", -One, One, func(o operandSet) {
		for i, x := range o.a {
			fixedSink[i] = Acos(x)
		}
	}, func(o operandSet) {
		for i, x := range o.f {
			floatSink[i] = math.Acos(x)
		}
	}},
	{"Atan", -10 * One, 10 * One, func(o operandSet) {
		for i, x := range o.a {
			fixedSink[i] = Atan(x)
		}
	}, func(o operandSet) {
		for i, x := range o.f {
			floatSink[i] = math.Atan(x)
		}
	}},
	{"Atan2", -1000 * One, 1000 * One, func(o operandSet) {
		for i, x := range o.a {
			fixedSink[i] = Atan2(x, o.b[i])
		}
	}, func(o operandSet) {
		for i, x := range o.f {
			floatSink[i] = math.Atan2(x, o.g[i])
		}
	}},
	{"Exp", -20 * One, 20 * One, func(o operandSet) {
		for i, x := range o.a {
			fixedSink[i] = Exp(x)
		}
	}, func(o operandSet) {
		for i, x := range o.f {
			floatSink[i] = math.Exp(x)
		}
	}},
	{"Log", 1, 1000000 * One, func(o operandSet) {
		for i, x := range o.a {
			fixedSink[i] = Log(x)
		}
	}, func(o operandSet) {
		for i, x := range o.f {
			floatSink[i] = math.Log(x)
		}
	}},
	{"Log2", 1, 1000000 * One, func(o operandSet) {
		for i, x := range o.a {
			fixedSink[i] = Log2(x)
		}
	}, func(o operandSet) {
		for i, x := range o.f {
			floatSink[i] = math.Log2(x)
		}
	}},
	{"Pow", 1, 8 * One, func(o operandSet) {
		for i, x := range o.a {
			fixedSink[i] = Pow(x, o.b[i])
		}
	}, func(o operandSet) {
		for i, x := range o.f {
			floatSink[i] = math.Pow(x, o.g[i])
		}
	}},
	{"Hypot", -1000 * One, 1000 * One, func(o operandSet) {
		for i, x := range o.a {
			fixedSink[i] = Hypot(x, o.b[i])
		}
	}, func(o operandSet) {
		for i, x := range o.f {
			floatSink[i] = math.Hypot(x, o.g[i])
		}
	}},
}

func operandsFor(low, high Fixed) (o operandSet) {
	r := seeded()
	o.a, o.f = draw(low, high, r)
	o.b, o.g = draw(low, high, r)
	return o
}

// BenchmarkBesideFloat64 runs each function and its float64 twin in turns, and reports the best
// pass of each, so that a busy machine treats both alike.
func BenchmarkBesideFloat64(b *testing.B) {
	for _, race := range races {
		b.Run(race.name, func(b *testing.B) {
			o := operandsFor(race.low, race.high)
			perCall := func(loop func(operandSet)) float64 {
				start := time.Now()
				loop(o)
				return float64(time.Since(start)) / operands
			}
			fixed, float := math.Inf(1), math.Inf(1)
			b.ReportAllocs()
			for b.Loop() {
				fixed, float = min(fixed, perCall(race.fixed)), min(float, perCall(race.float))
			}
			b.ReportMetric(fixed, "ns/op")
			b.ReportMetric(float, "float64-ns/op")
			b.ReportMetric(fixed/float, "ratio")
		})
	}
}
