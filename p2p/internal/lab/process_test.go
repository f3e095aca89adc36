//go:build slow && linux

package lab

import (
	"bufio"
	"encoding/json"
	"io"
	"log"
	"net/http"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/testkit/need"
	"github.com/framelock-go/framelock/p2p"
	"github.com/framelock-go/framelock/p2p/internal/nettest"
	"github.com/framelock-go/framelock/p2p/internal/protocol"
	"github.com/framelock-go/framelock/p2p/internal/trial"
)

// programs is the folder of what the tests build, each once.
var (
	programs  string
	framelock = builder("framelock", "../../../cmd/framelock")
	native    = builder("peer", "../trial/peer")
	wasm      = builder("peer.wasm", "../trial/peer", "GOOS=js", "GOARCH=wasm")
	duelGame  = builder("duel", "../../../examples/duel")
	hostGame  = builder("host", "../../../examples/host")
)

// The main thread cannot end, so no host may have it.
func init() { runtime.LockOSThread() }

func TestMain(m *testing.M) {
	var err error
	if programs, err = os.MkdirTemp("", "lab"); err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(programs)
	m.Run()
}

func builder(name, source string, env ...string) func(testing.TB) string {
	build := sync.OnceValues(func() ([]byte, error) {
		cmd := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", filepath.Join(programs, name), source)
		cmd.Env = append(os.Environ(), env...)
		return cmd.CombinedOutput()
	})
	return func(tb testing.TB) string {
		output, err := build()
		require.NoError(tb, err, "%s", output)
		return filepath.Join(programs, name)
	}
}

// process is a program that runs until the test ends, at the latest.
type process struct {
	*exec.Cmd
	stdin         io.Closer
	exited        func() error
	killed, ended atomic.Bool
	transcript
}

// transcript is the lines that a program has printed.
type transcript struct{ lines sync.Map }

// find returns a line that holds a text, or "".
func (t *transcript) find(text string) string {
	for line := range t.lines.Range {
		if strings.Contains(line.(string), text) {
			return line.(string)
		}
	}
	return ""
}

func (t *transcript) said(text string) bool { return t.find(text) != "" }

// start runs a program on the host, and passes on each line that it prints.
func (h *host) start(line func(string), program string, args ...string) *process {
	cmd := exec.Command(program, args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
	cmd.Env = slices.Concat(os.Environ(), []string{"NO_PROXY=*"}, h.env)
	stdin, err := cmd.StdinPipe()
	require.NoError(h.tb, err)
	stdout, err := cmd.StdoutPipe()
	require.NoError(h.tb, err)
	cmd.Stderr = cmd.Stdout
	require.NoError(h.tb, h.do(cmd.Start))
	p := &process{Cmd: cmd, stdin: stdin}
	p.exited = sync.OnceValue(func() error {
		for lines := bufio.NewScanner(stdout); lines.Scan(); {
			line(lines.Text())
			if !strings.HasPrefix(lines.Text(), "{") { // a peer's reports are many
				p.lines.Store(lines.Text(), true)
			}
		}
		defer p.ended.Store(true)
		return cmd.Wait()
	})
	go p.exited() //nolint:errcheck // whoever cares calls it again
	h.tb.Cleanup(p.kill)
	return p
}

// run is start for a program whose lines go to the test's log.
func (h *host) run(program string, args ...string) *process {
	return h.start(func(line string) { h.tb.Logf("%s: %s", filepath.Base(program), line) }, need.Program(h.tb, program), args...)
}

func (p *process) kill() {
	p.killed.Store(true)
	if !p.ended.Load() {
		_ = syscall.Kill(-p.Process.Pid, syscall.SIGKILL) // with its children, which hold its output open
	}
	_ = p.exited()
}

// server is a `framelock serve`.
type server struct {
	*process
	url      string
	client   *http.Client
	troubled atomic.Bool // it has logged an error
}

func (h *host) serve(flags ...string) *server {
	urls := make(chan string, 1)
	s := &server{client: &http.Client{Transport: &http.Transport{DialContext: h.dial, DisableKeepAlives: true}}}
	s.process = h.start(func(line string) {
		h.tb.Log("server:", line)
		if strings.Contains(line, "level=ERROR") {
			s.troubled.Store(true)
		}
		if _, rest, ok := strings.Cut(line, "msg=listening url="); ok {
			urls <- strings.Fields(rest)[0]
		}
	}, framelock(h.tb), append([]string{"serve", "-listen", netip.AddrPortFrom(h.addr, 0).String()}, flags...)...)
	nettest.Until(h.tb, "the server listens", func() bool { return len(urls) > 0 })
	s.url = <-urls
	return s
}

// get returns a page of a server on loopback.
func (s *server) get(path string) string {
	response, err := s.client.Get("http" + strings.TrimPrefix(s.url, "ws") + path)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body) // a short one fails whatever reads it
	return string(body)
}

