//go:build !js

package nettest

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"

	"github.com/coder/websocket"

	"github.com/framelock-go/framelock/p2p/internal/protocol"
)

// Client speaks the signaling protocol by hand, and makes no links.
type Client struct {
	*websocket.Conn
	*protocol.Welcome
	Session string
}

// Dial enters a room, or returns the server's refusal. It draws the hello's key and session unless
// they are set. options may be nil.
func Dial(ctx context.Context, url string, hello protocol.Hello, options *websocket.DialOptions) (*Client, error) {
	c, err := Knock(ctx, url, hello, options)
	if err != nil {
		return nil, err
	}
	return c, c.Welcomed(ctx)
}

// Knock is the first half of [Dial].
func Knock(ctx context.Context, url string, hello protocol.Hello, options *websocket.DialOptions) (*Client, error) {
	if hello.Key == "" {
		hello.Key, hello.Session = rand.Text(), rand.Text()
	}
	var dial websocket.DialOptions
	if options != nil {
		dial = *options
	}
	if dial.Subprotocols == nil {
		dial.Subprotocols = hello.Subprotocols()
	}
	conn, _, err := websocket.Dial(ctx, url, &dial)
	if err != nil {
		return nil, err
	}
	conn.SetReadLimit(-1)
	return &Client{Conn: conn, Session: hello.Session}, nil
}

// Welcomed is the second half of [Dial]. It hangs up on a refusal.
func (c *Client) Welcomed(ctx context.Context) error {
	message, err := c.Await(ctx, func(m protocol.Message) bool { return m.Welcome != nil })
	if c.Welcome = message.Welcome; err != nil {
		_ = c.CloseNow()
	}
	return err
}

// Say sends one message.
func (c *Client) Say(ctx context.Context, message protocol.Message) error {
	return c.Write(ctx, websocket.MessageText, protocol.Encode(message))
}

// Await returns the first message that is wanted, or a refusal as an error. It keeps Room up to date.
func (c *Client) Await(ctx context.Context, wanted func(protocol.Message) bool) (protocol.Message, error) {
	for {
		var message protocol.Message
		_, data, err := c.Read(ctx)
		if err != nil {
			return message, err
		}
		if err := json.Unmarshal(data, &message); err != nil {
			return message, fmt.Errorf("the server said %q: %w", data, err)
		}
		switch {
		case message.Refusal != nil:
			return message, message.Refusal
		case message.Change != nil:
			c.Room.Apply(message.Change)
		}
		if wanted(message) {
			return message, nil
		}
	}
}

// Refusal reads until the server ends the connection, and returns why it did.
func (c *Client) Refusal(ctx context.Context) error {
	_, err := c.Await(ctx, func(protocol.Message) bool { return false })
	_ = c.CloseNow()
	return err
}

// Signal sends a signal to another client.
func (c *Client) Signal(ctx context.Context, to *Client, signal protocol.Signal) error {
	signal.Peer, signal.Session = to.Self, to.Session
	return c.Say(ctx, protocol.Message{Signal: &signal})
}

// NextSignal returns the next signal for this client.
func (c *Client) NextSignal(ctx context.Context) (*protocol.Signal, error) {
	message, err := c.Await(ctx, func(m protocol.Message) bool { return m.Signal != nil })
	return message.Signal, err
}
