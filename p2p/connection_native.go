//go:build !js

package p2p

import (
	"net"
	"sync"
	"time"

	"github.com/pion/ice/v4"
	"github.com/pion/interceptor"
	"github.com/pion/stun/v4"
	"github.com/pion/webrtc/v4"
)

// maxBuffered is how far a link may fall behind before Send drops. pion counts a packet until it
// is acknowledged, so this is also the most in flight: 10 Mbit/s at a 200 ms round trip.
const maxBuffered = 256 << 10

type platform struct {
	sockets *sockets
	asking  sync.WaitGroup // for the shared port's outside addresses
}

func (c *connection) create(settings webrtc.Configuration, config connectionConfig) (err error) {
	if c.sockets, err = newSockets(config, c.pathFound); err != nil {
		return err
	}
	api := webrtc.NewAPI(webrtc.WithSettingEngine(tune(config, c.sockets)),
		webrtc.WithMediaEngine(&webrtc.MediaEngine{}), webrtc.WithInterceptorRegistry(&interceptor.Registry{}))
	settings.ICEServers = c.sockets.secureRelays.disguise(settings.ICEServers)
	settings.ICECandidatePoolSize = 1 // gather now, so that the candidates leave with the answer
	if c.pc, err = api.NewPeerConnection(settings); err != nil {
		c.sockets.stop()
		return err
	}
	c.pc.OnICECandidate(func(candidate *webrtc.ICECandidate) {
		if candidate == nil {
			return
		}
		if candidate.Typ != webrtc.ICECandidateTypeHost {
			c.sockets.answers.Add(1)
		}
		if config.relayOnly {
			candidate.RelatedAddress, candidate.RelatedPort = "0.0.0.0", 9 // pion puts this peer's address here
		}
		config.onCandidate(c, candidate.ToJSON().Candidate)
	})
	return nil
}

func tune(config connectionConfig, sockets *sockets) (s webrtc.SettingEngine) {
	s.SetNet(sockets)
	s.SetICEProxyDialer(sockets)
	s.LoggerFactory = relayLog{silentLogs.NewLogger("pion"), config.onRelayFailure}

	// A browser's .local name needs no lookup: its checks arrive from the address behind the name.
	s.SetICEMulticastDNSMode(ice.MulticastDNSModeDisabled)
	s.SetNetworkTypes([]webrtc.NetworkType{webrtc.NetworkTypeUDP4, webrtc.NetworkTypeUDP6})
	s.SetIncludeLoopbackCandidate(config.interfaces != allButLoopback)
	if config.interfaces == loopbackOnly {
		s.SetIPFilter(net.IP.IsLoopback)
	}
	if config.port != nil {
		s.SetICEUDPMux(config.port.mux(config.interfaces))
	}

	// pion waits up to two seconds for a better path than the one it has. Any direct path is good
	// enough at once, and a relay after the direct ones have had their chance.
	s.SetSrflxAcceptanceMinWait(0)
	s.SetPrflxAcceptanceMinWait(0)
	s.SetRelayAcceptanceMinWait(time.Second)
	if config.relayOnly {
		s.SetRelayAcceptanceMinWait(0)
	}

	// pion would give a silent path up for good after 30 s. Kept, it works again as soon as the network
	// does, with no help from the server. The link itself decides when to look for another.
	s.SetICETimeouts(5*time.Second, 0, 2*time.Second)

	// Each candidate that arrives sets off a round of checks, and pion gives a pair up after seven.
	s.SetICEMaxBindingRequests(maxCandidates)

	if !config.thorough && !config.browser {
		picker := &picker{offers: config.offers}
		s.SetICEBindingRequestHandler(func(_ *stun.Message, local, remote ice.Candidate, pair *ice.CandidatePair) bool {
			relayed := local.Type() == ice.CandidateTypeRelay || remote.Type() == ice.CandidateTypeRelay
			return picker.take(time.Now(), relayed, pair.ResponsesReceived() > 0, sockets.pathFound())
		})
	}

	// ICE has proved the peer's address, so DTLS need not; and SCTP's handshake rides in the offer.
	s.SetDTLSInsecureSkipHelloVerify(true)
	s.SetDTLSRetransmissionInterval(200 * time.Millisecond)
	s.EnableSctpSnap(true)

	// The session paces itself. SCTP's own window would hold inputs back for seconds after a blackout.
	s.SetSCTPMinCwnd(maxBuffered)
	s.SetSCTPRTOMax(time.Second)
	s.SetSCTPMaxMessageSize(64 << 10)
	return s
}

func prepareChannel(*webrtc.DataChannel) {}

// described is called once in each attempt, when the peer's description is known.
func (c *connection) described() {
	c.sockets.describe()
	config := c.sockets.config
	if config.port != nil {
		c.asking.Go(func() {
			config.port.findOutside(c.sockets.ctx, config, func(candidate string) { config.onCandidate(c, candidate) })
		})
	}
}

func (c *connection) relayed() bool {
	pair, err := c.pc.SCTP().Transport().ICETransport().GetSelectedCandidatePair()
	return err == nil && pair != nil &&
		(pair.Local.Typ == webrtc.ICECandidateTypeRelay || pair.Remote.Typ == webrtc.ICECandidateTypeRelay)
}

func (c *connection) close() {
	c.sockets.stop()
	c.asking.Wait()
	_ = c.pc.GracefulClose()
}
