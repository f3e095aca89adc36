package nettest

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/testkit/need"
)

// Redis is a real redis-server that keeps nothing on disk. It listens on a Unix socket, so that a
// restart cannot lose its port to another test.
type Redis struct {
	URL string

	t       testing.TB
	program string
	socket  string
	process *exec.Cmd
}

// StartRedis runs one until the test ends.
func StartRedis(t testing.TB) *Redis {
	program := need.Program(t, "redis-server")
	dir, err := os.MkdirTemp("", "redis") // t.TempDir can be too long for a socket's name
	require.NoError(t, err)
	r := &Redis{t: t, program: program, socket: filepath.Join(dir, "socket")}
	r.URL = "unix://" + r.socket
	t.Cleanup(func() {
		r.Kill()
		_ = os.RemoveAll(dir)
	})
	r.Start()
	return r
}

// Start starts it again, empty, after [Redis.Kill].
func (r *Redis) Start() {
	r.process = exec.Command(r.program, "--port", "0", "--unixsocket", r.socket, "--save", "", "--dir", filepath.Dir(r.socket))
	require.NoError(r.t, r.process.Start())
	Until(r.t, "Redis listens", func() bool {
		conn, err := net.Dial("unix", r.socket)
		return err == nil && conn.Close() == nil
	})
}

// Kill ends it without warning.
func (r *Redis) Kill() {
	if r.process.Process != nil && r.process.Process.Kill() == nil {
		_ = r.process.Wait() // it says only that it was killed
	}
}
