//go:build slow

package project

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	// tutorialStep is a file to save or a command to run. Commands that wait for a player are left to the test.
	tutorialStep = regexp.MustCompile("(?m)^<!-- from (\\S+) -->\n```go\n([^`]*)```|^(go (?:mod|test|tool framelock vet) .*)$|^go run \\.$")
	lastLines    = regexp.MustCompile(`You (win|lose)\.\n(finished: frame \d+ hash [0-9a-f]{64})\n$`)
)

// enter is a keyboard whose Enter key is held down.
type enter struct{}

func (enter) Read(p []byte) (int, error) { return copy(p, "\n"), nil }

// start runs a program until the test ends, and returns what it prints.
func start(t *testing.T, keyboard io.Reader, program string, args ...string) *bufio.Reader {
	cmd := exec.CommandContext(t.Context(), program, args...)
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	cmd.Stdin, cmd.Stderr = keyboard, cmd.Stdout
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // a server ends by being killed
	return bufio.NewReader(out)
}

// await returns the first group of the first line that matches a pattern.
func await(t *testing.T, out *bufio.Reader, pattern string) string {
	for printed := ""; ; {
		line, err := out.ReadString('\n')
		printed += line
		require.NoError(t, err, printed)
		if found := regexp.MustCompile(pattern).FindStringSubmatch(line); found != nil {
			return found[1]
		}
	}
}

// ending waits for a game's end, and returns its result and its last line.
func ending(out *bufio.Reader) []string {
	printed, _ := io.ReadAll(out) // a broken pipe leaves no such lines
	if found := lastLines.FindStringSubmatch(string(printed)); found != nil {
		return found[1:]
	}
	return []string{"no result", string(printed[max(0, len(printed)-500):])}
}

func TestSlowTheTutorialLeadsFromAnEmptyFolderToAMatch(t *testing.T) {
	checkout, err := filepath.Abs(root)
	require.NoError(t, err)
	dir, sh := filepath.Join(t.TempDir(), "tug"), shell{t, []string{"GOWORK=off"}}
	require.NoError(t, os.Mkdir(dir, 0o755))
	require.NoError(t, os.Symlink(checkout, filepath.Join(dir, "..", "framelock")))
	game, alone := filepath.Join(dir, "tug"), ""
	for _, step := range tutorialStep.FindAllStringSubmatch(read(t, root+"/docs/tutorial.md"), -1) {
		switch file, content, command := step[1], step[2], step[3]; {
		case file != "":
			require.NoError(t, os.WriteFile(filepath.Join(dir, filepath.Base(file)), []byte(content), 0o644))
		case command != "":
			sh.run(dir, "go", strings.Fields(command)[1:]...)
		default:
			sh.run(dir, "go", "build")
			alone = ending(start(t, enter{}, game))[0]
		}
	}
	assert.Equal(t, "win", alone)

	sh.run(dir, "go", "build")
	server := start(t, nil, sh.run(dir, "go", "tool", "-n", "framelock"), "serve", "-listen", "127.0.0.1:0", "-no-relay")
	url := await(t, server, `(ws://[\d.:]+)`)
	host := start(t, nil, game, "-server", url)
	friend := start(t, enter{}, game, "-server", url, "-code", await(t, host, `Waiting in room (\S+)`))
	hostEnded := make(chan []string)
	go func() { hostEnded <- ending(host) }()
	friends, hosts := ending(friend), <-hostEnded
	require.Equal(t, "win", friends[0], friends[1])
	assert.Equal(t, []string{"lose", friends[1]}, hosts)
}
