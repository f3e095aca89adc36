package signaling

import "github.com/coder/websocket"

// A browser accepts no connections. The package builds there so that one program can serve
// natively and play in a page.
func meterControlFrames(*websocket.AcceptOptions, func() bool) {}
