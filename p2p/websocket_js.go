package p2p

import (
	"context"
	"errors"
	"fmt"
	"syscall/js"
)

// socket is the browser's WebSocket.
//
// coder/websocket wraps it too, but there CloseNow and a cancelled Read use close codes that
// browsers reject, so the socket stays open; Close on a dead connection holds a lock that the error
// callback then waits for, which stops the whole program; and messages that came just before the
// close, such as a refusal, may be lost.
type socket struct {
	ws      js.Value
	handler js.Func
	event   chan struct{}

	// js/wasm has one thread, and the callback does not block, so these need no lock.
	opened, closed bool
	messages       ring[string]
}

var socketEvents = []string{"onopen", "onmessage", "onclose"}

func dialSocket(ctx context.Context, url string, subprotocols []string) (_ *socket, err error) {
	defer func() {
		// The constructor throws on mixed content: a ws URL in an https page.
		if thrown := recover(); thrown != nil {
			err = fmt.Errorf("%v", thrown)
		}
	}()
	offered := make([]any, len(subprotocols))
	for i, subprotocol := range subprotocols {
		offered[i] = subprotocol
	}
	s := &socket{ws: js.Global().Get("WebSocket").New(url, offered), event: make(chan struct{}, 1)}
	s.handler = js.FuncOf(s.handle)
	for _, name := range socketEvents {
		s.ws.Set(name, s.handler)
	}
	if err := s.await(ctx, func() bool { return s.opened }); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *socket) handle(_ js.Value, args []js.Value) any {
	switch args[0].Get("type").String() {
	case "open":
		s.opened = true
	case "message":
		s.messages.push(args[0].Get("data").String())
	case "close":
		s.closed = true
	}
	notify(s.event)
	return nil
}

func (s *socket) await(ctx context.Context, done func() bool) error {
	for !done() {
		if s.closed {
			return errors.New("the WebSocket closed; the browser's console may say why")
		}
		select {
		case <-s.event:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

func (s *socket) read(ctx context.Context) ([]byte, error) {
	if err := s.await(ctx, func() bool { return s.messages.len > 0 }); err != nil {
		return nil, err
	}
	return []byte(s.messages.pop()), nil
}

// write cannot fail: a socket that has closed discards the message, and read reports it.
func (s *socket) write(_ context.Context, data []byte) error {
	s.ws.Call("send", string(data))
	return nil
}

func (s *socket) close() {
	for _, name := range socketEvents {
		s.ws.Set(name, js.Null())
	}
	s.handler.Release()
	s.ws.Call("close")
}
