//go:build !js

package relay

import (
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/pion/logging"
	"github.com/pion/turn/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/framelock-go/framelock/p2p/internal/address"
	"github.com/framelock-go/framelock/p2p/internal/nettest"
	"github.com/framelock-go/framelock/p2p/signaling"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var thisMachine = []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}

func listen(t *testing.T, config Config) *Server {
	s, err := Listen("127.0.0.1:0", config)
	require.NoError(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

func socket(t *testing.T) net.PacketConn {
	conn, err := net.ListenPacket("udp4", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, conn.SetDeadline(time.Now().Add(nettest.Patience)))
	t.Cleanup(func() { conn.Close() })
	return conn
}

// credentials returns what the signaling server would give a client at an address.
func credentials(s *Server, addr string) signaling.ICEServer {
	return s.ICEServers(signaling.Request{Addr: netip.MustParseAddr(addr)})[1]
}

func allocate(t *testing.T, s *Server, as signaling.ICEServer) (net.PacketConn, error) {
	client, err := turn.NewClient(&turn.ClientConfig{
		TURNServerAddr: s.listener.tcp.Addr().String(), Conn: socket(t), Username: as.Username, Password: as.Credential,
		LoggerFactory: &logging.DefaultLoggerFactory{DefaultLogLevel: logging.LogLevelDisabled, Writer: io.Discard},
	})
	require.NoError(t, err)
	t.Cleanup(client.Close)
	require.NoError(t, client.Listen())
	conn, err := client.Allocate()
	if err == nil {
		t.Cleanup(func() { conn.Close() })
	}
	return conn, err
}

func admitted(t *testing.T, s *Server) net.PacketConn {
	conn, err := allocate(t, s, credentials(s, "203.0.113.1"))
	require.NoError(t, err)
	return conn
}

// This only asks the rule: nothing is sent to any of these.
func TestOnlyPublicTargetsArePermitted(t *testing.T) {
	a := newAllocator(Config{Allow: []netip.Prefix{netip.MustParsePrefix("10.1.0.0/16")}}, netip.Addr{})
	client := &net.UDPAddr{Port: 1}
	for _, target := range strings.Fields(`10.0.0.1 172.16.0.1 192.168.0.1 127.0.0.2 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1
		255.255.255.255 ::1 fe80::1 fd00::1 ff02::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1::`) {
		assert.False(t, a.permit(client, net.ParseIP(target)), target)
	}
	for _, target := range []string{"203.0.113.1", "2001:db8::1", "10.1.2.3"} {
		assert.True(t, a.permit(client, net.ParseIP(target)), target)
	}
	for range maxTargets {
		a.events().OnPermissionCreated(client, nil, "", "", "", nil, nil)
	}
	assert.False(t, a.permit(client, net.ParseIP("203.0.113.1")), "over the limit of targets")
}

func TestALoopbackTargetIsRefusedUnlessAllowed(t *testing.T) {
	t.Parallel()
	target, named := socket(t), netip.MustParseAddr("203.0.113.1") // only ever told to the client
	_, err := admitted(t, listen(t, Config{PublicIP: named})).WriteTo([]byte("refused"), target.LocalAddr())
	require.ErrorContains(t, err, "403")

	_, err = admitted(t, listen(t, Config{PublicIP: named, Allow: thisMachine})).WriteTo([]byte("allowed"), target.LocalAddr())
	require.NoError(t, err)
	buf := make([]byte, 100)
	n, _, err := target.ReadFrom(buf)
	require.NoError(t, err)
	assert.Equal(t, "allowed", string(buf[:n]))
}

func TestOnItsOwnMachineTheRelayReachesOnlyItsAllocations(t *testing.T) {
	t.Parallel()
	s := listen(t, Config{})
	conn := admitted(t, s)
	_, err := conn.WriteTo([]byte("to another service"), socket(t).LocalAddr())
	require.NoError(t, err)
	nettest.Until(t, "it is dropped", func() bool { return s.Stats().Dropped == 1 })
	assert.Zero(t, s.Stats().Bytes)
	_, err = conn.WriteTo([]byte("to an allocation"), admitted(t, s).LocalAddr())
	require.NoError(t, err)
	nettest.Until(t, "it is carried", func() bool { return s.Stats().Bytes > 0 })
}

func TestCredentialsMustBeThisRelaysAndUnexpired(t *testing.T) {
	t.Parallel()
	s := listen(t, Config{})
	var expired signaling.ICEServer
	var err error
	expired.Username, expired.Credential, err = turn.GenerateLongTermTURNRESTCredentials(s.secret, "user", -time.Minute)
	require.NoError(t, err)
	for _, as := range []signaling.ICEServer{expired, credentials(listen(t, Config{}), "203.0.113.1")} {
		_, err := allocate(t, s, as)
		require.ErrorContains(t, err, "Allocate error")
	}
	assert.Zero(t, s.Stats().Allocations)
}

func TestAllocationsAreLimitedInAllAndForEachAddress(t *testing.T) {
	t.Parallel()
	s := listen(t, Config{Allocations: 2, AllocationsPerAddress: 1})
	try := func(addr string) error {
		_, err := allocate(t, s, credentials(s, addr))
		return err
	}
	first := admitted(t, s)
	require.ErrorContains(t, try("203.0.113.1"), "486")
	require.NoError(t, try("203.0.113.2"))
	require.ErrorContains(t, try("203.0.113.3"), "486")
	require.NoError(t, first.Close())
	nettest.Until(t, "the first is released", func() bool { return s.Stats().Allocations == 1 })
	assert.NoError(t, try("203.0.113.1"))
}

func TestAnAllocationCarriesOnlyItsBandwidth(t *testing.T) {
	t.Parallel()
	const bandwidth = 5000
	s, target, began := listen(t, Config{Bandwidth: bandwidth, Allow: thisMachine}), socket(t), time.Now()
	conn := admitted(t, s)
	nettest.Until(t, "packets are dropped", func() bool {
		_, err := conn.WriteTo(make([]byte, 1000), target.LocalAddr())
		require.NoError(t, err)
		return s.Stats().Dropped >= 10
	})
	carried := s.Stats().Bytes
	assert.GreaterOrEqual(t, carried, int64(bandwidth))
	assert.LessOrEqual(t, float64(carried), bandwidth*(1+time.Since(began).Seconds()))
}

func TestASharedPortSortsHTTPFromSTUNAndBoundsTheLatter(t *testing.T) {
	t.Parallel()
	s, others, err := Share("127.0.0.1:0", Config{AllocationsPerAddress: 1})
	require.NoError(t, err)
	defer s.Close()
	open := func(first string) net.Conn {
		conn, err := net.Dial("tcp", others.Addr().String())
		require.NoError(t, err)
		t.Cleanup(func() { conn.Close() })
		require.NoError(t, conn.SetDeadline(time.Now().Add(nettest.Patience)))
		_, err = io.WriteString(conn, first)
		require.NoError(t, err)
		return conn
	}
	const bindingRequest = "\x00\x01\x00\x00\x21\x12\xa4\x42transaction!"
	answer := make([]byte, 2)
	_, err = io.ReadFull(open(bindingRequest), answer)
	require.NoError(t, err)
	assert.Equal(t, []byte{1, 1}, answer)
	_, err = io.ReadFull(open(bindingRequest), answer)
	require.Error(t, err)
	require.NotErrorIs(t, err, os.ErrDeadlineExceeded)

	require.NoError(t, open("GET /").Close())
	web, err := others.Accept()
	require.NoError(t, err)
	defer web.Close()
	request, err := io.ReadAll(web)
	require.NoError(t, err)
	assert.Equal(t, "GET /", string(request))
}

func TestABadConfigIsNamed(t *testing.T) {
	for want, config := range map[string]Config{
		"a limit is negative":      {Bandwidth: -1},
		"are not a range":          {MinPort: 2, MaxPort: 1},
		"needs a certificate":      {TLSHost: "relay.example.com"},
		"is not one":               {PublicIPv6: netip.MustParseAddr("203.0.113.1")},
		"listens on all addresses": {PublicIPv6: netip.MustParseAddr("2001:db8::1")},
	} {
		_, err := Listen("127.0.0.1:0", config)
		require.ErrorContains(t, err, want)
	}
}

// This only asks the rule: nothing listens on any of these.
func TestARelayOnAllAddressesFindsOneInEachFamily(t *testing.T) {
	for _, c := range []struct{ own, ip, ipv6, want string }{
		{"10.0.0.1 203.0.113.1 fd00::1 2001:db8::1", "", "", "[203.0.113.1 2001:db8::1]"},
		{"10.0.0.1 2001:db8::1", "203.0.113.9", "", "[203.0.113.9 2001:db8::1]"},
		{"10.0.0.1 2001:db8::1", "203.0.113.9", "2001:db8::9", "[203.0.113.9 2001:db8::9]"},
		{"10.0.0.1 2001:db8::1", "", "", "[10.0.0.1]"},
		{"10.0.0.1", "", "2001:db8::9", "[2001:db8::9]"},
		{"127.0.0.1 2001:db8::1", "", "", "[2001:db8::1]"},
	} {
		var own []address.Own
		for addr := range strings.FieldsSeq(c.own) {
			own = append(own, address.Own{Prefix: netip.MustParsePrefix(addr + "/24")})
		}
		config, err := Config{PublicIP: address.Parse(c.ip), PublicIPv6: address.Parse(c.ipv6)}.withAddresses(netip.IPv6Unspecified(), own)
		require.NoError(t, err)
		assert.Equal(t, c.want, fmt.Sprint(config.publicIPs()), "%+v", c)
	}
}

func TestEachClientIsToldTheWaysThatItCanUse(t *testing.T) {
	s := &Server{port: 8443, shared: true}
	s.config = Config{PublicIP: address.Parse("203.0.113.1"), PublicIPv6: address.Parse("2001:db8::1"), TLS: &tls.Config{}}
	urls := func(addr, host string) []string {
		return s.turnURLs(signaling.Request{Addr: address.Parse(addr), Host: host})
	}
	assert.Equal(t, []string{"turn:203.0.113.1:8443?transport=udp", "turn:203.0.113.1:8443?transport=tcp"}, urls("203.0.113.2", ""))
	assert.Equal(t, []string{
		"turn:203.0.113.1:8443?transport=udp", "turn:[2001:db8::1]:8443?transport=udp", "turn:[2001:db8::1]:8443?transport=tcp",
		"turns:example.com:443?transport=tcp",
	}, urls("2001:db8::2", "example.com"))
	s.shared = false
	assert.Contains(t, urls("203.0.113.2", "example.com:444"), "turns:example.com:8443?transport=tcp")
	s.config.TLSHost = "one.example.com"
	assert.Contains(t, urls("203.0.113.2", "example.com"), "turns:one.example.com:8443?transport=tcp")
}
