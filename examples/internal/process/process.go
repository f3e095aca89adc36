// Package process lets a test run its example as real processes, which it can kill. The test binary
// plays the example's part, so nothing more is compiled.
package process

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
)

const asProgram = "FRAMELOCK_TEST_AS_PROGRAM"

// patience bounds each wait.
const patience = 4 * time.Minute

// Main is the body of a TestMain. It runs main in a process that Start made, and otherwise runs the
// tests and checks that they leak no goroutine.
func Main(m *testing.M, main func()) {
	if os.Getenv(asProgram) == "" {
		goleak.VerifyTestMain(m)
		return
	}
	main()
}

// Process is one run of the program.
type Process struct {
	t              *testing.T
	cmd            *exec.Cmd
	stdout, stderr output
	printed, ended chan struct{}
}

// Start runs the program in an empty folder, until the test ends at the latest.
func Start(t *testing.T, args ...string) *Process {
	t.Helper()
	self, err := os.Executable()
	require.NoError(t, err)
	p := &Process{t: t, cmd: exec.Command(self, args...), printed: make(chan struct{}, 1), ended: make(chan struct{})}
	p.stdout.printed, p.stderr.printed = p.printed, p.printed
	p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr = t.TempDir(), &p.stdout, &p.stderr
	p.cmd.Env = append(os.Environ(), asProgram+"=1", "TMPDIR="+p.cmd.Dir)
	require.NoError(t, p.cmd.Start())
	go func() {
		defer close(p.ended)
		_ = p.cmd.Wait() // End reads the exit code
	}()
	t.Cleanup(p.Kill)
	return p
}

// Await returns the first match of a pattern in the standard output, with its groups, once there is one.
func (p *Process) Await(pattern string) []string {
	p.t.Helper()
	wanted, deadline := regexp.MustCompile(pattern), time.After(patience)
	for over := false; ; {
		if found := wanted.FindStringSubmatch(p.stdout.String()); found != nil {
			return found
		}
		require.False(p.t, over, "%q never came from %v", pattern, p)
		select {
		case <-p.printed:
		case <-p.ended:
			over = true
		case <-deadline:
			over = true
		}
	}
}

// Kill ends the process as a crash does, with no goodbye.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // it may have ended already
	<-p.ended
}

// End waits for the process, which must exit with this code, and returns what it printed.
func (p *Process) End(code int) (stdout, stderr string) {
	p.t.Helper()
	select {
	case <-p.ended:
	case <-time.After(patience):
		p.t.Fatalf("still running: %v", p)
	}
	require.Equal(p.t, code, p.cmd.ProcessState.ExitCode(), "%v", p)
	return p.stdout.String(), p.stderr.String()
}

// Agreed waits for the process to succeed, and returns its last line, which must be the "agreed:" one.
func (p *Process) Agreed() string {
	p.t.Helper()
	p.End(0)
	return p.Await(`(?:^|\n)(agreed: frame \d+ hash [0-9a-f]{64})\n$`)[1]
}

func (p *Process) String() string {
	return strings.Join(p.cmd.Args[1:], " ") + "\n" + p.stdout.String() + p.stderr.String()
}

type output struct {
	mu      sync.Mutex
	text    strings.Builder
	printed chan<- struct{}
}

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	select {
	case o.printed <- struct{}{}:
	default:
	}
	return o.text.Write(data)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}
