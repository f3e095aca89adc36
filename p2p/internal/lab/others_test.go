//go:build slow && linux

package lab

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/p2p"
	"github.com/framelock-go/framelock/p2p/internal/nettest"
	"github.com/framelock-go/framelock/p2p/internal/protocol"
	"github.com/framelock-go/framelock/p2p/internal/trial"
)

// coturn is another maker's relay.
type coturn struct {
	*process
	host        *host
	certificate certificate
}

func (h *host) coturn() coturn {
	c := coturn{host: h, certificate: h.certify()}
	dir := h.tb.TempDir()
	c.process = h.run("turnserver", "-n", "--no-cli", "--log-file", "stdout", "--pidfile", filepath.Join(dir, "pid"), "--db", filepath.Join(dir, "db"),
		"--listening-ip", h.addr.String(), "--relay-ip", h.addr.String(), "--relay-threads", "1",
		"--lt-cred-mech", "--realm", "test", "--user", "ann:secret", "--cert", c.certificate.cert, "--pkey", c.certificate.key,
		"--denied-peer-ip", "192.168.0.0-192.168.255.255")
	h.awaitPort(h.addr.String() + ":3478")
	h.awaitPort(h.addr.String() + ":5349")
	return c
}

// through sends a job's peer to the relay by a URL, in which HOST stands for its address.
func (c coturn) through(url, password string, job trial.Job) trial.Job {
	url = strings.Replace(url, "HOST", c.host.addr.String(), 1)
	job.Config.ICEServers = []p2p.ICEServer{{URLs: []string{url}, Username: "ann", Credential: password}}
	return job
}

func TestPeersPlayThroughCoturnAndNeverAskItForAPrivateAddress(t *testing.T) {
	t.Parallel()
	for name, url := range map[string]string{
		"UDP": "turn:HOST", "TCP": "turn:HOST?transport=tcp", "TLS": "turns:HOST", "DTLS": "turns:HOST?transport=udp",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n := newInternet(t, nearby)
			relay := n.public().coturn()
			job := relay.through(url, "secret", duel(n.public().serve("-no-relay").url, "coturn"))
			a, b := n.home(symmetric).trusting(relay.certificate).play(job), n.home(symmetric).trusting(relay.certificate).play(job)
			a.advance(60)
			agree(a, b)
			assert.Empty(t, relay.find("denied in the range"), "each such question holds up the checks for a round trip")
		})
	}
}

func TestPeersOnOneMachineReachAnOutsideRelay(t *testing.T) {
	t.Parallel()
	n := newInternet(t, nearby)
	relay, h := n.public().coturn(), n.home(ordinary)
	plain := duel(h.serve("-listen", "127.0.0.1:0", "-no-relay").url, "local")
	hidden := relay.through("turn:HOST", "secret", plain)
	hidden.Config.RelayOnly = true
	plain.Config.ICEServers = []p2p.ICEServer{{URLs: []string{"stun:" + relay.host.addr.String()}}}
	a, b := h.play(hidden), h.play(plain)
	a.advance(30)
	agree(a, b)
}

func TestAFailedJoinSaysWhatIsWrongWithTheRelay(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ url, password, want string }{
		"the password":         {"turn:HOST", "wrong", "the relay refuses this peer's Username or Credential"},
		"the certificate":      {"turns:HOST", "secret", "the relay's certificate is not accepted: .*unknown authority"},
		"the same, under DTLS": {"turns:HOST?transport=udp", "secret", "the relay's certificate is not accepted: .*unknown authority"},
		"the port":             {"turn:HOST:9?transport=tcp", "secret", "the relay cannot be reached"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n := newInternet(t, nearby)
			job := n.public().coturn().through(c.url, c.password, duel(n.public().serve("-no-relay").url, "refused"))
			assert.Regexp(t, c.want, whyNoLink(n.home(symmetric), n.home(symmetric), job))
		})
	}
}

// nginx runs the manual's block, with the test's certificate in place of the manual's.
func (h *host) nginx(c certificate) {
	manual, err := os.ReadFile("../../../docs/server.md")
	require.NoError(h.tb, err)
	block := regexp.MustCompile("(?s)```nginx\n(.*?)```").FindSubmatch(manual)
	require.NotNil(h.tb, block)
	site := strings.NewReplacer("/etc/ssl/game/fullchain.pem", c.cert, "/etc/ssl/game/privkey.pem", c.key).Replace(string(block[1]))
	dir := h.tb.TempDir()
	config := "daemon off; master_process off; pid pid; events {}\nhttp { access_log off;\n" + site + "}\n"
	require.NoError(h.tb, os.WriteFile(filepath.Join(dir, "nginx.conf"), []byte(config), 0o600))
	h.run("nginx", "-p", dir, "-c", "nginx.conf", "-e", "stderr")
	h.awaitPort(h.addr.String() + ":443")
}

func TestTheManualsNginxBlockLeadsToTheServer(t *testing.T) {
	t.Parallel()
	n := newInternet(t, nearby)
	server, visitor := n.public(), n.public()
	c := server.certify()
	s := server.serve("-listen", "127.0.0.1:7350", "-proxies", "127.0.0.1", "-relay-listen", ":3478", "-public-ip", server.addr.String(), "-log-level", "debug")
	server.nginx(c)
	site := "https://" + server.addr.String()
	job := duel(site+"/signal", "proxied")

	c.client.Transport.(*http.Transport).DialContext = visitor.dial
	visit := func(origin string) error {
		options := &websocket.DialOptions{HTTPClient: c.client, HTTPHeader: http.Header{"Origin": {origin}}}
		client, err := nettest.Dial(nettest.Context(t), job.Config.URL, protocol.Hello{NewCode: true, Size: 2}, options)
		if err == nil {
			_ = client.CloseNow()
		}
		return err
	}
	require.NoError(t, visit(site))
	require.ErrorIs(t, visit("http://localhost:3000"), p2p.ErrDenied)
	nettest.Until(t, "the server logs the visitor's own address", func() bool { return s.said(fmt.Sprint("addr=", visitor.addr)) })

	a, b := n.home(symmetric).trusting(c).play(job), n.home(symmetric).trusting(c).play(job)
	a.advance(30)
	agree(a, b)
}
