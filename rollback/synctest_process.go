package rollback

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
)

// The environment of a process that follows a trial: which call of RunInProcesses it is for, and the
// file for its verdict.
const (
	callVariable    = "FRAMELOCK_SYNC_CALL"
	verdictVariable = "FRAMELOCK_SYNC_VERDICT"
)

const maxProcesses = 64

// startDir is where the other processes start, since a test may change its directory on the way to a trial.
var startDir, _ = syscall.Getwd()

// calls counts the calls of RunInProcesses in each running test.
var calls sync.Map

// RunInProcesses is [SyncTrial.Run] in so many processes, this one included: 2 to 64. The others step
// the same inputs, and a state of theirs that differs is the fault [DiffersByProcess]. That shows
// what is steady within one process, such as a table that was filled in a map's order. A small map
// often has the same order twice, so 8 processes find more than 2.
//
// test is the *testing.T that calls it. The test binary runs again for that test alone, as far as
// this call. There, the test's earlier calls of RunInProcesses return nil without playing.
func (t SyncTrial[S, I]) RunInProcesses(test interface {
	Name() string
	Cleanup(func())
}, count int) error {
	if count < 2 || count > maxProcesses {
		return fmt.Errorf("rollback: RunInProcesses got %d processes; it takes 2 to %d", count, maxProcesses)
	}
	counter, known := calls.LoadOrStore(test, new(int))
	if !known {
		test.Cleanup(func() { calls.Delete(test) })
	}
	*counter.(*int)++
	call := test.Name() + " " + strconv.Itoa(*counter.(*int))
	if wanted := os.Getenv(callVariable); wanted == call {
		exitWith(follow(t.Game, os.Stdin))
	} else if wanted != "" {
		return nil
	}

	others, err := startProcesses(count-1, test.Name(), call)
	if err != nil {
		return fmt.Errorf("rollback: RunInProcesses cannot start another process: %w", err)
	}
	err = t.run(others)
	theirs := others.wait()
	if err == nil || errors.Is(err, errProcessEnded) {
		return theirs
	}
	return err
}

// exitWith ends a following process, so that the rest of its test does not run.
func exitWith(v verdict) {
	data, _ := json.Marshal(v) // numbers and strings
	if err := os.WriteFile(os.Getenv(verdictVariable), data, 0o600); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// processes are the ones that follow a trial. A nil one stands for none.
type processes struct {
	dir string // their verdicts and temporary files
	all []*process
}

type process struct {
	cmd     *exec.Cmd
	input   io.WriteCloser
	output  bytes.Buffer
	verdict string
}

var errProcessEnded = errors.New("another process has ended")

func startProcesses(count int, test, call string) (*processes, error) {
	binary, err := os.Executable()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "framelock-sync")
	if err != nil {
		return nil, err
	}
	others := &processes{dir: dir}
	for i := range count {
		p := &process{cmd: exec.Command(binary, argumentsFor(test)...), verdict: filepath.Join(dir, strconv.Itoa(i))}
		p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr = startDir, &p.output, &p.output
		p.cmd.Env = append(p.cmd.Environ(), callVariable+"="+call, verdictVariable+"="+p.verdict, "TMPDIR="+dir)
		p.input, err = p.cmd.StdinPipe()
		if err == nil {
			err = p.cmd.Start()
		}
		if err != nil {
			_ = others.wait() // they were sent nothing to judge
			return nil, err
		}
		others.all = append(others.all, p)
	}
	return others, nil
}

// argumentsFor selects one test. It keeps the test's own flags, and drops those of package testing,
// which name the files that this process writes.
func argumentsFor(test string) []string {
	args := []string{"-test.run=^" + strings.ReplaceAll(regexp.QuoteMeta(test), "/", "$/^") + "$"}
	for _, arg := range os.Args[1:] {
		if !strings.HasPrefix(arg, "-test.") || strings.HasPrefix(arg, "-test.short") {
			args = append(args, arg)
		}
	}
	return args
}

// send gives every process a cue, and the state that it must lead to.
func (ps *processes) send(c cue, state []byte) error {
	if ps == nil {
		return nil
	}
	message := c.encode(state)
	var ended error
	for _, p := range ps.all {
		if _, err := p.input.Write(message); err != nil {
			ended = errProcessEnded
		}
	}
	return ended
}

// wait lets the processes finish, and returns the earliest fault that one found.
func (ps *processes) wait() error {
	defer os.RemoveAll(ps.dir)
	var first verdict
	for _, p := range ps.all {
		if v := p.wait(); v.err() != nil && (first.err() == nil || v.Cues < first.Cues) {
			first = v
		}
	}
	return first.err()
}

func (p *process) wait() (v verdict) {
	_ = p.input.Close() // the process may have ended already
	_ = p.cmd.Wait()    // the verdict says more than the status
	data, err := os.ReadFile(p.verdict)
	if err == nil {
		err = json.Unmarshal(data, &v)
	}
	if err != nil {
		v.Failure = fmt.Sprintf("it ended (%v) with no verdict; the test must come to RunInProcesses in the same way each time. It printed:\n%s",
			p.cmd.ProcessState, &p.output)
	}
	return v
}
