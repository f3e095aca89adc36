package engine

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/clock"
	"github.com/framelock-go/framelock/internal/courier"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/internal/network/link"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/internal/policy"
	"github.com/framelock-go/framelock/match"
)

// role is a session's part in the match: where its final rows come from, and whom it waits for.
type role interface {
	// take is given the urgent messages that are not every role's business.
	take(r *remote, kind link.Kind, payload []byte) courier.Outcome
	// lost is told that a link has closed, with the goodbye of whichever side closed it.
	lost(r *remote, goodbye wire.Goodbye, theirs bool)
	// update runs once the messages are in, before any step.
	update()
	// supply runs when one more frame is due: it reads the local players and makes what rows it can.
	supply()
	// settle runs after the steps, once their hashes are compared.
	settle()

	waitingFor() []match.Peer
	extend(peer match.Peer, wait time.Duration) bool
}

// leader is a role that has a say in the rows.
type leader interface {
	// note puts an item into a row to come.
	note(item ledger.Item) error
	drop(peer match.Peer, why string) bool
	// notice returns the frames from a guest's admission to its first input, or false if this is
	// no time to admit anyone.
	notice(r *remote) (frames int, ok bool)
}

// core composes a session's parts.
type core struct {
	cfg    *settings
	schema *schema
	terms  terms
	game   game

	table   *link.Table // nil in a local game
	remotes []*remote
	role    role

	clock    clock.Clock
	timing   timing
	play     *play // nil until the rows begin
	local    local
	recorder recorder

	// now counts a gap between two Updates as one second at most: a peer that was not listening
	// cannot blame the others for silence.
	now, gap time.Duration
	spared   time.Duration // the others have said that they will wait for this peer until then
	called   bool
	started  bool
	finished bool

	events    []match.Event
	corrected int
	calling   string // the function of Config that is running, if one is
	err       error
}

func (c *core) init(cfg *settings, s *schema, g game, mode policy.Policy) error {
	*c = core{cfg: cfg, schema: s, terms: newTerms(cfg, s), game: g, clock: clock.New(cfg.TickRate)}
	c.timing.policy = mode
	nonce, err := c.drawNonce()
	if err != nil {
		return err
	}
	if cfg.Transport != nil {
		c.table = link.NewTable(cfg.Transport, nonce, cfg.Join || cfg.watcher)
		c.table.Welcome, c.table.Opened, c.table.OtherVersion = c.mayOpen, c.opened, c.otherVersion
	}
	if cfg.watcher || cfg.star && !cfg.hosts() {
		c.role = newFollower(c)
	} else {
		c.role = newLobby(c, nonce)
	}
	c.replan(true)
	return nil
}

func (c *core) drawNonce() (uint64, error) {
	var b [8]byte
	if _, err := io.ReadFull(c.cfg.Rand, b[:]); err != nil {
		return 0, fmt.Errorf("match: Config.Rand: %w", err)
	}
	// A seeded test may give every peer the same source.
	return field.Mix(binary.LittleEndian.Uint64(b[:]), uint64(c.cfg.self)) | 1, nil
}

func (c *core) update(gap time.Duration) {
	if c.called {
		c.clock.Called(gap)
	}
	c.called, c.gap = true, min(gap, time.Second)
	c.now += c.gap
	stepping := c.started // so the game sees its first state, and may load its level, before any step

	c.receive()
	if gap > c.cfg.Timeout {
		c.checkAbsence(gap)
	}
	if c.err == nil && !c.finished {
		c.role.update()
	}
	if c.err == nil && stepping && !c.finished {
		c.advance()
		c.compare()
	}
	if c.err == nil && stepping && !c.finished {
		c.role.settle()
	}
	if c.err == nil && c.started {
		c.serve()
		c.record()
		c.release()
	}
	c.flush()
}

// checkAbsence ends a session that was away for longer than the others wait: it has not outlasted
// them, however silent they now seem.
func (c *core) checkAbsence(gap time.Duration) {
	allowed := c.cfg.Timeout + max(0, c.spared-c.now+c.gap)
	if !c.started || !c.play.moved {
		allowed = max(allowed, c.cfg.StartTimeout)
	}
	if c.started && c.play.company && gap > allowed {
		c.fail(fmt.Errorf("%w: Update was not called for %v, and the timeout is %v", match.ErrDropped, gap.Round(time.Millisecond), allowed), wire.Left)
	}
}

func (c *core) emit(event match.Event) {
	at := len(c.events)
	switch event.(type) {
	case match.Canceled: // comes before what replaces it, so that it cannot cut the new sound off
		if i := slices.IndexFunc(c.events, func(e match.Event) bool { _, effect := e.(match.Effect); return effect }); i >= 0 {
			at = i
		}
	case match.Effect, match.Receiving:
	default:
		c.cfg.Logger.Info(event.String(), "peer", c.cfg.self)
	}
	c.events = slices.Insert(c.events, at, event)
}

// fail ends a match that is not over yet.
func (c *core) fail(err error, reason wire.Reason) {
	if !c.finished {
		c.end(fmt.Errorf("match: %w", err), wire.Goodbye{Reason: reason})
	}
}

// end makes err the session's last word, and says goodbye to all.
func (c *core) end(err error, goodbye wire.Goodbye) {
	if c.err != nil {
		return
	}
	c.err = err
	if !errors.Is(err, match.ErrClosed) {
		c.cfg.Logger.Error("the session has ended", "peer", c.cfg.self, "error", err)
	}
	c.endRecording()
	for _, r := range c.remotes {
		if !r.Closed() {
			r.Flush(c.now, c.beat(r, 0))
			r.Close(goodbye)
		}
	}
}

func (c *core) usable() error {
	if c.err == nil && c.started && c.play.finished() {
		return errors.New("match: the match has finished")
	}
	return c.err
}

func (c *core) leader(method string) (leader, error) {
	if err := c.usable(); err != nil {
		return nil, err
	}
	if l, ok := c.role.(leader); ok {
		return l, nil
	}
	return nil, fmt.Errorf("match: %s is for a seated player of a mesh or for the authority, once the match has started", method)
}

// release forgets the snapshots, rows and hashes that nobody can ask for any more.
func (c *core) release() {
	p := c.play
	oldest := p.agreed - c.watchDelay()
	for _, r := range c.remotes {
		// A follower's desync is diagnosed from the state that was hashed, within reason.
		if r.guest != nil && r.comparing && r.hashes.Matched < oldest && c.game.Size() < 4*match.MaxState {
			oldest = max(r.hashes.Matched, p.agreed-c.watchDelay()-maxLead)
		}
	}
	c.game.Release(c.lastHashed(oldest))
	if oldest = p.agreed - c.watchDelay() - p.kept; oldest >= p.log.Start()+16 {
		p.log.Release(oldest)
		p.ledger.Release(oldest)
		if slices.ContainsFunc(p.roster.Members(), func(m *ledger.Member) bool { return m.Cut < oldest }) || p.noted >= oldest-16 {
			p.roster.Release(oldest)
		}
	}
}

// lastHashed returns the last frame up to this one whose state is hashed.
func (c *core) lastHashed(frame int64) int64 {
	if every := int64(c.cfg.HashEvery); every > 1 && frame > 0 {
		return frame - frame%every
	}
	return frame
}
