package p2p

import (
	"fmt"
	"time"

	"github.com/framelock-go/framelock/p2p/internal/protocol"
)

const (
	firstPatience = 3 * time.Second // with one attempt; each failure adds as much again
	maxPatience   = 4 * firstPatience
	longSilence   = 8 * time.Second // after which a connection is made anew, and not restarted
	maxCandidates = 64              // from a peer in one attempt: each is an address that this peer will send to
	noAnswer      = "it does not answer through the signaling server"
)

// handshake is the state of a link's attempts to connect.
//
// An end with no working connection calls the other twice a second. The end that offers makes a
// new attempt only on hearing a call: an ICE restart gives up the old path, so it must not begin
// unless the server is known to reach both ends. Until then the old path may come back by itself.
type handshake struct {
	current  *connection
	attempt  int
	began    time.Time // when the attempt did
	hurried  time.Time // when a call last went between two ticks
	pending  bool      // it has neither succeeded nor been given up
	answered bool      // both descriptions are known
	failures int       // in a row
	ticks    int       // since the last attempt, while the link works

	remoteCandidates int
	relayCandidate   bool // one of the ends has one
	ownRelay         bool // this end has
}

func (l *link) signal(signal protocol.Signal) {
	signal.Peer, signal.Session, signal.Attempt = l.member.Peer, l.member.Session, l.attempt
	l.shared.client.signal(signal)
}

func (l *link) begin() {
	if l.offers {
		l.offer(false)
	} else {
		l.call()
		l.check(l.replace(false)) // it finds its candidates while the offer is on its way
	}
}

func (l *link) call() {
	l.signal(protocol.Signal{Kind: protocol.Call, Restart: l.connection.Load().open()})
}

func (l *link) newAttempt(attempt int) {
	if l.pending {
		l.failures++
	}
	l.handshake = handshake{current: l.current, failures: l.failures, attempt: attempt, began: time.Now(), pending: true}
}

func (l *link) succeeded() { l.pending, l.failures = false, 0 }

// patient reports whether the attempt deserves more time.
func (l *link) patient() bool {
	return l.pending && l.current != nil && time.Since(l.began) < min(time.Duration(1+l.failures)*firstPatience, maxPatience)
}

// retry is called on each tick while the link does not work.
func (l *link) retry() {
	l.diagnose()
	if !l.patient() {
		l.shared.client.checkConnection()
		l.call()
	}
}

// callIfBroken calls without waiting for the next tick. A peer must not be able to cause calls at
// will, since they count towards this one's limit at the server.
func (l *link) callIfBroken() {
	if !l.working() && !l.patient() && time.Since(l.hurried) > pingEvery {
		l.hurried = time.Now()
		l.call()
	}
}

func (l *link) handle(signal protocol.Signal) {
	current := signal.Attempt == l.attempt && l.current != nil && !l.began.IsZero()
	switch {
	case signal.Kind == protocol.Call && l.offers:
		l.onCall(signal)
	case signal.Kind == protocol.Call:
		l.callIfBroken() // the other end is waiting to hear one
	case signal.Kind == protocol.Offer && !l.offers:
		l.answer(signal)
	case signal.Kind == protocol.Answer && l.offers && current && !l.answered:
		l.answered = true
		l.check(l.current.accept(signal.SDP))
	case signal.Kind == protocol.Candidates && current:
		l.addCandidates(signal.Candidates)
	}
}

// onCall makes a new attempt, unless one is under way or the call is stale.
func (l *link) onCall(call protocol.Signal) {
	stale := l.working() && (call.Restart || call.Attempt == l.attempt)
	if l.patient() || stale || time.Since(l.began) < pingEvery {
		return
	}
	// A restart that has failed is not tried again: the next attempt starts from nothing. So does
	// the first on a relayed link, since a restart keeps the old relay, which may be what has died.
	// And so does one after a long silence, since a restart keeps the packets that have piled up.
	mendable := l.connection.Load().open() && !l.relayed.Load() && l.pinger.answeredSince(time.Now().Add(-longSilence))
	l.offer(call.Restart && call.Attempt == l.attempt && !l.pending && mendable)
}

func (l *link) offer(restart bool) {
	l.newAttempt(l.attempt + 1)
	l.log.Debug("p2p: offering", "attempt", l.attempt, "restart", restart)
	thorough := l.failures > 0
	if restart || l.check(l.replace(thorough)) {
		if sdp, err := l.current.offer(restart); l.check(err) {
			l.signal(protocol.Signal{Kind: protocol.Offer, SDP: sdp, Restart: restart, Thorough: thorough})
		}
	}
}

func (l *link) answer(offer protocol.Signal) {
	// A connection costs sockets and goroutines, so a peer must not ask for them at will.
	if (offer.Restart && l.connection.Load() == nil) || time.Since(l.began) < pingEvery/2 {
		return
	}
	prepared := l.began.IsZero() && l.current != nil && !offer.Thorough && time.Since(l.pinger.epoch) < firstPatience
	l.newAttempt(offer.Attempt)
	l.answered = true
	if offer.Restart || prepared || l.check(l.replace(offer.Thorough)) {
		if sdp, err := l.current.answer(offer.SDP); l.check(err) {
			l.signal(protocol.Signal{Kind: protocol.Answer, SDP: sdp})
		}
	}
}

// check gives up the attempt on an error, and reports whether there was none.
func (l *link) check(err error) bool {
	if err != nil {
		l.log.Warn("p2p: a handshake failed", "error", err)
		l.why.Store(fmt.Sprintf("WebRTC failed: %v", err))
		l.retire()
	}
	return err == nil
}

// trickle sends a candidate, with any others that are already waiting.
func (l *link) trickle(first localCandidate) {
	var batch []string
	for candidate := first; ; candidate = <-l.candidates {
		if candidate.of == l.current {
			batch = append(batch, candidate.text)
			if isRelayCandidate(candidate.text) {
				l.relayCandidate, l.ownRelay = true, true
			}
		}
		if len(l.candidates) == 0 {
			break
		}
	}
	if batch != nil {
		l.signal(protocol.Signal{Kind: protocol.Candidates, Candidates: batch})
	}
}

func (l *link) addCandidates(candidates []string) {
	for _, candidate := range candidates[:min(len(candidates), maxCandidates-l.remoteCandidates)] {
		l.log.Debug("p2p: trying", "candidate", candidate)
		l.remoteCandidates++
		l.relayCandidate = l.relayCandidate || isRelayCandidate(candidate)
		if err := l.current.addCandidate(candidate); err != nil {
			l.log.Debug("p2p: ignoring a candidate", "error", err)
		}
	}
}

// diagnose notes how far the attempt has got, for the error of a Join that gives up.
func (l *link) diagnose() {
	if l.ownRelay {
		l.relayFailure.Store(nil)
	}
	relayFailure := l.relayFailure.Load()
	switch {
	case l.current == nil || !l.answered:
	case l.current.pathFound():
		l.why.Store("the encrypted handshake does not finish, though there is a path; it may lose too many packets")
	case relayFailure != nil:
		l.why.Store("there is no direct path, and " + *relayFailure)
	case l.relayCandidate:
		l.why.Store("there is no direct path, and none through the relay; check that its ports are open")
	case hasRelay(l.shared.client.iceServers()):
		l.why.Store("there is no direct path, and the relay cannot be reached")
	default:
		l.why.Store("there is no direct path, and no relay is configured")
	}
}
