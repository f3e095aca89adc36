package resume

import (
	"fmt"
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/engine/announce"
	"github.com/framelock-go/framelock/internal/engine/game"
	"github.com/framelock-go/framelock/internal/engine/pace"
	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/internal/engine/setup"
	"github.com/framelock-go/framelock/internal/network/link"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/internal/state/codec"
	"github.com/framelock-go/framelock/match"
)

// tellEvery is how often a peer that fetches a save tells the others how far it has come.
const tellEvery = time.Second

// Courier moves a save between founders before the start. At a peer that brought none it is:
//
//	idle ── a founder's terms name a save ──▶ fetching ── all is here ──▶ holding
//
// It is idle again if the link closes while fetching, or once no founder names that save any more.
type Courier struct {
	// ProgressAt is when a save last came nearer to a founder. The wait for the start counts from there.
	ProgressAt time.Duration

	config *setup.Config
	schema *game.Schema
	pace   *pace.Pace
	out    *announce.Announcer

	point   *Point
	name    string // of point, or of the one being fetched
	brought []byte // the encoding of this peer's own point

	from     *peers.Remote // while fetching
	received int
	toldAt   time.Duration

	served  map[*peers.Remote]bool
	fetched map[match.Peer]int // how much each other founder has said that it holds
}

// Brought is a save that this peer was given.
type Brought struct {
	point *Point
	bytes []byte
	name  string
}

// Bring prepares a point for the others to fetch.
func Bring(point *Point, layout codec.Layout) Brought {
	return Brought{point: point, bytes: point.encode(), name: point.name(layout)}
}

// name leaves out what peers do not compare, in which their saves of one frame may differ.
func (p *Point) name(layout codec.Layout) string {
	compared := *p
	compared.State = layout.Compared(p.State)
	return setup.ShortHash(compared.encode())
}

// Name returns what the terms call the save, or "" for the zero value.
func (b Brought) Name() string { return b.name }

// NewCourier returns a courier that holds what this peer brought, which may be nothing.
func NewCourier(brought Brought, config *setup.Config, schema *game.Schema, p *pace.Pace, out *announce.Announcer) *Courier {
	return &Courier{
		config: config, schema: schema, pace: p, out: out, point: brought.point, name: brought.name, brought: brought.bytes,
		served: map[*peers.Remote]bool{}, fetched: map[match.Peer]int{},
	}
}

// Point returns the save that this peer holds, or nil.
func (c *Courier) Point() *Point { return c.point }

// Name returns the name of the save that the match will start from, or "" if no founder has named one.
func (c *Courier) Name() string { return c.name }

// Fetching reports whether the match will start from a save that is not here yet.
func (c *Courier) Fetching() bool { return c.name != "" && c.point == nil }

// Holder returns the peer that the save is being fetched from.
func (c *Courier) Holder() (peer match.Peer, fetching bool) {
	if c.from == nil {
		return 0, false
	}
	return c.from.Peer, true
}

// Release lets go of the save, once the match has started.
func (c *Courier) Release() {
	c.point, c.brought, c.from = nil, nil, nil
	clear(c.served)
}

// Take answers another founder's request for the save, or notes how far it has come.
func (c *Courier) Take(r *peers.Remote, request *wire.SaveRequest) {
	if !slices.Contains(c.config.Players, r.Peer) && c.config.Authority != match.AuthorityAt(r.Peer) {
		return
	}
	if request.Received > c.fetched[r.Peer] {
		c.fetched[r.Peer], c.ProgressAt = request.Received, c.pace.Now
	}
	if request.Received == 0 && c.brought != nil && !c.served[r] {
		c.served[r] = true
		r.Sending = link.SendState(&r.Bulk, link.State{Bytes: c.brought})
	}
}

// Update fetches the save that the founders name, if this peer lacks it. founders are those whose terms
// have come. If they name different saves, it returns the mismatch.
func (c *Courier) Update(founders []*peers.Remote, set *peers.Set) (mismatch string) {
	name, namer := "", c.config.Self
	if c.brought != nil {
		name = c.name
	}
	var holder *peers.Remote
	for _, r := range founders {
		theirs := r.Terms.Save
		switch {
		case theirs == "":
			continue
		case name == "":
			name, namer = theirs, r.Peer
		case theirs != name:
			return fmt.Sprintf("Config.Resume is the save %q at peer %d and the save %q at peer %d", name, namer, theirs, r.Peer)
		}
		if holder == nil && !r.Closed() {
			holder = r
		}
	}
	if name != c.name || c.from != nil && c.from.Closed() {
		c.name, c.point, c.from = name, nil, nil
	}
	if c.Fetching() && c.from == nil && holder != nil {
		c.ask(holder)
	}
	if c.from != nil {
		c.fetch(founders, set)
	}
	return ""
}

func (c *Courier) ask(holder *peers.Remote) {
	c.from, c.received = holder, 0
	if holder.Receiving == nil {
		holder.Receiving = link.ExpectState(0, maxPointSize)
		holder.Send(&wire.SaveRequest{})
	}
}

func (c *Courier) fetch(founders []*peers.Remote, set *peers.Set) {
	transfer, now := c.from.Receiving, c.pace.Now
	if len(transfer.Bytes) > c.received {
		c.received, c.ProgressAt = len(transfer.Bytes), now
		c.out.Emit(match.Receiving{From: c.from.Peer, Bytes: c.received, Total: transfer.Total})
	}
	if c.ProgressAt-c.toldAt >= tellEvery && c.received > 0 {
		c.toldAt = now
		for _, r := range founders {
			if !r.Closed() {
				r.Send(&wire.SaveRequest{Received: c.received})
			}
		}
	}
	if !transfer.Done() {
		return
	}
	point := decode(transfer.Bytes, len(c.config.Players))
	if point == nil || point.name(c.schema.State.Layout()) != c.name || !c.schema.State.Valid(point.State) {
		set.Expel(c.from, "its save is not the one that it named, or not of this game")
		return
	}
	c.from.Receiving = nil
	c.point, c.from = point, nil
}
