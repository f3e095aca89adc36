package replica

import (
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"io"
	"time"

	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/internal/network/link"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

// The first bytes of this package's datagrams, and of their parts that are not a link's packets. No
// packet of a session begins with one.
const (
	marker      = 0xE0
	partUpdate  = 0xE1
	partReceipt = 0xE2
)

const (
	maxPart  = match.MaxPacket - 3 // after the marker and its length
	maxReads = 2 * link.MaxReceive // datagrams and parts in one Update
)

// port is the transport of a link.Table, on top of the game's own. It packs all that goes to one peer
// in one Update into one datagram, since a datagram's headers outweigh an update.
type port struct {
	match.Transport

	// take is shown each part that arrives, and reports whether it has dealt with it. The rest are the table's.
	take func(from match.Peer, part []byte) bool
	// foreign, if set, gets the datagrams that are not this package's.
	foreign func(from match.Peer, datagram []byte)

	inbox [match.MaxPacket + 1]byte
	parts field.Reader
	from  match.Peer
	reads int

	outbox []byte
	to     match.Peer
	err    error // the first from sending

	sent, received int64 // bytes
}

// receiveInto takes what has arrived, up to a bound.
func (p *port) receiveInto(table *link.Table, now time.Duration) {
	p.reads = 0
	table.Receive(now)
}

// Receive returns the next packet of a link.
func (p *port) Receive(buf []byte) (int, match.Peer, error) {
	for ; p.reads < maxReads; p.reads++ {
		if p.parts.Len() > 0 {
			part := p.parts.Bytes(maxPart)
			if !p.take(p.from, part) && len(part) > 0 {
				return copy(buf, part), p.from, nil
			}
			continue
		}
		n, from, err := p.Transport.Receive(p.inbox[:])
		if err != nil || n <= 0 {
			return 0, 0, err
		}
		if p.inbox[0] == marker {
			p.parts, p.from = field.NewReader(p.inbox[1:n]), from
			p.received += int64(n)
		} else if p.foreign != nil {
			p.foreign(from, p.inbox[:n])
		}
	}
	return 0, 0, nil
}

// Send adds a part to the datagram for a peer.
func (p *port) Send(to match.Peer, part []byte) error {
	p.add(to, part)
	return p.err
}

func (p *port) add(to match.Peer, part []byte) {
	// The copies of a goodbye are there in case one is lost, so they do not share a datagram.
	if to != p.to || len(p.outbox)+2+len(part) > match.MaxPacket || part[0] == wire.KindGoodbye {
		p.flush()
	}
	before := len(p.outbox)
	if before == 0 {
		p.outbox = append(p.outbox, marker)
	}
	p.outbox, p.to = field.AppendBytes(p.outbox, part), to
	p.sent += int64(len(p.outbox) - before)
}

func (p *port) flush() {
	if len(p.outbox) > 0 && p.err == nil {
		p.err = p.Transport.Send(p.to, p.outbox)
	}
	p.outbox = p.outbox[:0]
}

// sessionSide is the transport of the host's session. It receives what the port has set aside.
type sessionSide struct {
	match.Transport
	aside []byte // a peer and a datagram, again and again
	read  int
}

func (s *sessionSide) clear() { s.aside, s.read = s.aside[:0], 0 }

func (s *sessionSide) setAside(from match.Peer, datagram []byte) {
	s.aside = binary.LittleEndian.AppendUint32(s.aside, uint32(from))
	s.aside = field.AppendBytes(s.aside, datagram)
}

func (s *sessionSide) Receive(buf []byte) (int, match.Peer, error) {
	r := field.NewReader(s.aside[s.read:])
	from, datagram := r.Uint32(), r.Bytes(match.MaxPacket+1)
	s.read = len(s.aside) - r.Len()
	return copy(buf, datagram), match.Peer(from), nil
}

// stopwatch turns the times of Update's calls into a time that never goes back.
type stopwatch struct {
	now      time.Duration
	calledAt time.Time
	called   bool
}

// tick returns the time since the last call. As for a session, a clock that was set back starts anew.
func (s *stopwatch) tick(at time.Time) time.Duration {
	gap := at.Sub(s.calledAt)
	if !s.called || gap < -time.Second {
		s.called, s.calledAt = true, at
	} else if gap > 0 {
		s.calledAt = at
		s.now += gap
		return gap
	}
	return 0
}

func drawNonce(source io.Reader) (uint64, error) {
	if source == nil {
		source = rand.Reader
	}
	var nonce [8]byte
	if _, err := io.ReadFull(source, nonce[:]); err != nil {
		return 0, fmt.Errorf("replica: reading Rand: %w", err)
	}
	return binary.LittleEndian.Uint64(nonce[:]) | 1, nil
}

func statsOf(l *link.Link, now time.Duration) match.PeerStats {
	return match.PeerStats{Peer: l.Peer, RoundTrip: l.RoundTrip, Jitter: l.Jitter, Loss: l.Loss(), Silent: now - l.Heard}
}
