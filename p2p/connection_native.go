//go:build !js

package p2p

import (
	"io"
	"net"
	"time"

	"github.com/pion/ice/v4"
	"github.com/pion/interceptor"
	"github.com/pion/logging"
	"github.com/pion/webrtc/v4"
)

// maxBuffered is how far a link may fall behind before Send drops. pion counts a packet until it
// is acknowledged, so this is also the most in flight: 10 Mbit/s at a 200 ms round trip.
const maxBuffered = 256 << 10

func newPeerConnection(config webrtc.Configuration, loopback bool) (*webrtc.PeerConnection, error) {
	var s webrtc.SettingEngine
	s.LoggerFactory = &logging.DefaultLoggerFactory{DefaultLogLevel: logging.LogLevelDisabled, Writer: io.Discard}

	// A browser's .local name needs no lookup: its checks arrive from the address behind the name.
	s.SetICEMulticastDNSMode(ice.MulticastDNSModeDisabled)
	s.SetNetworkTypes([]webrtc.NetworkType{webrtc.NetworkTypeUDP4, webrtc.NetworkTypeUDP6})
	if loopback {
		s.SetIncludeLoopbackCandidate(true)
		s.SetIPFilter(net.IP.IsLoopback)
	}

	// pion waits up to two seconds for a better path than the one it has. Any direct path is good
	// enough at once, and a relay after the direct ones have had their chance.
	s.SetSrflxAcceptanceMinWait(0)
	s.SetPrflxAcceptanceMinWait(0)
	s.SetRelayAcceptanceMinWait(time.Second)
	if config.ICETransportPolicy == webrtc.ICETransportPolicyRelay {
		s.SetRelayAcceptanceMinWait(0)
	}

	// ICE has proved the peer's address, so DTLS need not; and SCTP's handshake rides in the offer.
	s.SetDTLSInsecureSkipHelloVerify(true)
	s.SetDTLSRetransmissionInterval(200 * time.Millisecond)
	s.EnableSctpSnap(true)

	// The session paces itself. SCTP's own window would hold inputs back for seconds after a blackout.
	s.SetSCTPMinCwnd(maxBuffered)
	s.SetSCTPRTOMax(time.Second)
	s.SetSCTPMaxMessageSize(64 << 10)

	api := webrtc.NewAPI(webrtc.WithSettingEngine(s),
		webrtc.WithMediaEngine(&webrtc.MediaEngine{}), webrtc.WithInterceptorRegistry(&interceptor.Registry{}))
	return api.NewPeerConnection(config)
}

func prepareChannel(*webrtc.DataChannel) {}

func (c *connection) onCandidate(relayOnly bool, found func(string)) {
	c.pc.OnICECandidate(func(candidate *webrtc.ICECandidate) {
		if candidate != nil {
			if relayOnly {
				candidate.RelatedAddress, candidate.RelatedPort = "0.0.0.0", 9 // pion puts this peer's address here
			}
			found(candidate.ToJSON().Candidate)
		}
	})
}

func (c *connection) relayed() bool {
	pair, err := c.pc.SCTP().Transport().ICETransport().GetSelectedCandidatePair()
	return err == nil && pair != nil &&
		(pair.Local.Typ == webrtc.ICECandidateTypeRelay || pair.Remote.Typ == webrtc.ICECandidateTypeRelay)
}

func (c *connection) close() { _ = c.pc.GracefulClose() }
