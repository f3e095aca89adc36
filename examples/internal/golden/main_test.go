package main

import (
	_ "embed"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"lukechampine.com/blake3"
)

//go:embed hash.txt
var golden string

func TestTheRunsGiveTheGoldenHashes(t *testing.T) {
	assert.Equal(t, strings.Fields(golden), strings.Fields(hashes()), "A result of the kit must never change. If only an example's rules did, run\n"+
		"go run ./examples/internal/golden > examples/internal/golden/hash.txt")
}

// The first release had one hash, of the numbers', the duel's and that of the rules skirmish/1. It is
// written here so that making hash.txt anew cannot change it.
func TestTheNumbersAndTheDuelAreThoseOfTheFirstRelease(t *testing.T) {
	const (
		firstSkirmish = "c2b38aa14ed97e7be35c0ab66dc5a25cd6672d9a6ec766ac728e5c2ba1ece70c"
		firstRelease  = "76d8fff762afbbc5efac35c2ab8c87f20a6b919dfc5b0b3df9f649e6f423eb88"
	)
	hashOf := map[string]string{}
	for line := range strings.Lines(golden) {
		name, hash, _ := strings.Cut(strings.TrimSpace(line), " ")
		hashOf[name] = hash
	}
	whole := blake3.Sum256(fmt.Appendf(nil, "%s\n%s\n%s\n", hashOf["numbers"], hashOf["duel"], firstSkirmish))
	assert.Equal(t, firstRelease, fmt.Sprintf("%x", whole))
}
