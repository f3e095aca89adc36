package fixedpoint

import (
	"fmt"
	"strconv"
	"strings"
)

// Parse returns the Fixed nearest to a decimal such as "-12.5", ".25" or "3e-2". It takes time
// linear in the text's length. Its errors wrap [strconv.ErrSyntax] or [strconv.ErrRange].
func Parse(decimal string) (Fixed, error) {
	n, ok := scanNumeral(decimal)
	if !ok {
		return 0, fmt.Errorf("fixedpoint: parsing %s: %w: write a decimal such as -12.5",
			excerpt(decimal), strconv.ErrSyntax)
	}
	a, ok := n.value()
	if !ok {
		return 0, fmt.Errorf("fixedpoint: parsing %s: %w: a Fixed runs from %s to %s",
			excerpt(decimal), strconv.ErrRange, Min.String(), Max.String())
	}
	return a, nil
}

// MustParse is Parse for a literal in the program. It panics on an error.
func MustParse(decimal string) Fixed {
	a, err := Parse(decimal)
	if err != nil {
		panic(err)
	}
	return a
}

// excerpt quotes text for an error, which a megabyte of digits should not flood.
func excerpt(text string) string {
	const limit = 40
	if len(text) > limit {
		return fmt.Sprintf("%q... (%d bytes)", text[:limit], len(text))
	}
	return strconv.Quote(text)
}

// numeral is a decimal as it was written.
type numeral struct {
	sign         Fixed // 0 or -1
	whole, after string
	exponent     int64
}

func scanNumeral(text string) (n numeral, ok bool) {
	n.sign, text = cutSign(text)
	n.whole, text = cutDigits(text)
	if rest, found := strings.CutPrefix(text, "."); found {
		n.after, text = cutDigits(rest)
	}
	if n.whole == "" && n.after == "" {
		return n, false
	}
	if text == "" || text[0] != 'e' && text[0] != 'E' {
		return n, text == ""
	}
	sign, text := cutSign(text[1:])
	digits, text := cutDigits(text)
	var exponent uint64
	for i := range len(digits) {
		exponent = min(exponent*10+uint64(digits[i]-'0'), 1<<56) // beyond any text's length
	}
	n.exponent = int64(withSign(exponent, sign))
	return n, digits != "" && text == ""
}

func cutSign(text string) (sign Fixed, rest string) {
	if rest, found := strings.CutPrefix(text, "-"); found {
		return -1, rest
	}
	return 0, strings.TrimPrefix(text, "+")
}

func cutDigits(text string) (digits, rest string) {
	i := 0
	for i < len(text) && '0' <= text[i] && text[i] <= '9' {
		i++
	}
	return text[:i], text[i:]
}

// digit returns the digit that is worth 10^place.
func (n numeral) digit(place int64) uint64 {
	place -= n.exponent
	switch {
	case 0 <= place && place < int64(len(n.whole)):
		return uint64(n.whole[int64(len(n.whole))-1-place] - '0')
	case place < 0 && -place <= int64(len(n.after)):
		return uint64(n.after[-place-1] - '0')
	}
	return 0
}

func (n numeral) value() (a Fixed, ok bool) {
	const wholePlaces = 10
	top := n.exponent + int64(len(n.whole)) - 1
	bottom := n.exponent - int64(len(n.after))
	for place := max(bottom, wholePlaces); place <= top; place++ {
		if n.digit(place) != 0 {
			return 0, false
		}
	}
	var whole, halves uint64
	for place := int64(wholePlaces - 1); place >= 0; place-- {
		whole = whole*10 + n.digit(place)
	}
	// Every tie is a multiple of 2^-33, which has 33 decimals, so later ones cannot matter.
	for place := int64(-33); place < 0; place++ {
		halves = (halves + n.digit(place)<<33) / 10
	}
	m := whole<<32 + (halves+1)>>1
	return withSign(m, n.sign), whole <= 1<<31 && m <= magnitude(n.sign^Max)
}
