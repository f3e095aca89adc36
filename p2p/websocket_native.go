//go:build !js

package p2p

import (
	"context"
	"net"
	"net/http/httptrace"
	"sync/atomic"

	"github.com/coder/websocket"
)

// socket is a WebSocket of text messages.
type socket struct {
	conn   *websocket.Conn
	remote string // the address at the other end: the server's, or a proxy's
}

func dialSocket(ctx context.Context, url string, subprotocols []string) (*socket, error) {
	var remote string
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn: func(info httptrace.GotConnInfo) { remote = info.Conn.RemoteAddr().String() },
	})
	conn, _, err := websocket.Dial(ctx, url, &websocket.DialOptions{Subprotocols: subprotocols})
	if err != nil {
		return nil, err
	}
	conn.SetReadLimit(maxIncoming)
	return &socket{conn, remote}, nil
}

func (s *socket) read(ctx context.Context) ([]byte, error) {
	_, data, err := s.conn.Read(ctx)
	return data, err
}

func (s *socket) write(ctx context.Context, data []byte) error {
	return s.conn.Write(ctx, websocket.MessageText, data)
}

func (s *socket) close() { _ = s.conn.CloseNow() }

// serverProbe asks over bare TCP whether the server is back. It uses the address of the last
// connection, since a lookup that began during an outage holds later ones up for seconds.
type serverProbe struct{ last atomic.Pointer[socket] }

func (p *serverProbe) calibrate(_ context.Context, _ Config, s *socket) { p.last.Store(s) }

// check lets every dial go ahead: here one that fails costs nothing.
func (*serverProbe) check(context.Context, string) error { return nil }

func (p *serverProbe) answers(ctx context.Context, _ string) bool {
	last := p.last.Load()
	if last == nil {
		return false
	}
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", last.remote)
	return err == nil && conn.Close() == nil
}
