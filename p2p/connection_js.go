package p2p

import (
	"strings"
	"syscall/js"

	"github.com/pion/webrtc/v4"
)

// maxBuffered is how far a link may fall behind before Send drops. A browser counts only what its
// congestion window has not let out yet, and inputs wait behind all of it.
const maxBuffered = 64 << 10

type platform struct{ onCandidate, onCandidateError js.Func }

// create passes on each candidate in the browser's own words. pion's copy lacks the network's cost,
// which Chromium also learns from checks: it would then take a relay for cheaper than a direct path.
func (c *connection) create(settings webrtc.Configuration, config connectionConfig) (err error) {
	if c.pc, err = webrtc.NewPeerConnection(settings); err != nil {
		return err
	}
	c.onCandidate = js.FuncOf(func(_ js.Value, args []js.Value) any {
		if candidate := args[0].Get("candidate"); candidate.Truthy() {
			if text := candidate.Get("candidate").String(); strings.Contains(strings.ToLower(text), " udp ") {
				config.onCandidate(c, text)
			}
		}
		return nil
	})
	c.onCandidateError = js.FuncOf(func(_ js.Value, args []js.Value) any {
		const unreachable = 701 // the browser's own code; lower ones are the server's
		code := args[0].Get("errorCode").Int()
		if code < unreachable && isRelay(args[0].Get("url").String()) {
			config.onRelayFailure(relayRefusal(code))
		}
		return nil
	})
	c.pc.JSValue().Set("onicecandidate", c.onCandidate)
	c.pc.JSValue().Set("onicecandidateerror", c.onCandidateError)
	return nil
}

func (*connection) described() {}

// prepareChannel spares each message a trip through a Blob, which is older Firefox's default.
func prepareChannel(channel *webrtc.DataChannel) { channel.JSValue().Set("binaryType", "arraybuffer") }

// relayed asks the browser's statistics, which pion does not wrap.
func (c *connection) relayed() bool {
	report := settled(c.pc.JSValue().Call("getStats"))
	if report.Get("values").IsUndefined() {
		return false // an exception
	}
	all := js.Global().Get("Array").Call("from", report.Call("values"))
	for i := range all.Length() {
		pair := all.Index(i)
		if id := pair.Get("selectedCandidatePairId"); id.Truthy() {
			pair = report.Call("get", id)
		} else if !pair.Get("selected").Truthy() { // Firefox marks the pair itself
			continue
		}
		isRelay := func(end string) bool {
			candidate := report.Call("get", pair.Get(end))
			return candidate.Truthy() && candidate.Get("candidateType").String() == "relay"
		}
		return pair.Truthy() && (isRelay("localCandidateId") || isRelay("remoteCandidateId"))
	}
	return false
}

// close closes the channels too, since that is what releases their callbacks.
func (c *connection) close() {
	for _, channel := range []*webrtc.DataChannel{c.packets, c.pings} {
		if channel != nil {
			_ = channel.Close()
		}
	}
	_ = c.pc.Close()
	c.pc.JSValue().Set("onicecandidate", js.Null())
	c.pc.JSValue().Set("onicecandidateerror", js.Null())
	c.onCandidate.Release()
	c.onCandidateError.Release()
}
