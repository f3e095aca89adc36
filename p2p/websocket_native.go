//go:build !js

package p2p

import (
	"context"

	"github.com/coder/websocket"
)

// socket is a WebSocket of text messages.
type socket struct{ conn *websocket.Conn }

func dialSocket(ctx context.Context, url string, subprotocols []string) (*socket, error) {
	conn, _, err := websocket.Dial(ctx, url, &websocket.DialOptions{Subprotocols: subprotocols})
	if err != nil {
		return nil, err
	}
	conn.SetReadLimit(maxIncoming)
	return &socket{conn}, nil
}

func (s *socket) read(ctx context.Context) ([]byte, error) {
	_, data, err := s.conn.Read(ctx)
	return data, err
}

func (s *socket) write(ctx context.Context, data []byte) error {
	return s.conn.Write(ctx, websocket.MessageText, data)
}

func (s *socket) close() { _ = s.conn.CloseNow() }

// serverProbe is needed only in a browser: here a dial that fails costs nothing.
type serverProbe struct{}

func (*serverProbe) calibrate(context.Context, Config) {}

func (*serverProbe) check(context.Context, string) error { return nil }