func (s *server) metrics() map[string]float64 {
	values := map[string]float64{}
	for line := range strings.Lines(s.get("/metrics")) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		values[name], _ = strconv.ParseFloat(value, 64) // a comment gives 0
	}
	return values
}

// peer is the program peer, native or in a browser.
type peer struct {
	tb         testing.TB
	name       string
	latest     atomic.Pointer[trial.Report]
	finish     func() // has it end the match for everyone
	kill       func()
	transcript // its other lines
}

func newPeer(tb testing.TB, name string) *peer {
	p := &peer{tb: tb, name: name}
	p.latest.Store(&trial.Report{})
	return p
}

func (h *host) play(job trial.Job) *peer {
	p := newPeer(h.tb, h.addr.String())
	running := h.start(p.hear, native(h.tb), string(protocol.Encode(job)))
	p.finish, p.kill = func() { require.NoError(h.tb, running.stdin.Close()) }, running.kill
	return p
}

func (p *peer) hear(line string) {
	var report trial.Report
	if json.Unmarshal([]byte(line), &report) == nil {
		p.latest.Store(&report)
	} else {
		p.tb.Logf("%s: %s", p.name, line)
		p.lines.Store(line, true)
	}
}

func (p *peer) entered() {
	p.tb.Helper()
	p.await("enters", func(trial.Report) bool { return p.said("p2p: entered") })
}

// await returns the first report for which a condition holds, and fails the test if the peer fails first.
func (p *peer) await(what string, holds func(trial.Report) bool) (report trial.Report) {
	p.tb.Helper()
	nettest.Until(p.tb, p.name+" "+what, func() bool {
		report = *p.latest.Load()
		if holds(report) {
			return true
		}
		require.Empty(p.tb, report.Error+report.Result, "%s ended before it %s: %+v", p.name, what, report)
		return false
	})
	return report
}

// advance returns once the peer has confirmed so many frames more.
func (p *peer) advance(frames int64) trial.Report {
	p.tb.Helper()
	goal := p.latest.Load().Frame + frames
	return p.await("plays on", func(r trial.Report) bool { return r.Frame >= goal })
}

// agree finishes the match, which must end on one hash with nobody lost, and returns each side's last report.
func agree(peers ...*peer) []trial.Report {
	peers[0].tb.Helper()
	reports := end(peers...)
	for _, report := range reports {
		assert.Empty(peers[0].tb, report.Left)
	}
	return reports
}

// end is agree for a match that may have lost players.
func end(peers ...*peer) (reports []trial.Report) {
	peers[0].tb.Helper()
	peers[0].finish()
	for _, p := range peers {
		report := p.await("finishes", func(r trial.Report) bool { return r.Result != "" })
		reports = append(reports, report)
		assert.Equal(p.tb, reports[0].Result, report.Result)
		p.tb.Logf("%s: %+v", p.name, report)
	}
	return reports
}

// duel lifts the timeouts, so that a test's result does not hang on how busy the machine is.
func duel(url, room string) trial.Job {
	return trial.Job{Config: p2p.Config{URL: url, Room: room, Size: 2, ConnectTimeout: nettest.Patience}, Timeout: nettest.Patience}
}

// withoutRelay leaves a job only the server's STUN. A match then proves a direct path, whereas on
// a busy machine a relay may win the race against one.
func withoutRelay(job trial.Job) trial.Job {
	_, server, _ := strings.Cut(job.Config.URL, "://")
	job.Config.ICEServers = []p2p.ICEServer{{URLs: []string{"stun:" + server}}}
	return job
}

// certificate is one for a host's address, in files.
type certificate struct {
	cert, key string
	client    *http.Client // trusts it
}

func (h *host) certify() certificate {
	dir := h.tb.TempDir()
	c := certificate{cert: filepath.Join(dir, "cert"), key: filepath.Join(dir, "key")}
	c.client = nettest.Certify(h.tb, c.cert, c.key, h.addr)
	return c
}

func (c certificate) flags() []string { return []string{"-tls-cert", c.cert, "-tls-key", c.key} }

// trusting has the host's programs trust the certificate.
func (h *host) trusting(c certificate) *host {
	h.env = append(h.env, "SSL_CERT_FILE="+c.cert)
	return h
}

// failure returns why the peer gave up.
func (p *peer) failure() string {
	p.tb.Helper()
	return p.await("gives up", func(r trial.Report) bool { return r.Error != "" }).Error
}
