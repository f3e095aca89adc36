package online

import "github.com/framelock-go/framelock/examples/internal/bridge"

// Offer gives the page the functions that room.js calls. Leave is the page's own, which calls
// [Room.Leave] and ends any other match.
func (r *Room[S, I]) Offer(leave func()) {
	r.URL = bridge.SignalingURL()
	bridge.Act("enter", func(seat Seat) error { r.Enter(seat); return nil })
	bridge.Act("share", r.Share)
	bridge.Act("ready", func(ready bool) error { r.Ready(ready); return nil })
	bridge.Act("leave", func(bridge.None) error { leave(); return nil })
	bridge.Bytes("desyncReport", func() []byte { return r.Match.DesyncReport })
}
