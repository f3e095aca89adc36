package bridge

import (
	"encoding/json"
	"syscall/js"
)

// None is the argument or result of a function that has none.
type None struct{}

var offered = map[string]any{}

// Func offers a function that returns at once, as game.call(name, argument). An error is thrown.
// It must not block: the page stands still until it returns.
func Func[In, Out any](name string, f func(In) (Out, error)) {
	offered[name] = js.FuncOf(func(_ js.Value, args []js.Value) any { return call(f, args[0].String()) })
}

// Act is Func for a function that has no result.
func Act[In any](name string, f func(In) error) {
	Func(name, func(in In) (None, error) { return None{}, f(in) })
}

// Bytes offers data that is too large for JSON, as game.bytes(name), which returns a copy.
func Bytes(name string, f func() []byte) {
	offered[name] = js.FuncOf(func(js.Value, []js.Value) any {
		data := f()
		array := js.Global().Get("Uint8Array").New(len(data))
		js.CopyBytesToJS(array, data)
		return array
	})
}

// Serve hands the offered functions to the page, and never returns.
func Serve() {
	js.Global().Call("framelockReady", offered)
	select {}
}

// SignalingURL returns the address of the signaling server that came with the page.
func SignalingURL() string { return js.Global().Get("location").Get("origin").String() + "/signal" }

// call returns the result as JSON, or an error after a "!". One string crosses to JavaScript far
// more cheaply than an object does, and this runs for every frame.
func call[In, Out any](f func(In) (Out, error), argument string) string {
	var (
		in   In
		out  Out
		text []byte
	)
	err := json.Unmarshal([]byte(argument), &in)
	if err == nil {
		out, err = f(in)
	}
	if err == nil {
		text, err = json.Marshal(out)
	}
	if err != nil {
		return "!" + err.Error()
	}
	return string(text)
}
