package link

import (
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

const (
	// MaxReceive is the most packets that one Receive takes, so that a flood cannot hold an Update.
	MaxReceive = 4096

	maxLinks     = 1024
	linksPerPeer = 4 // a restarted peer has a second link until its first is given up
	maxRetired   = 256
	callInterval = 30 * time.Millisecond
	recallAfter  = 500 * time.Millisecond
)

// Counts are the totals of a table's traffic.
type Counts struct {
	PacketsSent, PacketsReceived int64
	BytesSent, BytesReceived     int64
	Discarded                    match.Discarded
}

// Table is one session's links on one transport. It answers hellos, and routes every other packet
// to the link whose key seals it.
type Table struct {
	Counts

	// MayOpen says whether a hello may open a link. It is expected if its sender may join, or if it is an answer.
	// Its peer is known if there has been a link to another session there.
	MayOpen func(id ledger.Identity, expected, peerIsKnown bool) bool
	// Opened is told of each new link, and OtherVersion of each peer that speaks another protocol.
	Opened       func(*Link)
	OtherVersion func(peer match.Peer, version int)

	transport match.Transport
	nonce     uint64
	mayJoin   bool
	err       error

	open, retired []*Link
	now           time.Duration // of the last Receive
	calledAt      time.Duration
	callers       []caller // whose hellos the present Receive has yet to answer

	tick   wire.Tick
	packet [match.MaxPacket]byte
	inbox  [match.MaxPacket + 1]byte // one over, to tell a packet that is too long
}

type caller struct {
	ledger.Identity
	stamp uint16
}

// NewTable returns a table with no links. The nonce is not 0.
func NewTable(transport match.Transport, nonce uint64, mayJoin bool) *Table {
	return &Table{transport: transport, nonce: nonce, mayJoin: mayJoin, calledAt: -callInterval}
}

// Err returns the transport's first error.
func (t *Table) Err() error { return t.err }

// Renew makes this a new session in the eyes of its peers. All links are closed already.
func (t *Table) Renew(nonce uint64) { t.nonce, t.retired = nonce, nil }

// RenewInMatch is Renew for a session that stays in its match. Its closed links still repeat their goodbyes.
func (t *Table) RenewInMatch(nonce uint64) {
	t.nonce, t.mayJoin = nonce, true
	for _, l := range t.retired {
		l.Nonce = 0 // the same sessions may link again
	}
}

// Call sends hellos to those of the peers that have no link, or only a silent one: its session may
// have died and been started again.
func (t *Table) Call(now time.Duration, peers ...match.Peer) {
	if now-t.calledAt < callInterval && now != t.calledAt {
		return
	}
	t.calledAt = now
	for _, peer := range peers {
		heard := func(l *Link) bool { return l.Peer == peer && now-l.Heard < recallAfter }
		if peer != t.transport.Self() && !slices.ContainsFunc(t.open, heard) {
			t.hello(now, peer, 0, 0)
		}
	}
}

func (t *Table) linksTo(peer match.Peer) (n int) {
	for _, l := range t.open {
		if l.Peer == peer {
			n++
		}
	}
	return n
}

func (t *Table) met(peer match.Peer) bool {
	return t.linksTo(peer) > 0 || slices.ContainsFunc(t.retired, func(l *Link) bool { return l.Peer == peer })
}

// Receive takes the waiting packets into their links.
func (t *Table) Receive(now time.Duration) {
	t.now = now
	t.takePackets(now)
	for _, l := range t.retired {
		l.remind(now)
	}
	for _, c := range t.callers {
		t.hello(now, c.Peer, c.Nonce, c.stamp)
	}
	t.callers = t.callers[:0]
}

// answerLater keeps a peer's newest hello. After a long hitch thousands are waiting, and an answer to
// each would fill a thin link for seconds.
func (t *Table) answerLater(c caller) {
	if i := slices.IndexFunc(t.callers, func(other caller) bool { return other.Peer == c.Peer }); i >= 0 {
		t.callers[i] = c
	} else if len(t.callers) < maxLinks {
		t.callers = append(t.callers, c)
	}
}

func (t *Table) takePackets(now time.Duration) {
	for i := 0; i < MaxReceive && t.err == nil; i++ {
		n, from, err := t.transport.Receive(t.inbox[:])
		if t.err = err; err != nil || n <= 0 {
			return
		}
		t.PacketsReceived++
		t.BytesReceived += int64(n)
		v := malformed
		if n <= match.MaxPacket {
			v = t.route(now, from, t.inbox[:n])
		}
		switch v {
		case malformed:
			t.Discarded.Malformed++
		case foreign:
			t.Discarded.Foreign++
		case stale:
			t.Discarded.Stale++
		}
	}
}

func (t *Table) route(now time.Duration, from match.Peer, packet []byte) result {
	switch kind := packet[0]; {
	case kind == wire.KindHello:
		return t.receiveHello(now, from, packet)
	case len(packet) < 7 || kind >= 0x80 && (kind < wire.KindHello || kind > wire.KindSideAck):
		return malformed
	}
	if v := offer(t.open, now, from, packet); v != foreign {
		return v
	}
	return offer(t.retired, now, from, packet)
}

func offer(links []*Link, now time.Duration, from match.Peer, packet []byte) result {
	for _, l := range links {
		if l.Peer == from {
			if v := l.receive(now, packet); v != foreign {
				return v
			}
		}
	}
	return foreign
}

// receiveHello keeps nothing for a hello until it repeats this session's nonce, which one from an
// earlier match cannot.
func (t *Table) receiveHello(now time.Duration, from match.Peer, packet []byte) result {
	version, bare, ok := wire.VersionOf(packet)
	if ok && version != wire.Version {
		if !bare {
			t.send(from, wire.Seal(wire.AppendVersion(t.packet[:0]), 0))
		}
		t.OtherVersion(from, version)
		return foreign
	}
	hello, parsed := wire.ParseHello(packet)
	if !ok || !parsed {
		return malformed
	}
	id := ledger.Identity{Peer: from, Nonce: hello.Nonce}
	known := func(l *Link) bool { return l.Identity == id }
	switch {
	case slices.ContainsFunc(t.open, known):
		return taken
	case slices.ContainsFunc(t.retired, known):
		return stale
	case hello.Heard != 0 && hello.Heard != t.nonce, from == t.transport.Self(), from == match.OpenSeat,
		!t.MayOpen(id, hello.MayJoin || hello.Heard != 0, t.met(from)), len(t.open) >= maxLinks, t.linksTo(from) >= linksPerPeer:
		return foreign
	case hello.Heard == 0:
		t.answerLater(caller{id, hello.Stamp})
		return taken
	}
	l := &Link{
		Identity: id, MayJoin: hello.MayJoin, Heard: now, table: t, seen: 1,
		keyIn: wire.Key(hello.Nonce, t.nonce), keyOut: wire.Key(t.nonce, hello.Nonce),
	}
	l.Rows.link = l
	l.heardStamp(now, hello.Stamp)
	l.heardEcho(now, hello.Echo)
	l.fold()
	t.open = append(t.open, l)
	t.Opened(l)
	return taken
}

func (t *Table) hello(now time.Duration, to match.Peer, heard uint64, echo uint16) {
	hello := wire.Hello{MayJoin: t.mayJoin, Nonce: t.nonce, Heard: heard, Stamp: stamp(now), Echo: echo}
	t.send(to, wire.Seal(hello.Append(t.packet[:0]), 0))
}

func (t *Table) send(to match.Peer, packet []byte) {
	if t.err == nil {
		t.PacketsSent++
		t.BytesSent += int64(len(packet))
		t.err = t.transport.Send(to, packet)
	}
}

func (t *Table) retire(l *Link) {
	t.open = slices.DeleteFunc(t.open, func(other *Link) bool { return other == l })
	if len(t.retired) == maxRetired {
		t.retired = slices.Delete(t.retired, 0, 1)
	}
	t.retired = append(t.retired, l)
}
