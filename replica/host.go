package replica

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/engine"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/internal/network/link"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/lockstep"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/rollback"
)

// Host is the session of an authority that also serves thin clients. It implements [match.Session].
//
// A thin client's player is absent until its client is there. Each time that it comes, it is in
// Tick.Arrivals and every full peer gets a match.Joined; each time that it goes, they get a match.Left.
// Config.Timeout is how long a client may be silent, and Config.Logger is told why each one went.
type Host[S, I, V any] struct {
	session[S, I]

	rules    *rules[S, I, V]
	terms    terms
	config   HostConfig
	timeout  time.Duration
	interval time.Duration // between a client's updates
	logger   *slog.Logger

	port        port
	sessionSide sessionSide
	table       *link.Table
	nonce       uint64
	watch       stopwatch

	door   door
	seats  []seat[I]
	guests []*guest[I] // in the order of their coming; closed ones until the next Update
	byPeer map[match.Peer]*guest[I]

	tickRate   int
	firstFrame int64
	read       func(player int, frame int64) I // the game's, during Update
	readSeat   func(player int, frame int64) I // the session's

	commandBudget ledger.Budget
	commandFrame  int64
	commandTurn   int

	end       *match.Finished // the session's, which the game gets once the clients hold it too
	endedAt   time.Duration
	announced bool
	updating  bool
	closing   bool
	err       error

	events []match.Event
	view   View[V]
	agenda agenda
	input  sentInput[I]
}

// session is embedded under a name that keeps the game from updating it directly.
type session[S, I any] = match.Session[S, I]

// NewHost checks the game and the set-up, and returns the session of the peer that config names as the
// authority. Thin clients and full peers share its Transport.
func NewHost[S, I, V any](game Game[S, I, V], config match.Config, thin HostConfig) (*Host[S, I, V], error) {
	rules, err := compile(game)
	if err != nil {
		return nil, err
	}
	if err := rules.checkForHost(); err != nil {
		return nil, err
	}
	if err := thin.check(&config); err != nil {
		return nil, fmt.Errorf("replica: %w", err)
	}
	thin.Watchers = slices.Clone(thin.Watchers)
	h := &Host[S, I, V]{
		rules: rules, terms: rules.terms(), config: thin, logger: config.Logger,
		timeout: cmp.Or(config.Timeout, 10*time.Second), interval: time.Second / time.Duration(cmp.Or(thin.UpdateRate, 30)),
		door:  door{named: map[match.Peer]bool{}, barred: map[match.Peer]bar{}},
		seats: make([]seat[I], len(config.Players)), byPeer: map[match.Peer]*guest[I]{},
		tickRate: cmp.Or(config.TickRate, 60), view: View[V]{codec: rules.value},
	}
	for player, peer := range thin.Players {
		h.seats[player] = seat[I]{thin: true, owner: peer, last: match.OpenSeat}
		h.door.named[peer] = true
	}
	for _, peer := range thin.Watchers {
		h.door.named[peer] = true
	}
	if h.nonce, err = drawNonce(config.Rand); err != nil {
		return nil, err
	}
	h.port = port{Transport: config.Transport, take: h.takePart, foreign: h.takeForeign}
	h.table = link.NewTable(&h.port, h.nonce, false)
	h.table.MayOpen, h.table.Opened, h.table.OtherVersion = h.mayOpen, h.opened, func(match.Peer, int) {}
	h.sessionSide.Transport, config.Transport = config.Transport, &h.sessionSide
	h.readSeat = h.readPlayer
	if thin.Rollback {
		h.session, err = rollback.New(game.Game, config)
	} else {
		h.session, err = lockstep.New(game.Game, config)
	}
	if err == nil {
		err = engine.SetSeating(h.session, h.seating)
	}
	if err != nil {
		return nil, err
	}
	return h, nil
}

// Update is match.Session's, and serves the thin clients too. read is called only for the host's own
// players, and may be nil if it has none. match.Finished comes once the clients hold the last view
// and have been told, or Config.Timeout after the last frame.
func (h *Host[S, I, V]) Update(now time.Time, read func(player int, frame int64) I) ([]match.Event, error) {
	if h.updating {
		return nil, errors.New("replica: Update was called from inside Update")
	}
	if h.err != nil {
		return nil, h.err
	}
	h.updating, h.read, h.events = true, read, h.events[:0]
	defer func() {
		h.updating = false
		if h.closing {
			_ = h.Close() // the recording's error is already among the events
		}
	}()
	if err := h.update(now); err != nil {
		h.stop(err, wire.Failed, "its match ended with an error")
		_ = h.session.Close() // as above
	}
	return h.events, h.err
}

func (h *Host[S, I, V]) update(now time.Time) error {
	h.watch.tick(now)
	h.door.forget(h.watch.now)
	h.sessionSide.clear()
	h.port.receiveInto(h.table, h.watch.now)
	for _, g := range h.guests {
		h.hear(g)
	}
	h.guests = slices.DeleteFunc(h.guests, func(g *guest[I]) bool { return g.link.Closed() })
	h.passCommands()

	events, err := h.session.Update(now, h.readSeat)
	frame, state := h.Confirmed()
	for _, event := range events {
		err = cmp.Or(err, h.relay(event, frame, state))
	}
	for _, g := range h.guests {
		if err == nil && !g.link.Closed() {
			err = h.serve(g, frame, state)
		}
	}
	h.port.flush()
	if failed := cmp.Or(h.table.Err(), h.port.err); err == nil && failed != nil {
		err = fmt.Errorf("replica: the transport failed: %w", failed)
	}
	if h.end != nil && !h.announced && (!slices.ContainsFunc(h.guests, awaitsFinish) || h.watch.now-h.endedAt > h.timeout) {
		h.events, h.announced = append(h.events, *h.end), true
	}
	return err
}

