//go:build !js

package main

import (
	"io"
	"os"
	"time"
)

func frames() <-chan time.Time { return time.Tick(time.Second / 60) }

// finishOrder closes when standard input does.
func finishOrder() <-chan struct{} {
	order := make(chan struct{})
	go func() {
		defer close(order)
		_, _ = io.Copy(io.Discard, os.Stdin)
	}()
	return order
}

func linger() {}

func onPageHide(func()) {}
