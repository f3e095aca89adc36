package p2p

import (
	"context"
	"errors"
	"net/url"
	"strings"
	"sync/atomic"
	"syscall/js"

	"github.com/framelock-go/framelock/p2p/internal/protocol"
)

// maxSkippedDials makes for a dial about once a minute whatever the probe says, in case the server
// is back and no longer answers probes. Firefox has forgotten the last failure by then.
const maxSkippedDials = 30

// serverProbe asks over plain HTTP whether the server is back. Firefox holds a new WebSocket back
// for longer after each one that failed, up to a minute, so a page must not find out by dialling.
type serverProbe struct {
	works   atomic.Bool // it was answered while the server was there; a page's policy may forbid it
	skipped int
}

// calibrate is called while the server is there.
func (p *serverProbe) calibrate(ctx context.Context, config Config, _ *socket) {
	if !p.works.Load() && answersProbe(ctx, config.URL) {
		p.works.Store(true)
		config.Logger.Debug("p2p: the server answers probes")
	}
}

// check returns an error if a dial would fail.
func (p *serverProbe) check(ctx context.Context, server string) error {
	if !p.works.Load() || p.skipped == maxSkippedDials || answersProbe(ctx, server) {
		p.skipped = 0
		return nil
	}
	p.skipped++
	return errors.New("it does not answer")
}

// answers reports whether the server is known to be there.
func (p *serverProbe) answers(ctx context.Context, server string) bool {
	return p.works.Load() && answersProbe(ctx, server)
}

func answersProbe(ctx context.Context, server string) bool {
	target, _ := url.Parse("http" + strings.TrimPrefix(server, "ws")) // Config.prepare has parsed it
	query := target.Query()
	query.Set(protocol.ProbeQuery, "")
	target.RawQuery = query.Encode()
	controller := js.Global().Get("AbortController").New()
	defer context.AfterFunc(ctx, func() { controller.Call("abort") })()
	options := map[string]any{"cache": "no-store", "signal": controller.Get("signal")}
	response := settled(js.Global().Call("fetch", target.String(), options))
	return response.Get("ok").Truthy()
}

// settled waits for a promise, and returns its value or what it threw.
func settled(promise js.Value) js.Value {
	result := make(chan js.Value, 1)
	settle := js.FuncOf(func(_ js.Value, args []js.Value) any {
		result <- args[0]
		return nil
	})
	defer settle.Release()
	promise.Call("then", settle, settle)
	return <-result
}
