//go:build slow && !js

// Package browsertest plays an example's page in headless Chromium, with real keys and a real mouse.
// Any error on a tab's console fails the test.
//
// Such tests build the wasm, so they go behind the build tag slow. Name them TestPage…, which is how
// CI finds them. With -shots DIR they save their screenshots.
package browsertest

import (
	"context"
	"flag"
	"net/http"
	"net/http/httptest"
	"os"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/examples/internal/site"
	"github.com/framelock-go/framelock/internal/testkit/need"
)

var shots = flag.String("shots", "", "save the pages' screenshots in this `folder`")

// Browser is a Chromium, and a server on loopback with one page.
type Browser struct {
	URL string // of the page

	t    *testing.T
	ctx  context.Context
	tabs []*Tab

	closeSignaling func() error
	stopped        atomic.Bool
}

// Start serves the page and starts a browser, both until the test ends.
func Start(t *testing.T, page site.Page) *Browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(need.Chromium(t)), chromedp.DisableGPU,
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // it refuses to start as root otherwise
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("mute-audio", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("allow-loopback-in-peer-connection", true),
		chromedp.Flag("disable-features", "WebRtcHideLocalIpsWithMdns,Translate"),
	)
	handler, closeSignaling, err := page.Handler(t.Context())
	require.NoError(t, err)
	b := &Browser{t: t, closeSignaling: closeSignaling}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if b.stopped.Load() {
			panic(http.ErrAbortHandler)
		}
		handler.ServeHTTP(w, r)
	}))
	allocator, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, stopBrowser := chromedp.NewContext(allocator)
	t.Cleanup(func() {
		stopBrowser()
		stopAllocator()
		b.StopServer()
		server.Close()
	})
	require.NoError(t, chromedp.Do(ctx))
	b.URL, b.ctx = server.URL+"/", ctx
	return b
}

// StopServer has the server hang up on everyone from now on. It keeps its port, which another test
// might otherwise take.
func (b *Browser) StopServer() {
	if !b.stopped.Swap(true) {
		_ = b.closeSignaling()
	}
}

// stoppableClock replaces the clock that a page and its Go half read.
const stoppableClock = `{
	const real = performance.now.bind(performance);
	let behind = 0, stoppedAt = null;
	performance.now = () => stoppedAt ?? real() - behind;
	window.stopClock = () => (stoppedAt = performance.now());
	window.startClock = () => ([behind, stoppedAt] = [real() - stoppedAt, null]);
	0;
}`

func (b *Browser) setClocks(call string) {
	b.t.Helper()
	for _, tab := range b.tabs {
		if tab.ctx.Err() == nil {
			run(tab, chromedp.Evaluate[int](call+", 0")) // not Eval, whose promise a tab that a test has frozen never settles
		}
	}
}
