package fixedpoint

import (
	"encoding/json"
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/testkit/fuzzing"
)

func TestStringIsTheShortestDecimalThatParsesBack(t *testing.T) {
	r := seeded()
	for range 5000 {
		a := anyFixed(r)
		text := a.String()
		require.Equal(t, a, MustParse(text))
		if _, after, _ := strings.Cut(text, "."); after != "" {
			shorter, err := Parse(exact(a).FloatString(len(after) - 1))
			require.True(t, err != nil || shorter != a, text)
		}
	}
	for _, text := range []string{"0", "0.1", "-12.5", "3.14159", "0.0000000002", "-2147483648"} {
		assert.Equal(t, text, MustParse(text).String())
	}
}

func TestParseRoundsATieAwayAndAHairLessBack(t *testing.T) {
	r := seeded()
	for range 2000 {
		a := anyFixed(r).Abs() / 2
		tie := new(big.Rat).Add(exact(a), big.NewRat(1, 1<<33)).FloatString(33)
		less := tie[:len(tie)-1] + "4999999999"
		require.Equal(t, []Fixed{a + 1, -a - 1, a}, []Fixed{MustParse(tie), MustParse("-" + tie), MustParse(less)})
	}
}

func TestParseNamesWhatIsWrong(t *testing.T) {
	for want, texts := range map[error][]string{
		strconv.ErrSyntax: {"", " 1", "1 ", "-", ".", "1,5", "1.2.3", "--1", "-+1", "1e", "e5", "1e1.5", "NaN", "Inf", "0x10", "1_000", "١",
			strings.Repeat("1", 1<<20) + "x"},
		strconv.ErrRange: {"2147483648", "-2147483648.0000000002", "2147483647.9999999999", "4294967296", "1e10",
			"1e99999999999999999999999", strings.Repeat("9", 1<<20)},
	} {
		for _, text := range texts {
			_, err := Parse(text)
			require.ErrorIs(t, err, want, excerpt(text))
			assert.Less(t, len(err.Error()), 200)
		}
	}
}

func TestParseTakesLongAndOddNumerals(t *testing.T) {
	zeros := strings.Repeat("0", 1<<20)
	for text, want := range map[string]Fixed{"+.5": Half, "5.": 5 * One, "-0": 0, "25E-2": One / 4, "0e99999999999999999999": 0,
		"1e-99999999999999999999": 0, zeros + "1." + zeros: One, "1" + zeros + "e-1048576": One, "." + zeros + "1e1048577": One} {
		assert.Equal(t, want, MustParse(text), excerpt(text))
	}
}

func FuzzParseAgreesWithMathBig(f *testing.F) {
	for _, seed := range []string{"", "0.1", "-2147483648", "2147483647.99999999988", "1.5e3", "12345e-7", ".e"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		fuzzing.Bound(t)
		got, err := Parse(text)
		if n, ok := scanNumeral(text); !ok || max(n.exponent, -n.exponent) > 1000 {
			return // math/big would work out the power of ten
		}
		want, ok := new(big.Rat).SetString(text)
		require.True(t, ok)
		if err != nil {
			got = Fixed(want.Sign())>>63 ^ Max
		}
		require.Equal(t, nearest(want), got)
	})
}

func BenchmarkParse(b *testing.B) {
	for _, size := range []int{10, 10_000, 10_000_000} {
		text := "0." + strings.Repeat("3", size)
		b.Run(strconv.Itoa(size), func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				MustParse(text)
			}
		})
	}
}

func TestVerbsWorkAsForAFloat(t *testing.T) {
	for _, format := range []string{"%v", "%+v", "%8v", "%-8v|", "%f", "%.2f", "%+9.1f", "%09.3f", "%e", "%.2E", "%g", "%+08g", "% g", "%.3g", "%.2v"} {
		for _, f := range []float64{0, 1.5, -12.375, 1000} {
			assert.Equal(t, fmt.Sprintf(format, f), fmt.Sprintf(format, FromFloat64(f)), format)
		}
	}
	assert.Equal(t, `0.5 "0.5" 2147483648 0x80000000 2147483648 %!c(fixedpoint.Fixed=0.5)`,
		fmt.Sprintf("%s %[1]q %[1]d %#[1]x %#[1]v %[1]c", Half))
	assert.Equal(t, "2147483647.99999999976716935634613037109375", fmt.Sprintf("%.32f", Max))

	var x, y Fixed
	_, err := fmt.Sscanf("(1.5, -2)", "(%v, %f)", &x, &y)
	require.NoError(t, err)
	assert.Equal(t, Vec2{3 * Half, -2 * One}, Vec2{x, y})
}

func TestJSONHoldsExactDecimals(t *testing.T) {
	tuning := struct{ A, B, C Fixed }{C: One}
	require.NoError(t, json.Unmarshal([]byte(`{"A": 2000000000.0000000002, "B": "1e-1", "C": null}`), &tuning))
	text, err := json.Marshal(tuning)
	require.NoError(t, err)
	assert.JSONEq(t, `{"A": 2000000000, "B": 0.1, "C": 1}`, string(text))
	assert.Contains(t, string(text), "2000000000.0000000002")

	require.ErrorIs(t, json.Unmarshal([]byte(`{"C": 1e12}`), &tuning), strconv.ErrRange)
	require.ErrorIs(t, json.Unmarshal([]byte(`{"C": true}`), &tuning), strconv.ErrSyntax)
	assert.Equal(t, One, tuning.C)
}
