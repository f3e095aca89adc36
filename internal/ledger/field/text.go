package field

import (
	"strings"
	"unicode"
)

// MaxText is the longest reason, in bytes, that a peer may give for anything.
const MaxText = 400

// Clip cuts a reason down to MaxText bytes.
func Clip(text string) string { return text[:min(len(text), MaxText)] }

// Line reads a peer's reason, which ends up in errors and on terminals: what cannot be printed
// becomes a space.
func (r *Reader) Line() string {
	return strings.Map(func(c rune) rune {
		if unicode.IsPrint(c) {
			return c
		}
		return ' '
	}, r.Text(MaxText))
}
