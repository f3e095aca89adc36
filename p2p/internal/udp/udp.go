// Package udp has what a UDP socket needs in order to serve many clients.
package udp

import (
	"errors"
	"net"
)

// Steady reads on after an error, on which pion would close the socket for good. Windows reports
// one for each datagram that is larger than the buffer.
type Steady struct{ net.PacketConn }

// ReadFrom fails only once the socket is closed.
func (c Steady) ReadFrom(buf []byte) (int, net.Addr, error) {
	for {
		n, from, err := c.PacketConn.ReadFrom(buf)
		if err == nil || errors.Is(err, net.ErrClosed) {
			return n, from, err
		}
	}
}
