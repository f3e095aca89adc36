package protocol

import (
	"crypto/rand"
	"strings"
)

const (
	codeAlphabet = "23456789ABCDEFGHJKLMNPQRSTUVWXYZ" // no 0, O, 1 or I, which people mix up
	codeLength   = 6
)

// NewCode draws one of the 2^30 codes.
func NewCode() string {
	code := make([]byte, codeLength)
	rand.Read(code)
	for i, b := range code {
		code[i] = codeAlphabet[int(b)%len(codeAlphabet)]
	}
	return string(code)
}

// TidyCode undoes what people do to a code that they type: lower case, spaces and hyphens.
func TidyCode(code string) string {
	return strings.ToUpper(strings.Join(strings.Fields(strings.ReplaceAll(code, "-", " ")), ""))
}

func validCode(code string) bool {
	return len(code) == codeLength && strings.Trim(code, codeAlphabet) == ""
}
