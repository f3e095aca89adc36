//go:build slow && linux

package lab

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"

	"github.com/framelock-go/framelock/internal/testkit/need"
	"github.com/framelock-go/framelock/p2p/internal/nettest"
	"github.com/framelock-go/framelock/p2p/internal/protocol"
	"github.com/framelock-go/framelock/p2p/internal/trial"
)

const page = `<!doctype html><title>peer</title><link rel="icon" href="data:,"><script src="wasm_exec.js"></script>
<script type="module">
if (window.dump) console.log = (line) => dump(line + "\n"); // Firefox then prints it
const go = new Go();
go.argv = ["peer", new URLSearchParams(location.search).get("job")];
go.run((await WebAssembly.instantiateStreaming(fetch("peer.wasm"), go.importObject)).instance);
</script>`

// site is a signaling server, and the page that plays through it.
type site struct {
	*server
	page string
}

// browserTurns lets two tests have browsers at once. More would only starve each other's handshakes.
var browserTurns = make(chan struct{}, 2)

func (h *host) site(flags ...string) site {
	browserTurns <- struct{}{}
	h.tb.Cleanup(func() { <-browserTurns })
	goroot, err := exec.Command("go", "env", "GOROOT").Output()
	require.NoError(h.tb, err)
	mux := http.NewServeMux()
	mux.Handle("/peer.wasm", http.FileServer(http.Dir(filepath.Dir(wasm(h.tb)))))
	mux.Handle("/wasm_exec.js", http.FileServer(http.Dir(filepath.Join(strings.TrimSpace(string(goroot)), "lib", "wasm"))))
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, page) })
	page := h.web(h.addr, mux)
	return site{h.serve(append(flags, "-origins", "*:"+portOf(page))...), page}
}

func portOf(url string) string { return url[strings.LastIndex(url, ":")+1:] }

func (s site) link(job trial.Job) string {
	return s.page + "/?job=" + url.QueryEscape(string(protocol.Encode(job)))
}

// tab is the program peer in a Chromium of its own.
type tab struct {
	*peer
	ctx context.Context
}

// browse starts a Chromium as a player has it: it throttles hidden tabs, and hides its address
// behind an mDNS name. chromedp's default options turn the throttling off.
func (h *host) browse(s site, job trial.Job) tab {
	nsenter := need.Program(h.tb, "nsenter")
	allocator, stopAllocator := chromedp.NewExecAllocator(context.Background(),
		chromedp.ExecPath(need.Chromium(h.tb)), chromedp.Headless, chromedp.DisableGPU, chromedp.NoFirstRun,
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("ignore-certificate-errors", true), // the tests' are their own
		chromedp.Flag("disable-background-networking", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 203.0.113.*, EXCLUDE 2001:db8:*"),
		chromedp.ModifyCmdFunc(func(cmd *exec.Cmd) {
			cmd.Path, cmd.Args = nsenter, append([]string{nsenter, fmt.Sprintf("--net=/proc/%d/ns/net", h.thread)}, cmd.Args...)
			cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
		}))
	ctx, stopBrowser := chromedp.NewContext(allocator)
	t := tab{newPeer(h.tb, "Chromium at "+h.addr.String()), ctx}
	var listening sync.WaitGroup
	h.tb.Cleanup(func() {
		stopBrowser()
		stopAllocator()
		listening.Wait()
	})
	require.NoError(h.tb, chromedp.Do(ctx))
	console := chromedp.Console(ctx)
	listening.Go(func() {
		for message, err := range console {
			if err != nil {
				return
			}
			assert.False(h.tb, message.IsException() || (message.Type == chromedp.ConsoleError && message.Source != "network"), "on the console: %v", message)
			t.hear(message.Text)
		}
	})
	require.NoError(h.tb, chromedp.Do(ctx, chromedp.Navigate(s.link(job))))
	t.finish = func() { t.eval("finish(), ''") }
	return t
}

func (t tab) eval(expression string) string {
	result, err := chromedp.Run(t.ctx, chromedp.Evaluate[string](expression, chromedp.EvalAwaitPromise))
	require.NoError(t.tb, err)
	return result
}

// hide minimises the window, and returns once the page has lost its frame callback.
func (t tab) hide() {
	window, err := chromedp.Call(t.ctx, browser.GetWindowForTarget, browser.GetWindowForTargetParams{})
	require.NoError(t.tb, err)
	_, err = chromedp.Call(t.ctx, browser.SetWindowBounds, browser.SetWindowBoundsParams{
		WindowID: window.WindowID, Bounds: &browser.Bounds{WindowState: browser.WindowStateMinimized},
	})
	require.NoError(t.tb, err)
	nettest.Until(t.tb, "the tab is hidden", func() bool { return t.eval("document.visibilityState") == "hidden" })
	t.eval("window.drawn = window.timers = 0, requestAnimationFrame(() => drawn++), setInterval(() => timers++, 16), ''")
}

// settleOnRelay waits for the peer to say so: a browser reports its path a moment late.
func (p *peer) settleOnRelay() {
	p.tb.Helper()
	p.await("is relayed", func(r trial.Report) bool { return r.Relayed })
}

func hiddenTab(tb testing.TB) (hidden tab, other *peer) {
	n := newInternet(tb, nearby)
	s := n.public().site()
	job := duel(s.url, "hidden")
	hidden, other = n.home(ordinary).browse(s, job), n.home(ordinary).play(job)
	other.advance(30)
	hidden.hide()
	return hidden, other
}

// A loop that did not wake for packets would update about once for each of the page's timers.
func TestAHiddenTabUpdatesForEachPacket(t *testing.T) {
	t.Parallel()
	const updates = 300
	hidden, other := hiddenTab(t)
	before := hidden.latest.Load().Updates
	hidden.await("goes on updating", func(r trial.Report) bool { return r.Updates > before+updates })
	assert.Equal(t, "hidden, no frames, few timers", hidden.eval(fmt.Sprintf(
		"`${document.visibilityState}, ${drawn || 'no'} frames, ${timers < %d ? 'few' : timers} timers`", updates/3)))
	agree(other, hidden.peer)
}

func BenchmarkHiddenTab(b *testing.B) {
	_, other := hiddenTab(b)
	for b.Loop() {
		from := *other.latest.Load()
		to := other.await("plays on", func(r trial.Report) bool { return r.At >= from.At+30*time.Second })
		b.ReportMetric(float64(to.Frame-from.Frame)/(to.At-from.At).Seconds(), "frames/s")
	}
}

func TestChromiumPlaysANativePeerFromBehindItsMDNSName(t *testing.T) {
	t.Parallel()
	n := newInternet(t, nearby)
	s := n.public().site()
	job := withoutRelay(duel(s.url, "mixed"))
	tab := n.home(ordinary).browse(s, job)
	tab.entered()
	native := n.home(ordinary).play(job)
	tab.advance(60)
	assert.True(t, native.said(".local "), "Chromium did not hide its address")
	agree(tab.peer, native)
}

func TestChromiumPlaysASecondChromium(t *testing.T) {
	t.Parallel()
	for name, kind := range map[string]nat{"directly": ordinary, "through the relay": noUDP} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n := newInternet(t, nearby)
			s := n.public().site()
			job := duel(s.url, "browsers")
			if kind == ordinary {
				job = withoutRelay(job)
			}
			a, b := n.home(kind).browse(s, job), n.home(ordinary).browse(s, job)
			a.advance(60)
			if kind == noUDP {
				a.settleOnRelay()
				b.settleOnRelay()
			}
			b.hide()
			a.advance(60)
			agree(a.peer, b.peer)
		})
	}
}

