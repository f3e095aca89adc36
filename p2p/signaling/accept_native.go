//go:build !js

package signaling

import (
	"context"

	"github.com/coder/websocket"
)

// meterControlFrames has each ping and pong pass take, since Read never returns them.
func meterControlFrames(options *websocket.AcceptOptions, take func() bool) {
	options.OnPingReceived = func(context.Context, []byte) bool { return take() }
	options.OnPongReceived = func(context.Context, []byte) { take() }
}
