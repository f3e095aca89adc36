//go:build slow && linux

package lab

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/testkit/need"
	"github.com/framelock-go/framelock/p2p/internal/nettest"
	"github.com/framelock-go/framelock/p2p/internal/trial"
)

// firefoxSettings let the page print, and turn off Firefox's own traffic. WebRTC's stay as they come.
const firefoxSettings = `
user_pref("browser.dom.window.dump.enabled", true);
user_pref("network.proxy.type", 0);
user_pref("network.dns.disabled", true);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("app.update.enabled", false);
user_pref("app.normandy.enabled", false);
user_pref("browser.aboutwelcome.enabled", false);
user_pref("browser.preonboarding.enabled", false);
user_pref("browser.newtabpage.enabled", false);
user_pref("browser.region.network.url", "");
user_pref("browser.safebrowsing.malware.enabled", false);
user_pref("browser.safebrowsing.phishing.enabled", false);
user_pref("browser.shell.checkDefaultBrowser", false);
user_pref("browser.startup.homepage_override.mstone", "ignore");
user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("dom.push.connection.enabled", false);
user_pref("media.gmp-manager.updateEnabled", false);
`

// firefox runs the program peer in a Firefox of its own. Another peer must finish the match.
func (h *host) firefox(s site, job trial.Job) *peer {
	profile := h.tb.TempDir()
	require.NoError(h.tb, os.WriteFile(filepath.Join(profile, "user.js"), []byte(firefoxSettings), 0o600))
	h.env = append(h.env, "HOME="+profile)
	p := newPeer(h.tb, "Firefox at "+h.addr.String())
	h.start(p.hear, need.Program(h.tb, "firefox-esr"), "--headless", "--no-remote", "--profile", profile, s.link(job))
	return p
}

func TestFirefoxPlaysANativePeer(t *testing.T) {
	t.Parallel()
	for name, kind := range map[string]nat{"directly": ordinary, "through the relay": symmetric} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n := newInternet(t, nearby)
			s := n.public().site()
			job := duel(s.url, "mixed")
			var fox, native *peer
			if kind == ordinary { // and each of the two makes the offer once
				job = withoutRelay(job)
				fox = n.home(kind).firefox(s, job)
				fox.entered()
				native = n.home(kind).play(job)
			} else {
				native = n.home(kind).play(job)
				native.entered()
				fox = n.home(kind).firefox(s, job)
				fox.settleOnRelay()
			}
			fox.advance(60)
			agree(native, fox)
		})
	}
}

func TestFirefoxPlaysChromium(t *testing.T) {
	t.Parallel()
	n := newInternet(t, nearby)
	s := n.public().site()
	job := duel(s.url, "browsers")
	fox, tab := n.home(ordinary).firefox(s, job), n.home(ordinary).browse(s, job)
	fox.advance(60)
	agree(tab.peer, fox)
}

// outage is a Firefox that waits in a room, through a proxy whose server has just died.
type outage struct {
	fox           *peer
	dials, probes atomic.Int64 // since then
	end           func()       // starts the server again
}

func newOutage(tb testing.TB) *outage {
	n := newInternet(tb, nearby)
	server, o := n.public(), &outage{}
	listen := []string{"-listen", fmt.Sprintf("%v:7350", server.addr)}
	s := server.site(listen...)
	forwarder := server.forwarder(func() string { return s.url })
	front := server.web(server.addr, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Upgrade") != "" {
			o.dials.Add(1)
		} else {
			o.probes.Add(1)
		}
		forwarder.ServeHTTP(w, r)
	}))
	job := duel(front, "patient")
	job.Config.ConnectTimeout = time.Hour
	o.fox = n.home(ordinary).firefox(s, job)
	nettest.Until(tb, "Firefox has tried its probe", func() bool { return o.fox.said("the server answers probes") })
	o.dials.Store(0)
	o.probes.Store(0)
	s.kill()
	o.end = func() { server.serve(append(listen, "-origins", "*")...) }
	return o
}

func (o *outage) awaitReturn() {
	nettest.Until(o.fox.tb, "Firefox is back", func() bool { return o.fox.said("reconnected to the signaling server") })
}

// Each WebSocket that fails makes Firefox hold the next one back for longer.
func TestFirefoxWaitsOutAnOutageWithoutDialling(t *testing.T) {
	t.Parallel()
	o := newOutage(t)
	nettest.Until(t, "it has asked five times", func() bool { return o.dials.Load()+o.probes.Load() >= 5 })
	assert.LessOrEqual(t, o.dials.Load(), int64(1))
	o.end()
	o.awaitReturn()
}

// BenchmarkFirefoxReturns gives the time from the end of an outage of 70 s until Firefox is back in its room.
func BenchmarkFirefoxReturns(b *testing.B) {
	for b.Loop() {
		o := newOutage(b)
		time.Sleep(70 * time.Second)
		o.end()
		ended := time.Now()
		o.awaitReturn()
		b.ReportMetric(time.Since(ended).Seconds(), "s-to-return")
	}
}
