package wire

import (
	"encoding/binary"

	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/match"
)

// The kinds of message on the side stream.
const (
	KindRoutes   Kind = iota + 1 // a list of Route
	KindPart                     // a Part
	KindReceipt                  // a Receipt
	KindDownload                 // a Download
)

const (
	// MaxPart is the most bytes of a game's message in one Part.
	MaxPart = 4 << 10
	// MaxRoutes is the most routes in one list.
	MaxRoutes = 2048
	// MaxHops is the most peers that pass one message on.
	MaxHops = 8
)

// Route says that the sender is a peer, or passes messages on to it.
type Route struct {
	Peer    match.Peer
	Session uint64 // the nonce that the session there began with
	Hops    int    // 0 for the sender itself
	Version int64  // changes whenever the way there has, so that parts may have been lost
}

// AppendRoutes appends a list of routes, which replaces the last.
func AppendRoutes(dst []byte, routes []Route) []byte {
	dst = field.AppendCount(dst, len(routes))
	for _, route := range routes {
		dst = binary.LittleEndian.AppendUint64(appendPeer(dst, route.Peer), route.Session)
		dst = field.AppendCount(field.AppendCount(dst, route.Hops), route.Version)
	}
	return dst
}

// ParseRoutes reads what AppendRoutes wrote.
func ParseRoutes(payload []byte) (routes []Route, ok bool) {
	r := field.NewReader(payload)
	for range r.Int(MaxRoutes) {
		routes = append(routes, Route{Peer: readPeer(&r), Session: r.Uint64(), Hops: r.Int(MaxHops), Version: r.Frame()})
	}
	return routes, r.Done()
}

// Envelope says whose a Part or a Receipt is, and where it goes.
type Envelope struct {
	From, To match.Peer
	Channel  int
	Session  uint64 // of the peer that sends the game's message, also in a Receipt
	Hops     int    // the peers that have passed it on
}

// Append appends the envelope, which the rest of a Part or a Receipt follows.
func (e Envelope) Append(dst []byte) []byte {
	dst = field.AppendCount(appendPeer(appendPeer(dst, e.From), e.To), e.Channel)
	return field.AppendCount(binary.LittleEndian.AppendUint64(dst, e.Session), e.Hops)
}

// ParseEnvelope reads the front of a Part or a Receipt, and returns the rest.
func ParseEnvelope(payload []byte) (e Envelope, rest []byte, ok bool) {
	r := field.NewReader(payload)
	e = Envelope{From: readPeer(&r), To: readPeer(&r), Channel: r.Int(match.MaxChannels - 1), Session: r.Uint64(), Hops: r.Int(MaxHops)}
	rest = r.Rest()
	return e, rest, r.OK() && len(rest) <= MaxPart+4*binary.MaxVarintLen64
}

// Part is some bytes of a game's message. Messages are numbered on each channel to each peer.
type Part struct {
	Oldest       int64 // the sender no longer holds the messages before this one
	Number       int64
	Offset, Size int
	Data         []byte
}

// Append appends what follows the envelope.
func (m Part) Append(dst []byte) []byte {
	dst = field.AppendCount(field.AppendCount(dst, m.Oldest), m.Number)
	return append(field.AppendCount(field.AppendCount(dst, m.Offset), m.Size), m.Data...)
}

// ParsePart reads what Append wrote. Data is valid while rest is.
func ParsePart(rest []byte) (Part, bool) {
	r := field.NewReader(rest)
	m := Part{Oldest: r.Frame(), Number: r.Frame(), Offset: r.Int(match.MaxMessage), Size: r.Int(match.MaxMessage), Data: r.Rest()}
	return m, r.OK() && m.Oldest <= m.Number && len(m.Data) == min(MaxPart, m.Size-m.Offset)
}

// Receipt says that its sender is done with the messages before Number, and has some bytes of that one.
type Receipt struct {
	Number int64
	Bytes  int
}

// Append appends what follows the envelope.
func (m Receipt) Append(dst []byte) []byte {
	return field.AppendCount(field.AppendCount(dst, m.Number), m.Bytes)
}

// ParseReceipt reads what Append wrote.
func ParseReceipt(rest []byte) (Receipt, bool) {
	r := field.NewReader(rest)
	m := Receipt{Number: r.Frame(), Bytes: r.Int(match.MaxMessage)}
	return m, r.Done()
}

// Download says how many bytes of long messages a peer has taken while it has yet to start.
type Download struct{ Bytes int64 }

// Append appends the payload.
func (m Download) Append(dst []byte) []byte { return field.AppendCount(dst, m.Bytes) }

// ParseDownload reads what Append wrote.
func ParseDownload(payload []byte) (Download, bool) {
	r := field.NewReader(payload)
	m := Download{Bytes: r.Frame()}
	return m, r.Done()
}
