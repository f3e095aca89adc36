//go:build !js

package match_test

import (
	"bytes"
	"fmt"
	"log"
	"net"
	"net/netip"
	"slices"
	"time"

	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/rollback"
)

type datagram struct {
	from match.Peer
	data []byte
}

// UDP is a transport for a LAN: peer i is at addresses[i].
type UDP struct {
	self      match.Peer
	conn      *net.UDPConn
	addresses []netip.AddrPort
	inbox     chan datagram
}

func (u *UDP) Self() match.Peer { return u.self }

func (u *UDP) Send(to match.Peer, packet []byte) error {
	_, _ = u.conn.WriteToUDPAddrPort(packet, u.addresses[to]) // an unreachable peer is silence
	return nil
}

func (u *UDP) Receive(buf []byte) (int, match.Peer, error) {
	select {
	case d := <-u.inbox:
		return copy(buf, d.data), d.from, nil
	default:
		return 0, 0, nil
	}
}

// listen runs in a goroutine of its own, since Receive must not block.
func (u *UDP) listen() {
	buf := make([]byte, match.MaxPacket)
	for {
		n, address, err := u.conn.ReadFromUDPAddrPort(buf)
		if err != nil {
			return
		}
		if from := slices.Index(u.addresses, address); from >= 0 && n > 0 && len(u.inbox) < cap(u.inbox) {
			u.inbox <- datagram{match.Peer(from), bytes.Clone(buf[:n])}
		}
	}
}

func ExampleTransport() {
	var sessions []match.Session[[2]int, bool]
	addresses := make([]netip.AddrPort, 2)
	var ends []*UDP
	for i := range addresses {
		conn, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
		if err != nil {
			log.Fatal(err)
		}
		defer conn.Close()
		addresses[i] = conn.LocalAddr().(*net.UDPAddr).AddrPort()
		ends = append(ends, &UDP{match.Peer(i), conn, addresses, make(chan datagram, 1024)})
	}
	for _, end := range ends {
		go end.listen()
		session, err := rollback.New(game, match.Config{Transport: end, Players: []match.Peer{0, 1}})
		if err != nil {
			log.Fatal(err)
		}
		defer session.Close()
		sessions = append(sessions, session)
	}

	for now := range time.Tick(time.Second / 60) {
		for _, session := range sessions {
			if _, err := session.Update(now, func(player int, frame int64) bool { return player == 0 && frame < 3 }); err != nil {
				log.Fatal(err)
			}
		}
		if frame, health := sessions[1].Confirmed(); frame >= 3 {
			fmt.Println(*health)
			break
		}
	}
	// Output: [100 70]
}
