// Package protocol is what a client and the signaling server say to each other: a [Hello] in the
// WebSocket upgrade, then one JSON [Message] in each text frame.
//
// It holds no state and trusts nothing: each value that a client sends has a check here, which the
// client runs for an early error and the server runs again.
package protocol

import "github.com/framelock-go/framelock/match"

// Message has exactly one field set.
type Message struct {
	// From the client.
	Resume *Resume `json:"resume,omitempty"` // first, if and only if Hello.Resume is set
	State  *State  `json:"state,omitempty"`
	Ping   bool    `json:"ping,omitempty"`
	Leave  bool    `json:"leave,omitempty"`

	// From the server.
	Welcome *Welcome `json:"welcome,omitempty"` // first, unless a Refusal is
	Change  *Change  `json:"change,omitempty"`
	Pong    *Pong    `json:"pong,omitempty"`
	Page    *Page    `json:"page,omitempty"`    // the only answer to Hello.List
	Refusal *Refusal `json:"refusal,omitempty"` // last

	// From one member to another.
	Signal *Signal `json:"signal,omitempty"`
}

// Resume is a reconnecting client's copy of its room, from which a server that has lost the room
// builds it again.
type Resume struct {
	Self match.Peer `json:"self"`
	Room Room       `json:"room"`
}

// State is all that a member says about itself. It is sent whole, so sending it twice does no harm.
type State struct {
	Profile Profile `json:"profile,omitzero"`
	Listing Listing `json:"listing,omitzero"` // for the game that the hello named
	Ready   int     `json:"ready,omitempty"`  // the round that the member is ready for
	Linked  bool    `json:"linked,omitempty"` // it has reached all the first peers: the room has started
}

// Welcome admits a client.
type Welcome struct {
	Self       match.Peer  `json:"self"`
	Room       Room        `json:"room"`
	ICEServers []ICEServer `json:"iceServers,omitempty"`
	Revision   int         `json:"revision,omitempty"`
}

// Pong answers a ping, and renews the relay's credentials.
type Pong struct {
	ICEServers []ICEServer `json:"iceServers,omitempty"`
}

// ICEServer is a STUN or TURN server, as a browser's RTCIceServer describes it.
type ICEServer struct {
	URLs       []string `json:"urls"`
	Username   string   `json:"username,omitempty"`
	Credential string   `json:"credential,omitempty"`
}

// Signal is a step in making or mending the link between two members.
type Signal struct {
	// The client names the receiver here. The server overwrites both with the sender.
	Peer    match.Peer `json:"peer"`
	Session string     `json:"session"`

	Kind       SignalKind `json:"kind"`
	Attempt    int        `json:"attempt,omitempty"`  // counts the offers on this link
	Restart    bool       `json:"restart,omitempty"`  // an offer keeps the connection; a call has one to keep
	Thorough   bool       `json:"thorough,omitempty"` // an offer follows a failure, so neither end takes short cuts
	SDP        string     `json:"sdp,omitempty"`
	Candidates []string   `json:"candidates,omitempty"`
}

// SignalKind says what a [Signal] is. Of two members, the one with the higher number offers.
type SignalKind string

// The kinds of signal.
const (
	Offer      SignalKind = "offer"
	Answer     SignalKind = "answer"
	Candidates SignalKind = "candidates"
	Call       SignalKind = "call" // "I have no working link to you"
)