func awaitsFinish[I any](g *guest[I]) bool {
	told := g.state == finished && g.link.Bulk.Delivered(g.finishedEnd)
	return !told && g.state != stranger && !g.link.Closed()
}

// readPlayer is the session's read.
func (h *Host[S, I, V]) readPlayer(player int, frame int64) (input I) {
	s := &h.seats[player]
	switch g := s.guest; {
	case !s.thin && h.read != nil:
		return h.read(player, frame)
	case !s.thin && h.rules.base.InputSize > 0:
		panic(fmt.Errorf("replica: Update was given no read function, but player %d is not in HostConfig.Players", player))
	case s.playing != g && s.playing != nil:
		s.playing = nil // for a frame at least, even if the next client is there already
	case g != nil && (s.playing == g || g.inputs.waiting.Len() >= cushion):
		s.playing = g
		return g.inputs.next(frame, h.tickRate)
	}
	return input
}

// seating is the session's engine.Seating.
func (h *Host[S, I, V]) seating(player int) (present bool, behind uint8) {
	s := &h.seats[player]
	if s.playing == nil {
		return !s.thin, 0
	}
	return true, uint8(min(max(s.playing.inputs.behind, 0), int64(h.rules.LookBack)))
}

// relay gives one of the session's events to the game, and to the clients that it concerns.
func (h *Host[S, I, V]) relay(event match.Event, frame int64, state *S) (err error) {
	switch e := event.(type) {
	case match.Finished:
		h.end, h.endedAt = &e, h.watch.now
		return nil
	case match.Started:
		h.firstFrame, h.tickRate = frame, h.session.Stats().TickRate
	case match.RateChanged:
		h.tickRate = e.TickRate
		payload := field.AppendCount(field.AppendCount(nil, e.Frame), e.TickRate)
		for _, g := range h.guests {
			h.tell(g, kindRate, payload)
		}
	case match.Overruled:
		// A refused input is usually one of many in a row, which would use up the budget.
		if g := h.seats[e.Player].guest; g != nil && (e.Command || h.watch.now-g.overruledAt >= time.Second) {
			if !e.Command {
				g.overruledAt = h.watch.now
			}
			h.tell(g, kindOverruled, (*wire.Overruled)(&e).Append(nil))
		}
	case match.Effect:
		err = h.relayEffect(e, state)
	}
	h.events = append(h.events, event)
	return err
}

func (h *Host[S, I, V]) relayEffect(e match.Effect, state *S) error {
	i := slices.Index(h.rules.effectTypes, reflect.TypeOf(e.Value))
	if i < 0 {
		return nil
	}
	body := h.rules.effects[i].AppendAny(nil, e.Value)
	if len(body) > maxBody {
		return fmt.Errorf("replica: frame %d emitted a %T of %d bytes, and the limit for Game.Effects is %d", e.Frame, e.Value, len(body), maxBody)
	}
	payload := append(field.AppendCount(field.AppendCount(nil, e.Frame), i), body...)
	for _, g := range h.guests {
		if g.state == served && h.rules.Hears(state, g.Viewer, e.Value) {
			h.tell(g, kindEffect, payload)
		}
	}
	return nil
}

func (h *Host[S, I, V]) tell(g *guest[I], kind wire.Kind, payload []byte) {
	if g.state == served && !g.tell(kind, payload) {
		h.dismiss(g, wire.Dropped, "its events come faster than its link and HostConfig.Budget carry them")
	}
}

// Send is match.Session's, for the host's own players.
func (h *Host[S, I, V]) Send(player int, command any) error {
	if player >= 0 && player < len(h.seats) && h.seats[player].thin {
		return fmt.Errorf("replica: player %d is a thin client's, and only that client sends its commands", player)
	}
	return h.session.Send(player, command)
}

// Drop is match.Session's. A thin client gets match.ErrDropped, and is refused from then on.
func (h *Host[S, I, V]) Drop(peer match.Peer) error {
	g := h.byPeer[peer]
	if h.err != nil || g == nil && !h.door.knows(peer) {
		return h.session.Drop(peer)
	}
	const why = "the host dropped it"
	h.door.barred[peer] = bar{until: forever, why: why}
	if g != nil {
		h.dismiss(g, wire.Kicked, why)
		h.port.flush()
	}
	return nil
}

// Stats is match.Session's, with the thin clients among Peers and in the totals of bytes.
func (h *Host[S, I, V]) Stats() match.Stats {
	stats := h.session.Stats()
	stats.BytesSent += h.port.sent
	stats.BytesReceived += h.port.received
	for _, g := range h.guests {
		if g.state != stranger && !g.link.Closed() {
			peer := statsOf(g.link, h.watch.now)
			peer.Watcher, peer.BytesSent, peer.BytesReceived = g.Player == noPlayer, g.sent, g.received
			stats.Peers = append(stats.Peers, peer)
		}
	}
	slices.SortStableFunc(stats.Peers, func(a, b match.PeerStats) int { return cmp.Compare(a.Peer, b.Peer) })
	return stats
}

// Close is match.Session's. Thin clients that have not finished get match.ErrAuthorityLost.
func (h *Host[S, I, V]) Close() error {
	h.closing = true
	if h.updating {
		return nil
	}
	h.stop(match.ErrClosed, wire.Left, "it closed its session")
	return h.session.Close()
}

func (h *Host[S, I, V]) stop(err error, reason wire.Reason, why string) {
	h.err = cmp.Or(h.err, err)
	for _, g := range h.guests {
		g.link.Close(wire.Goodbye{Reason: reason, Text: why})
	}
	h.port.flush()
}
