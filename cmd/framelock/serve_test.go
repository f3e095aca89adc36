//go:build !js

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/p2p"
	"github.com/framelock-go/framelock/p2p/signaling"
	"github.com/framelock-go/framelock/p2p/signaling/relay"
)

func parseServe(args ...string) (*serveCommand, error) {
	var all commands
	parser := newParser(&all)
	_, err := parser.Parse(spell(parser.Model.Node, append([]string{"serve"}, args...)))
	return &all.Serve, err
}

// logged is a log whose lines a test can wait for.
type logged chan []byte

func (l logged) Write(line []byte) (int, error) {
	l <- bytes.Clone(line)
	return len(line), nil
}

// startServe runs the command until the test ends, and returns its first line.
func startServe(t *testing.T, args ...string) (ready struct {
	URL     string
	Metrics net.TCPAddr
}) {
	command, err := parseServe(append([]string{"-listen", "127.0.0.1:0"}, args...)...)
	require.NoError(t, err)
	lines, ended := make(logged, 100), make(chan error, 1)
	go func() { ended <- command.serve(t.Context(), slog.New(slog.NewJSONHandler(lines, nil))) }()
	select {
	case err := <-ended:
		require.FailNow(t, "it did not start", "%v", err)
	case line := <-lines:
		require.NoError(t, json.Unmarshal(line, &ready))
	}
	t.Cleanup(func() { assert.NoError(t, <-ended) })
	return ready
}

func fetch(t *testing.T, url string) string {
	response, err := http.Get(strings.Replace(url, "ws://", "http://", 1))
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return string(body)
}

func TestServeGivesClientsItsRelayAndCountsThem(t *testing.T) {
	for _, args := range [][]string{nil, {"-relay-listen", "127.0.0.1:0"}} {
		url := startServe(t, args...).URL
		config := p2p.Config{URL: url, Room: "shy", Size: 2, RelayOnly: true}
		first, err := p2p.Enter(t.Context(), config)
		require.NoError(t, err)
		defer first.Close()
		second, err := p2p.Join(t.Context(), config)
		require.NoError(t, err)
		defer second.Close()
		_, err = p2p.Join(t.Context(), config)
		require.ErrorIs(t, err, p2p.ErrFull)

		assert.Equal(t, "ok\n", fetch(t, url+"/healthz"))
		metrics := fetch(t, url+"/metrics")
		for _, line := range []string{`rooms 1`, `entries_total 2`, `refusals_total\{reason="full"\} 1`, `relay_bytes_total [1-9]\d*`} {
			assert.Regexp(t, "(?m)^framelock_"+line+"$", metrics)
		}
	}
}

func TestMetricsCanBeKeptFromTheClients(t *testing.T) {
	ready := startServe(t, "-metrics-listen", "127.0.0.1:0")
	assert.NotContains(t, fetch(t, ready.URL+"/metrics"), "framelock_rooms")
	assert.Contains(t, fetch(t, "http://"+ready.Metrics.String()+"/metrics"), "framelock_rooms 0")
}

func TestTheEnvironmentSetsAFlagThatIsNotGiven(t *testing.T) {
	t.Setenv("FRAMELOCK_TICKET_SECRET", "sixteen or more bytes")
	t.Setenv("FRAMELOCK_LISTEN", "not used")
	_, err := p2p.Enter(t.Context(), p2p.Config{URL: startServe(t).URL, Room: "room", Size: 2})
	assert.ErrorIs(t, err, p2p.ErrDenied)
}

func TestServesDefaultsAreTheLibrariesAndStayOnLoopback(t *testing.T) {
	command, err := parseServe()
	require.NoError(t, err)
	config, err := command.signalingConfig(nil)
	require.NoError(t, err)
	assert.Equal(t, "127.0.0.1:7350", command.Listen)
	assert.Equal(t, signaling.DefaultLimits(), config.Limits)
	assert.Equal(t, []int{relay.DefaultAllocations, relay.DefaultAllocationsPerAddress, relay.DefaultBandwidth},
		[]int{command.MaxAllocations, command.MaxAllocationsPerAddress, command.MaxBandwidth})
}

func TestServeNamesABadFlag(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing")
	taken := strings.TrimPrefix(startServe(t).URL, "ws://")
	for want, args := range map[string][]string{
		"is not a range of ports":        {"-relay-ports", "9-1"},
		"neither an address nor":         {"-proxies=nginx"},
		"must be used together":          {"--tls-cert", missing},
		"reading the certificate":        {"-tls-cert", missing, "-tls-key", missing},
		"use 16 or more":                 {"-ticket-secret", "short"},
		"a limit is negative":            {"-max-rooms=-1"},
		"the URL is not one such as":     {"-redis", "localhost"},
		"cannot reach Redis":             {"-redis", "unix://" + missing},
		"listen tcp " + taken + ": bind": {"-listen", taken},
		"missing port in address":        {"-listen", "7350"},
	} {
		command, err := parseServe(append([]string{"-listen", "127.0.0.1:0"}, args...)...)
		if err == nil {
			ended, end := context.WithTimeout(t.Context(), time.Minute)
			err = command.serve(ended, slog.New(slog.DiscardHandler))
			end()
		}
		require.ErrorContains(t, err, want)
	}
}

func TestTheToolPrintsItsVersionAndExamplesForEachCommand(t *testing.T) {
	say := func(args ...string) string {
		var out strings.Builder
		parser := newParser(&commands{})
		parser.Stdout, parser.Exit = &out, func(code int) { assert.Zero(t, code) }
		_, _ = parser.Parse(spell(parser.Model.Node, args)) // it goes on after Exit, which a real one does not
		return out.String()
	}
	for _, form := range []string{"version", "-version", "--version"} {
		assert.Equal(t, "framelock "+version()+"\n", say(form))
	}
	assert.Contains(t, say(), "Usage: framelock <command>")
	for _, command := range newParser(&commands{}).Model.Leaves(true) {
		words := strings.Fields(command.Path())
		_, examples, _ := strings.Cut(say(append(words, "-h")...), "Example")
		require.Contains(t, examples, "framelock "+command.Path(), "the help of %s needs an example", words)
	}
}
