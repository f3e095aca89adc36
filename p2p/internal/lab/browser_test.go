//go:build slow && linux

package lab

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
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
const go = new Go();
go.argv = ["peer", new URLSearchParams(location.search).get("job")];
go.run((await WebAssembly.instantiateStreaming(fetch("peer.wasm"), go.importObject)).instance);
</script>`

// site is a signaling server, and the page that plays through it.
type site struct{ page, server string }

func (h *host) site() site {
	goroot, err := exec.Command("go", "env", "GOROOT").Output()
	require.NoError(h.tb, err)
	mux := http.NewServeMux()
	mux.Handle("/peer.wasm", http.FileServer(http.Dir(filepath.Dir(wasm(h.tb)))))
	mux.Handle("/wasm_exec.js", http.FileServer(http.Dir(filepath.Join(strings.TrimSpace(string(goroot)), "lib", "wasm"))))
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, page) })
	web := &httptest.Server{Config: &http.Server{Handler: mux}}
	require.NoError(h.tb, h.do(func() (err error) {
		web.Listener, err = net.Listen("tcp", h.addr.String()+":0")
		return err
	}))
	web.Start()
	h.tb.Cleanup(web.Close)
	return site{page: web.URL, server: h.serve("-origins", web.Listener.Addr().String()).url}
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
		chromedp.Flag("disable-background-networking", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 203.0.113.*"),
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
	require.NoError(h.tb, chromedp.Do(ctx, chromedp.Navigate(s.page+"/?job="+url.QueryEscape(string(protocol.Encode(job))))))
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

// rate returns the frames a second that the peer confirms over the coming span.
func (p *peer) rate(span time.Duration) float64 {
	from := *p.latest.Load()
	to := p.await("plays on", func(r trial.Report) bool { return r.At >= from.At+span })
	rate := float64(to.Frame-from.Frame) / (to.At - from.At).Seconds()
	p.tb.Logf("%s: %.1f frames a second over %v", p.name, rate, span)
	return rate
}

// settleOn waits for a kind of path: a browser may start on the relay, and then find a better one.
func (p *peer) settleOn(relayed bool) {
	p.tb.Helper()
	p.await(fmt.Sprint("has Relayed ", relayed), func(r trial.Report) bool { return r.Relayed == relayed })
}

// The one test that asserts a speed: a loop that does not wake for packets gets a quarter of it.
// It is not parallel, so that it has the machine to itself.
func TestAHiddenTabKeepsTheMatchAtFullSpeed(t *testing.T) {
	const span = 30 * time.Second
	n := newInternet(t, nearby)
	s := n.public().site()
	job := duel(s.server, "hidden")
	hidden, other := n.home(ordinary).browse(s, job), n.home(ordinary).play(job)
	other.advance(30)
	hidden.hide()
	assert.GreaterOrEqual(t, other.rate(span), 55.0)
	assert.Equal(t, "hidden, no frames, few timers", hidden.eval(
		"`${document.visibilityState}, ${drawn || 'no'} frames, ${timers < 100 ? 'few' : timers} timers`"))
	agree(other, hidden.peer)
}

func TestChromiumPlaysANativePeer(t *testing.T) {
	t.Parallel()
	n := newInternet(t, nearby)
	s := n.public().site()
	job := duel(s.server, "mixed")
	tab := n.home(ordinary).browse(s, job)
	tab.entered()
	native := n.home(ordinary).play(job)
	tab.advance(60)
	tab.settleOn(false)
	native.settleOn(false)
	agree(tab.peer, native)
}

func TestChromiumPlaysASecondChromium(t *testing.T) {
	t.Parallel()
	for name, kind := range map[string]nat{"directly": ordinary, "through the relay": noUDP} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n := newInternet(t, nearby)
			s := n.public().site()
			job := duel(s.server, "browsers")
			a, b := n.home(kind).browse(s, job), n.home(ordinary).browse(s, job)
			a.advance(60)
			a.settleOn(kind == noUDP)
			b.settleOn(kind == noUDP)
			b.hide()
			a.advance(60)
			agree(a.peer, b.peer)
		})
	}
}

func TestChromiumPlaysOnWhenItsAddressChanges(t *testing.T) {
	t.Parallel()
	n := newInternet(t, nearby)
	s := n.public().site()
	job, home := duel(s.server, "moving"), n.home(ordinary)
	native := n.home(ordinary).play(job)
	native.entered()
	tab := home.browse(s, job)
	native.advance(30)
	n.renumber(home.router)
	native.advance(90)
	assert.Greater(t, agree(native, tab.peer)[0].Pause, time.Second, "the change never cut the link")
}
