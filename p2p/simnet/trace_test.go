package simnet_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/testkit/fuzzing"
	"github.com/framelock-go/framelock/p2p/simnet"
)

func TestATraceReleasesBytesAtItsTimesAndRepeats(t *testing.T) {
	trace, err := simnet.ParseTrace(strings.NewReader("\ufeff0\r\n10\r\n\r\n 10\r\n40\r\n"))
	require.NoError(t, err)
	assert.Equal(t, 40*ms, trace.Duration())
	_, times := stream(t, network(t, 1, simnet.Faults{Trace: trace}), 9, 1000)
	assert.Equal(t, []int{0, 10, 10, 10, 40, 40, 40, 50, 50}, times, "the 500 bytes left at 0 ms are not saved up")

	net := network(t, 1, simnet.Faults{Trace: trace})
	net.Advance(80 * ms)
	for id := range 4 {
		send(t, net.Transport(0), 0, id, 1000)
	}
	assert.Len(t, drain(t, net.Transport(0)), 3, "the end of one lap and the start of the next")
}

func TestABadTraceNamesItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"":                         "no length",
		"0\n0\n":                   "no length",
		"1\n2.5\n":                 `line 2: "2.5" is not a whole number`,
		"1\n\n-3\n":                "line 3",
		"5\n4\n":                   "line 2: 4 ms comes after 5 ms",
		strings.Repeat("1", 1<<17): "line 1",
	} {
		_, err := simnet.ParseTrace(strings.NewReader(text))
		assert.ErrorContains(t, err, want)
	}
}

func FuzzParseTrace(f *testing.F) {
	for _, seed := range []string{"1\n", "0\n0\n7\r\n", "86400000", "3\n2", "x"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		fuzzing.Bound(t)
		trace, err := simnet.ParseTrace(strings.NewReader(text))
		if err != nil {
			return
		}
		net := network(t, 1, simnet.Faults{Trace: trace})
		net.Advance(trace.Duration() * 3 / 2)
		send(t, net.Transport(0), 0, 0, 1000)
		net.Advance(trace.Duration())
		assert.Len(t, drain(t, net.Transport(0)), 1, "every lap carries something")
	})
}