func TestChromiumPlaysWhereOnlyHTTPSGetsOut(t *testing.T) {
	t.Parallel()
	n := newInternet(t, nearby)
	server := n.public()
	c := server.certify()
	s := server.site(append(c.flags(), "-listen", server.addr.String()+":443")...)
	job, office := duel(s.url, "office"), n.home(onlyHTTPS)
	office.router.sh("nft insert rule ip home through tcp dport %s accept", portOf(s.page)) // the page itself
	tab, native := office.browse(s, job), n.home(ordinary).trusting(c).play(job)
	tab.advance(60)
	agree(tab.peer, native)
}

func TestChromiumOnIPv6PlaysAPeerOnIPv4(t *testing.T) {
	t.Parallel()
	n := newInternet(t, nearby)
	s, overIPv4 := n.dualStackSite()
	tab, native := n.ipv6Only().browse(s, duel(s.url, "families")), n.home(ordinary).play(duel(overIPv4, "families"))
	tab.advance(60)
	agree(tab.peer, native)
}

// dualStackSite returns a site as seen over IPv6, and its server's URL over IPv4.
func (n *internet) dualStackSite() (s site, overIPv4 string) {
	server := n.public()
	overIPv4 = fmt.Sprintf("ws://%v:7350", server.addr)
	server.addr = n.addIPv6(server)
	s = server.site("-listen", ":7350")
	s.url = fmt.Sprintf("ws://[%v]:7350", server.addr)
	return s, overIPv4
}

func TestAClosingTabLeavesItsRoomAtOnce(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{
		"by its own word":            "''",
		"when it is too busy for it": "addEventListener('pagehide', () => { for (;;); }, {capture: true}), ''",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n := newInternet(t, weather{roundTrip: 100 * time.Millisecond}) // the page is gone before any answer comes
			s := n.public().site("-log-level", "debug")
			job := duel(s.url, "closing")
			tab, native := n.home(ordinary).browse(s, job), n.home(ordinary).play(job)
			native.advance(30)
			tab.eval(script)
			require.NoError(t, chromedp.Do(tab.ctx, chromedp.Navigate("chrome://version"))) // in another process, so the page's can be ended
			nettest.Until(t, "the server takes it for a goodbye", func() bool { return s.said("goodbye=true") })
		})
	}
}

func TestChromiumPlaysOnWhenItsAddressChanges(t *testing.T) {
	t.Parallel()
	n := newInternet(t, nearby)
	s := n.public().site()
	job, home := duel(s.url, "moving"), n.home(ordinary)
	native := n.home(ordinary).play(job)
	native.entered()
	tab := home.browse(s, job)
	native.advance(30)
	n.renumber(home.router)
	native.advance(90)
	assert.Greater(t, agree(native, tab.peer)[0].Pause, time.Second, "the change never cut the link")
}
