package fixedpoint

import (
	"bytes"
	"fmt"
	"math/big"
	"strconv"
	"strings"
)

// String returns the shortest decimal that [Parse] turns back into a.
func (a Fixed) String() string {
	var buf [24]byte
	return string(a.appendShortest(buf[:0]))
}

func (a Fixed) appendShortest(dst []byte) []byte {
	if a < 0 {
		dst = append(dst, '-')
	}
	m := magnitude(a)
	dst = strconv.AppendUint(dst, m>>32, 10)
	if m&uint64(fraction) == 0 {
		return dst
	}
	dst = append(dst, '.')
	// In half units: rest is what the digits so far leave out, and slack is how much they may.
	const one = 1 << 33
	rest, slack := m<<1%one, uint64(1)
	for {
		rest, slack = rest*10, slack*10
		digit := byte('0' + rest/one)
		rest %= one
		if rest < slack || one-rest < slack {
			if rest >= one/2 {
				digit++ // never past 9: the digit before would have been the last
			}
			return append(dst, digit)
		}
		dst = append(dst, digit)
	}
}

// Format makes %v, %s and %q print what String gives, and %f, %e and %g work as for a float64, but
// from the exact value. The integer verbs and %#v print the count of 2^-32 units.
func (a Fixed) Format(f fmt.State, verb rune) {
	_, precise := f.Precision()
	switch {
	case verb == 'q':
		fmt.Fprintf(f, fmt.FormatString(f, verb), a.String())
	case verb == 'v' && f.Flag('#'), strings.ContainsRune("bdoOxX", verb):
		fmt.Fprintf(f, fmt.FormatString(f, verb), int64(a))
	case !strings.ContainsRune("vseEfFgG", verb):
		fmt.Fprintf(f, "%%!%c(fixedpoint.Fixed=%s)", verb, a.String())
	case !precise && strings.ContainsRune("vsgG", verb):
		a.formatShortest(f, verb)
	default:
		if verb == 'v' || verb == 's' {
			verb = 'g'
		}
		x := new(big.Float).SetInt64(int64(a))
		x.SetMantExp(x, -32).Format(f, verb)
	}
}

func (a Fixed) formatShortest(f fmt.State, verb rune) {
	digits, negative := strings.CutPrefix(a.String(), "-")
	var sign string
	switch {
	case negative:
		sign = "-"
	case f.Flag('+') && verb != 'v': // %+v asks for the names of fields
		sign = "+"
	case f.Flag(' '):
		sign = " "
	}
	width, _ := f.Width()
	missing := max(width-len(sign)-len(digits), 0)
	switch {
	case f.Flag('-'):
		fmt.Fprint(f, sign, digits, strings.Repeat(" ", missing))
	case f.Flag('0'):
		fmt.Fprint(f, sign, strings.Repeat("0", missing), digits)
	default:
		fmt.Fprint(f, strings.Repeat(" ", missing), sign, digits)
	}
}

// Scan reads a decimal for fmt.Scan and its kin.
func (a *Fixed) Scan(state fmt.ScanState, _ rune) error {
	text, err := state.Token(true, func(r rune) bool { return strings.ContainsRune("0123456789+-.eE", r) })
	if err != nil {
		return err
	}
	return a.UnmarshalText(text)
}

// AppendText appends what String gives.
func (a Fixed) AppendText(dst []byte) ([]byte, error) { return a.appendShortest(dst), nil }

// MarshalText returns what String gives.
func (a Fixed) MarshalText() ([]byte, error) { return a.appendShortest(nil), nil }

// UnmarshalText is [Parse]. On an error it leaves a as it was.
func (a *Fixed) UnmarshalText(text []byte) error {
	parsed, err := Parse(string(text))
	if err == nil {
		*a = parsed
	}
	return err
}

// MarshalJSON writes a as a JSON number.
func (a Fixed) MarshalJSON() ([]byte, error) { return a.MarshalText() }

// UnmarshalJSON reads a number, or a string that holds one, with no float on the way. A null
// changes nothing.
func (a *Fixed) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	if inner, quoted := bytes.CutPrefix(data, []byte(`"`)); quoted {
		data = bytes.TrimSuffix(inner, []byte(`"`))
	}
	return a.UnmarshalText(data)
}
