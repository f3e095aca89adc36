package engine_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
)

var rewrite = flag.Bool("rewrite", false, "write the transcripts in testdata again")

// TestScripts plays each file in testdata. A line that begins with "> " is a command, one with "#" a
// comment, and the rest is the transcript: each event, and each message but the rows and their checks,
// as its receiver takes it. Every match is lockstep at 20 frames a second, with 20 ms each way.
func TestScripts(t *testing.T) {
	files, err := filepath.Glob("testdata/*.txt")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			content, err := os.ReadFile(file)
			require.NoError(t, err)
			want := strings.ReplaceAll(string(content), "\r\n", "\n")
			s := &script{t: t}
			for line := range strings.Lines(want) {
				if command, ok := strings.CutPrefix(line, "> "); ok {
					s.out.WriteString(line)
					s.do(strings.Fields(command))
				} else if line == "\n" || line[0] == '#' {
					s.out.WriteString(line)
				}
			}
			if *rewrite {
				require.NoError(t, os.WriteFile(file, []byte(s.out.String()), 0o644))
				return
			}
			assert.Equal(t, want, s.out.String(), "if the change is meant, run: go test ./internal/engine -run Scripts -rewrite")
		})
	}
}

type script struct {
	t     *testing.T
	match *rig.Match
	out   strings.Builder
}

func (s *script) number(word string) int {
	n, err := strconv.Atoi(word)
	require.NoError(s.t, err)
	return n
}

func (s *script) peers(words []string) (ids []match.Peer) {
	for _, word := range words {
		if word == "open" {
			ids = append(ids, match.OpenSeat)
		} else {
			ids = append(ids, match.Peer(s.number(word)))
		}
	}
	return ids
}

func (s *script) do(words []string) {
	m, args := s.match, words[1:]
	switch words[0] {
	case "start": // start PEER…: the seats of a match that runs unseen for a second
		s.start(s.peers(args))
	case "join": // join PEER…: a late peer, with the last seat of this seating
		seating := s.peers(args)
		s.trace(m.Add(seating[len(seating)-1], func(p *rig.Peer) { p.Config.Players, p.Config.Join = seating, true }))
	case "run":
		length, err := time.ParseDuration(args[0])
		require.NoError(s.t, err)
		m.Run(length)
	case "cut": // cut FROM TO
		m.Net.Cut(s.peers(args)[0], s.peers(args)[1])
	case "crash":
		m.Peers[s.number(args[0])].Crash()
	case "tamper": // tamper PEER FRAME
		tamper(m.Peers[s.number(args[0])], int64(s.number(args[1])), func(w *rig.World) { w.Units[17].HP++ })
	default:
		s.t.Fatalf("no such command: %s", words[0])
	}
}

func (s *script) start(seating []match.Peer) {
	m := rig.New(s.t, 1, rig.Lockstep, 0, link(40*ms, 0))
	m.Config.Players, m.Config.TickRate, m.Config.InputDelay = seating, 20, match.FixedDelay(3)
	m.Config.Timeout, m.Config.Repair = 2*second, match.RepairFromMajority(1)
	m.AddAll()
	m.Run(second)
	s.match = m
	m.Log = func(format string, args ...any) {
		at := args[0].(time.Duration)
		fmt.Fprintf(&s.out, "  %5.2f %s\n", at.Seconds(), fmt.Sprintf(strings.TrimPrefix(format, "%v "), args[1:]...))
	}
	for _, p := range m.Peers {
		s.trace(p)
	}
}

func (s *script) trace(p *rig.Peer) {
	p.Session.(forger).Trace(func(from match.Peer, message wire.Message) {
		if text := describe(message); text != "" {
			s.match.Log("%v %d → %d  %s", s.match.Net.Elapsed(), from, p.ID, text)
		}
	})
}

func describe(message wire.Message) string {
	name := reflect.TypeOf(message).Elem().Name()
	switch m := message.(type) {
	case *wire.Frame, *wire.FeedCheck:
		return ""
	case *wire.Terms:
		return fmt.Sprintf("Terms, running: %v", m.Running)
	case *wire.Welcome:
		return fmt.Sprintf("Welcome at frame %d, with a state: %v", m.Frame, m.WithState)
	case *wire.Forward:
		return fmt.Sprintf("Forward frame %d of member %d", m.Frame, m.Member)
	case *wire.Marks:
		return fmt.Sprintf("Marks of frames %d to %d", m.From, m.End()-1)
	case *wire.Suspects, *wire.Leavers, *wire.StateRequest:
		return fmt.Sprintf("%s %+v", name, reflect.ValueOf(m).Elem())
	}
	return name
}
