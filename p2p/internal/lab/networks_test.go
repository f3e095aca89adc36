//go:build slow && linux

package lab

import (
	"fmt"
	"net/netip"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/p2p"
	"github.com/framelock-go/framelock/p2p/internal/nettest"
)

func TestAPeerOnIPv6Plays(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ otherOnIPv4, overTCP bool }{
		"one on IPv4":           {true, false},
		"one on IPv4, over TCP": {true, true},
		"another on IPv6":       {false, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n := newInternet(t, nearby)
			server, here := n.public(), n.ipv6Only()
			job := duel(fmt.Sprintf("ws://[%v]:7350", n.addIPv6(server)), "families")
			server.serve("-listen", ":7350")
			if c.overTCP {
				here.sh("nft add rule inet wall in meta l4proto udp drop")
			}
			var a, b *peer
			if c.otherOnIPv4 {
				a, b = here.play(job), n.home(symmetric).play(duel(fmt.Sprintf("ws://%v:7350", server.addr), "families"))
			} else {
				a, b = here.play(withoutRelay(job)), n.ipv6Only().play(withoutRelay(job))
				nettest.Until(t, "STUN answers over IPv6", func() bool { return a.said("typ srflx") })
			}
			a.advance(60)
			agree(a, b)
		})
	}
}

func TestAPeerPlaysWhereOnlyHTTPSGetsOut(t *testing.T) {
	t.Parallel()
	n := newInternet(t, nearby)
	server := n.public()
	c := server.certify()
	server.serve(append(c.flags(), "-listen", ":443")...)
	job := duel("https://"+server.addr.String(), "office")
	a, b := n.home(onlyHTTPS).trusting(c).play(job), n.home(ordinary).trusting(c).play(job)
	a.advance(60)
	agree(a, b)
}

// The kernel would send from the first address, and here nothing that comes from it gets out.
func TestAServerWithTwoAddressesAnswersAndRelaysFromTheOneThatItNames(t *testing.T) {
	t.Parallel()
	n := newInternet(t, nearby)
	server := n.public()
	floating := n.alias(server)
	server.sh("nft 'table ip wall { chain out { type filter hook output priority filter; ip saddr %v drop; }; }'", server.addr)
	server.serve("-listen", ":7350", "-public-ip", floating.String())
	url := fmt.Sprintf("ws://%v:7350", floating)

	direct := withoutRelay(duel(url, "STUN"))
	a, b := n.home(ordinary).play(direct), n.home(ordinary).play(direct)
	hidden, open := duel(url, "TURN"), withoutRelay(duel(url, "TURN"))
	hidden.Config.RelayOnly = true
	noPlainTCP := nat{translate: "masquerade", filter: plainSTUNOverTCP + " drop"}
	c, d := n.home(noPlainTCP).play(hidden), n.public().play(open)
	a.advance(30)
	c.advance(30)
	agree(a, b)
	agree(c, d)
}

// udpPorts returns the ports of the host's UDP sockets.
func (h *host) udpPorts() map[string]bool {
	table, err := os.ReadFile(fmt.Sprintf("/proc/%d/net/udp", h.thread))
	require.NoError(h.tb, err)
	ports := map[string]bool{}
	for _, row := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		ports[portOf(strings.Fields(row)[1])] = true
	}
	return ports
}

func TestAHubPlaysBehindOneForwardedPort(t *testing.T) {
	t.Parallel()
	for name, knowsItsAddress := range map[string]bool{"told by STUN": false, "told by its config": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n := newInternet(t, nearby)
			container := n.home(nat{translate: "masquerade fully-random", filter: "udp sport 7351 accept; udp dport 7351 accept; meta l4proto udp drop"})
			container.router.sh("nft 'table ip home { chain port { type nat hook prerouting priority dstnat; iifname wan udp dport 7351 dnat to %v; }; }'", container.addr)
			job := withoutRelay(duel(n.public().serve().url, "dedicated"))
			job.Config.Size, job.Config.Star = 4, true
			hub := job
			hub.Config.Role, hub.Config.ListenUDP = p2p.Hub, ":7351"
			if knowsItsAddress {
				hub.Config.PublicIP, hub.Config.ICEServers = container.router.addr, []p2p.ICEServer{}
			}
			peers := []*peer{n.home(symmetric).play(job)} // the hub offers to this one, and answers the others
			peers[0].entered()
			peers = append(peers, container.play(hub))
			peers[1].entered()
			moving := n.home(ordinary)
			peers = append(peers, n.home(symmetric).play(job), moving.play(job))
			peers[3].advance(30)
			n.renumber(moving.router)
			peers[3].advance(90)
			assert.Equal(t, map[string]bool{fmt.Sprintf("%04X", 7351): true}, container.udpPorts())
			agree(peers...)
		})
	}
}

func TestPeersOnTwoMachinesLinkThoughBothDialLocalhost(t *testing.T) {
	t.Parallel()
	n := newInternet(t, nearby)
	server := n.public()
	s := server.serve("-no-relay")
	var peers []*peer
	for range 2 {
		h := n.public()
		tunnel := h.web(netip.MustParseAddr("127.0.0.1"), server.forwarder(func() string { return s.url })) // as ssh -L makes
		peers = append(peers, h.play(duel(tunnel, "tunnelled")))
	}
	peers[0].advance(30)
	agree(peers...)
}
