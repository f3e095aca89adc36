package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/examples/internal/loopback"
	"github.com/framelock-go/framelock/examples/internal/process"
)

func TestMain(m *testing.M) { process.Main(m, main) }

func serve(t *testing.T) string {
	url, stop, err := loopback.Serve()
	require.NoError(t, err)
	t.Cleanup(stop)
	return url
}

func TestOverABadLinkAKilledProcessRejoinsAndBothAgree(t *testing.T) {
	url := serve(t)
	start := func(token string) *process.Process {
		return process.Start(t, "-server", url, "-seconds", "15", "-lag", "50ms", "-loss", "0.1", "-token", token)
	}
	stays, crashes := start("one"), start("two")
	crashes.Await(`effect`) // a crate has fallen, so the state is no longer one that Init makes
	crashes.Kill()

	back := start("two")
	assert.Equal(t, stays.Agreed(), back.Agreed())
	back.Await(`receiving the state`)
	back.Await(stays.Await(`frame \d+: player \d joined`)[0])
}

func TestMistakesInTheFlagsAreNamed(t *testing.T) {
	for want, args := range map[string][]string{
		"it needs -server": {},
		"-seconds is 0":    {"-server", serve(t), "-seconds", "0"},
	} {
		_, stderr := process.Start(t, args...).End(2)
		assert.Contains(t, stderr, want)
	}
}
