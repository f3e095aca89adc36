package p2p

import (
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/pion/stun/v4"
	"github.com/pion/webrtc/v4"

	"github.com/framelock-go/framelock/p2p/internal/address"
)

// connection is one WebRTC connection with its two channels, both unordered and unreliable: one
// for the game's packets, and one for pings, so that packets need no header.
type connection struct {
	pc       *webrtc.PeerConnection
	packets  *webrtc.DataChannel
	pings    *webrtc.DataChannel
	loopback bool
	platform

	opened atomic.Int32 // how many of the channels have opened
	closed atomic.Bool
}

// connectionConfig describes a connection. Its callbacks run on pion's goroutines, and must not block.
type connectionConfig struct {
	servers    []ICEServer
	relayOnly  bool
	interfaces interfaces
	port       *udpPort // nil: it opens its own sockets
	thorough   bool     // an attempt has failed, so take no short cuts
	browser    bool     // the peer is one
	offers     bool

	onPacket       func([]byte)
	onPing         func(c *connection, message []byte)
	onCandidate    func(c *connection, candidate string)
	onRelayFailure func(cause string)
	onChange       func() // it has opened or closed
}

func newConnection(config connectionConfig) (*connection, error) {
	var settings webrtc.Configuration
	for _, s := range config.servers {
		server := webrtc.ICEServer{URLs: s.URLs, Username: s.Username}
		if s.Credential != "" {
			server.Credential = s.Credential
		}
		settings.ICEServers = append(settings.ICEServers, server)
	}
	if config.relayOnly {
		settings.ICETransportPolicy = webrtc.ICETransportPolicyRelay
	}
	c := &connection{loopback: config.interfaces == loopbackOnly}
	err := c.create(settings, config)
	if err != nil {
		return nil, err
	}
	c.packets, err = c.addChannel(0, config.onPacket, config.onChange)
	if err == nil {
		c.pings, err = c.addChannel(1, func(message []byte) { config.onPing(c, message) }, config.onChange)
	}
	if err != nil {
		c.close()
		return nil, err
	}
	// Each channel is read on its own goroutine. The one for pings may close while the peer's last
	// packets are still unread, and closing the connection then would lose them.
	c.packets.OnClose(func() {
		c.closed.Store(true)
		config.onChange()
	})
	return c, nil
}

// addChannel makes a channel that both ends agree on in advance, which saves a round trip.
//
// It allows one retransmission. With none, pion answers any real round trip with a storm of
// FORWARD-TSN chunks that triples the packets.
func (c *connection) addChannel(id uint16, onMessage func([]byte), onChange func()) (*webrtc.DataChannel, error) {
	channel, err := c.pc.CreateDataChannel("framelock", &webrtc.DataChannelInit{
		ID: &id, Negotiated: new(true), Ordered: new(false), MaxRetransmits: new(uint16(1)),
	})
	if err != nil {
		return nil, fmt.Errorf("making a data channel: %w", err)
	}
	prepareChannel(channel)
	channel.OnMessage(func(message webrtc.DataChannelMessage) { onMessage(message.Data) })
	channel.OnOpen(func() {
		c.opened.Add(1)
		onChange()
	})
	return channel, nil
}

func (c *connection) open() bool { return c != nil && c.opened.Load() == 2 && !c.closed.Load() }

// offer returns the description to send. With restart, the connection looks for a new path and
// keeps its channels.
func (c *connection) offer(restart bool) (string, error) {
	offer, err := c.pc.CreateOffer(&webrtc.OfferOptions{ICERestart: restart})
	if err != nil {
		return "", err
	}
	return withoutCandidates(offer.SDP), c.pc.SetLocalDescription(offer)
}

func (c *connection) answer(offer string) (string, error) {
	if err := c.setRemote(webrtc.SDPTypeOffer, offer); err != nil {
		return "", err
	}
	answer, err := c.pc.CreateAnswer(nil)
	if err != nil {
		return "", err
	}
	return withoutCandidates(answer.SDP), c.pc.SetLocalDescription(answer)
}

func (c *connection) accept(answer string) error { return c.setRemote(webrtc.SDPTypeAnswer, answer) }

func (c *connection) setRemote(kind webrtc.SDPType, sdp string) error {
	defer c.described()
	return c.pc.SetRemoteDescription(webrtc.SessionDescription{Type: kind, SDP: withoutCandidates(sdp)})
}

// withoutCandidates leaves trickling as the only way for a candidate to travel, so that none gets
// around what is hidden, filtered and counted there.
func withoutCandidates(sdp string) string {
	var kept strings.Builder
	for line := range strings.Lines(sdp) {
		if !strings.HasPrefix(line, "a=candidate:") && !strings.HasPrefix(line, "a=end-of-candidates") {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

func (c *connection) addCandidate(candidate string) error {
	const addressField = 4
	fields := strings.Fields(candidate)
	if c.loopback && (len(fields) <= addressField || !address.Parse(fields[addressField]).IsLoopback()) && !isRelayCandidate(candidate) {
		return nil
	}
	return c.pc.AddICECandidate(webrtc.ICECandidateInit{Candidate: candidate, SDPMLineIndex: new(uint16(0))})
}

func isRelayCandidate(candidate string) bool { return strings.Contains(candidate, " typ relay") }

// relayRefusal words the error code with which a relay refused an allocation.
func relayRefusal(code int) string {
	switch stun.ErrorCode(code) {
	case stun.CodeUnauthorized, stun.CodeWrongCredentials:
		return "the relay refuses this peer's Username or Credential"
	case stun.CodeAllocQuotaReached, stun.CodeInsufficientCapacity:
		return "the relay is at its limit of allocations"
	}
	return fmt.Sprintf("the relay refuses this peer with TURN's error %d", code)
}

// pathFound reports whether ICE has found a way to the peer.
func (c *connection) pathFound() bool {
	state := c.pc.ICEConnectionState()
	return state == webrtc.ICEConnectionStateConnected || state == webrtc.ICEConnectionStateCompleted
}

// sendPing drops the message if the peer has stopped acknowledging, so that one who sends pings and
// reads no answers fills no buffer.
func (c *connection) sendPing(message []byte) {
	if c.pings.BufferedAmount() < 1<<10 {
		_ = c.pings.Send(message)
	}
}
