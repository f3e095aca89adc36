package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/examples/internal/loopback"
	"github.com/framelock-go/framelock/examples/internal/process"
)

func TestMain(m *testing.M) { process.Main(m, main) }

func TestTwoCopiesFinishOnOneHash(t *testing.T) {
	url, stop, err := loopback.Serve()
	require.NoError(t, err)
	defer stop()
	a, b := process.Start(t, "-server", url), process.Start(t, "-server", url)
	const finished = `finished: frame 300 hash [0-9a-f]{64}\n`
	assert.Equal(t, a.Await(finished), b.Await(finished))
	a.End(0)
	b.End(0)
}
