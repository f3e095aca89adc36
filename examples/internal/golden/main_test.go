package main

import (
	_ "embed"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

//go:embed hash.txt
var golden string

func TestTheRunGivesTheGoldenHash(t *testing.T) {
	assert.Equal(t, strings.TrimSpace(golden), hash(), "A result of the kit must never change. If only an example's rules did, run\n"+
		"go run ./examples/internal/golden > examples/internal/golden/hash.txt")
}
