//go:build !js

package p2p

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strconv"

	"github.com/pion/dtls/v3"
	dtlsnet "github.com/pion/dtls/v3/pkg/net"
	"github.com/pion/logging"
	"github.com/pion/stun/v4"
	"github.com/pion/webrtc/v4"

	"github.com/framelock-go/framelock/p2p/internal/address"
)

// This file is the way from pion's TURN client to a relay, over UDP, TCP, TLS or DTLS.

var (
	errOutOfReach = errors.New("a public relay cannot reach a private address")
	silentLogs    = &logging.DefaultLoggerFactory{DefaultLogLevel: logging.LogLevelDisabled, Writer: io.Discard}
)

// secureRelays are the turns: URLs of a connection, by the made-up address under which pion knows
// each. pion has sockets.Dial connect to that address as if for plain TCP, so the encryption
// happens here, where relayStream can still read what pion says.
type secureRelays map[string]*stun.URI

// disguise returns the servers as pion is to see them.
func (relays secureRelays) disguise(servers []webrtc.ICEServer) []webrtc.ICEServer {
	for i := range servers {
		servers[i].URLs = slices.Clone(servers[i].URLs)
		for j, raw := range servers[i].URLs {
			u, err := stun.ParseURI(raw)
			if err == nil && u.Scheme == stun.SchemeTypeTURNS {
				madeUp := fmt.Sprintf("relay%d.invalid:%d", len(relays), u.Port)
				relays[madeUp] = u
				servers[i].URLs[j] = "turns:" + madeUp + "?transport=tcp"
			}
		}
	}
	return servers
}

func (relays secureRelays) dial(ctx context.Context, addr string) (net.Conn, error) {
	u := relays[addr]
	switch {
	case u == nil:
		return new(net.Dialer).DialContext(ctx, "tcp", addr)
	case u.Proto == stun.ProtoTypeTCP:
		return new(tls.Dialer).DialContext(ctx, "tcp", hostPort(u))
	}
	return dialDTLS(ctx, u)
}

func hostPort(u *stun.URI) string { return net.JoinHostPort(u.Host, strconv.Itoa(u.Port)) }

func dialDTLS(ctx context.Context, u *stun.URI) (net.Conn, error) {
	plain, err := new(net.Dialer).DialContext(ctx, "udp", hostPort(u))
	if err != nil {
		return nil, err
	}
	conn, err := dtls.ClientWithOptions(dtlsnet.PacketConnFromConn(plain), plain.RemoteAddr(),
		dtls.WithServerName(u.Host), dtls.WithLoggerFactory(silentLogs))
	if err != nil {
		return nil, errors.Join(err, plain.Close())
	}
	if err := conn.HandshakeContext(ctx); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return padded{conn}, nil
}

// padded makes TURN's datagrams read as its stream does, in which each message fills whole words.
type padded struct{ net.Conn }

func (c padded) Read(buf []byte) (int, error) {
	n, err := c.Conn.Read(buf)
	return min((n+3)&^3, len(buf)), err
}

// relayDatagrams is a socket to a relay over UDP.
type relayDatagrams struct {
	net.PacketConn
	local *net.UDPAddr // see sockets.localAddr
}

func (c relayDatagrams) LocalAddr() net.Addr { return c.local }

func (c relayDatagrams) WriteTo(data []byte, relay net.Addr) (int, error) {
	if asksForPrivatePeer(data, relay) {
		return 0, errOutOfReach
	}
	return c.PacketConn.WriteTo(data, relay)
}

// relayStream is any other connection to a relay.
type relayStream struct {
	net.Conn
	local *net.TCPAddr // see sockets.localAddr
}

func (c relayStream) LocalAddr() net.Addr { return c.local }

func (c relayStream) Write(data []byte) (int, error) {
	if asksForPrivatePeer(data, c.RemoteAddr()) {
		return 0, errOutOfReach
	}
	return c.Conn.Write(data)
}

// asksForPrivatePeer reports whether a message asks a public relay's permission for a private
// address. pion would wait for the refusal in every round of checks, once for each such address of
// the peer's: with a few container bridges there, the checks never get through.
func asksForPrivatePeer(data []byte, relay net.Addr) bool {
	request := stun.NewType(stun.MethodCreatePermission, stun.ClassRequest)
	if !stun.IsMessage(data) || binary.BigEndian.Uint16(data) != request.Value() {
		return false
	}
	var message stun.Message
	var peer stun.XORMappedAddress
	if stun.Decode(data, &message) != nil || peer.GetFromAs(&message, stun.AttrXORPeerAddress) != nil {
		return false
	}
	return address.IsPublic(address.Parse(relay.String())) && !address.IsPublic(address.Parse(peer.IP.String()))
}

// relayLog is pion's log, which is the only place where pion says why it got no relay. It passes
// on the causes that a user can mend, and prints nothing.
type relayLog struct {
	logging.LeveledLogger
	onFailure func(cause string)
}

func (l relayLog) NewLogger(string) logging.LeveledLogger { return l }

func (l relayLog) Warnf(_ string, args ...any) {
	for _, arg := range args {
		err, _ := arg.(error)
		refusal, refused := errors.AsType[*stun.TurnError](err)
		switch {
		case refused && refusal.StunMessageType.Method == stun.MethodAllocate:
			l.onFailure(relayRefusal(int(refusal.ErrorCodeAttr.Code)))
		case isCertificateError(err):
			l.onFailure(fmt.Sprintf("the relay's certificate is not accepted: %v", err))
		}
	}
}

func isCertificateError(err error) bool {
	return errors.As(err, new(x509.UnknownAuthorityError)) ||
		errors.As(err, new(x509.HostnameError)) ||
		errors.As(err, new(x509.CertificateInvalidError)) ||
		errors.As(err, new(*tls.CertificateVerificationError))
}
