package main

import (
	"syscall/js"
	"time"
)

// frames ticks with the page's frame callback, as a game's loop does, and each second without it.
func frames() <-chan time.Time {
	ticks := make(chan time.Time, 1)
	tick := func() {
		select {
		case ticks <- time.Now():
		default:
		}
	}
	var onFrame js.Func
	onFrame = js.FuncOf(func(js.Value, []js.Value) any {
		js.Global().Call("requestAnimationFrame", onFrame)
		tick()
		return nil
	})
	js.Global().Call("requestAnimationFrame", onFrame)
	go func() {
		for range time.Tick(time.Second) {
			tick()
		}
	}()
	return ticks
}

// finishOrder closes when the page calls finish().
func finishOrder() <-chan struct{} {
	order := make(chan struct{})
	js.Global().Set("finish", js.FuncOf(func(js.Value, []js.Value) any {
		close(order)
		return nil
	}))
	return order
}

// linger keeps the program alive, as a page's is, so that a callback after Close shows on the console.
func linger() { select {} }

func onPageHide(do func()) {
	js.Global().Call("addEventListener", "pagehide", js.FuncOf(func(js.Value, []js.Value) any {
		do()
		return nil
	}))
}
