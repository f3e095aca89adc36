package setup

import (
	"cmp"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

const (
	maxKeepLast   = 10 * time.Minute
	maxHashEvery  = 600
	maxWatchDelay = 10 * time.Minute
)

// Config is a match.Config that has been checked, with its defaults filled in and in memory of its own.
type Config struct {
	match.Config
	Self    match.Peer
	Claim   ledger.Claim // the seats that this peer asks for
	Key     ledger.Token // derived from Token
	Watcher bool

	// Return is set in an engine that reconnects, as are the seed of its match and, if it is stranded, the frame.
	Return     wire.Return
	ReturnSeed uint64
	StrandedAt int64

	SaveName string // what the terms call the save that this peer has brought; empty if none
}

// New checks a game's set-up.
func New(config match.Config) (*Config, error) {
	c := &Config{Config: config}
	c.Players, c.Watchers, c.Sources = slices.Clone(c.Players), slices.Clone(c.Watchers), slices.Clone(c.Sources)
	c.StartState, c.Successors = slices.Clone(c.StartState), slices.Clone(c.Successors)
	if err := c.checkRanges(); err != nil {
		return nil, fmt.Errorf("match: %w", err)
	}
	c.TickRate, c.HashEvery = cmp.Or(c.TickRate, 60), cmp.Or(c.HashEvery, 1)
	c.Timeout = min(cmp.Or(c.Timeout, 10*time.Second), 1000*time.Hour)
	c.StartTimeout = min(cmp.Or(c.StartTimeout, 6*c.Timeout), 6000*time.Hour)
	if c.Rand == nil {
		c.Rand = rand.Reader
	}
	if c.Logger == nil {
		c.Logger = slog.New(slog.DiscardHandler)
	}
	if err := c.findSeats(); err != nil {
		return nil, fmt.Errorf("match: %w", err)
	}
	if err := c.checkSuccessors(); err != nil {
		return nil, fmt.Errorf("match: %w", err)
	}
	if err := c.makeKey(); err != nil {
		return nil, fmt.Errorf("match: %w", err)
	}
	return c, nil
}

// makeKey derives the key from the token, which is drawn if a player that reconnects has none.
func (c *Config) makeKey() error {
	reconnects := c.Reconnect > 0 && c.Transport != nil && len(c.Claim.Seats) > 0
	if reconnects && c.HoldSeats == 0 {
		return errors.New("Config.Reconnect needs Config.HoldSeats, equal at every peer, or the seat is gone when this peer is back")
	}
	if reconnects && c.Token == "" {
		var secret [32]byte
		if _, err := io.ReadFull(c.Rand, secret[:]); err != nil {
			return fmt.Errorf("Config.Rand: %w", err)
		}
		c.Token = fmt.Sprintf("%x %d", secret, c.Self) // a seeded test may give every peer the same source
	}
	c.Key = ledger.NewToken(c.Token)
	c.Claim.Key = c.Key.Key()
	return nil
}

func (c *Config) checkRanges() error {
	switch {
	case len(c.Players) == 0:
		return errors.New("Config.Players is empty; name the peer that each player plays at")
	case len(c.Players) > match.MaxPlayers:
		return fmt.Errorf("Config.Players has %d players, over the limit of %d", len(c.Players), match.MaxPlayers)
	case c.TickRate < 0 || c.TickRate > match.MaxTickRate:
		return fmt.Errorf("Config.TickRate is %d; it must be 1 to %d, or 0 for 60", c.TickRate, match.MaxTickRate)
	case c.HashEvery < 0 || c.HashEvery > maxHashEvery:
		return fmt.Errorf("Config.HashEvery is %d; it must be 0 to %d", c.HashEvery, maxHashEvery)
	case c.Repair.Times() < 0:
		return fmt.Errorf("Config.Repair allows %d repairs, which is negative", c.Repair.Times())
	case c.Timeout < 0:
		return fmt.Errorf("Config.Timeout is negative: %v", c.Timeout)
	case c.StartTimeout < 0:
		return fmt.Errorf("Config.StartTimeout is negative: %v", c.StartTimeout)
	case c.HoldSeats < 0:
		return fmt.Errorf("Config.HoldSeats is negative: %v", c.HoldSeats)
	case c.Reconnect < 0:
		return fmt.Errorf("Config.Reconnect is negative: %v", c.Reconnect)
	case c.WatchDelay < 0 || c.WatchDelay > maxWatchDelay:
		return fmt.Errorf("Config.WatchDelay is %v; it must be 0 to %v", c.WatchDelay, maxWatchDelay)
	case c.KeepLast < 0 || c.KeepLast > maxKeepLast:
		return fmt.Errorf("Config.KeepLast is %v; it must be 0 to %v", c.KeepLast, maxKeepLast)
	case c.MaxSteps < 0:
		return fmt.Errorf("Config.MaxSteps is negative: %d", c.MaxSteps)
	case c.KeyFrameEvery < 0:
		return fmt.Errorf("Config.KeyFrameEvery is negative: %d", c.KeyFrameEvery)
	case c.Resume != nil && c.StartState != nil:
		return errors.New("Config.Resume and Config.StartState are both set; a save has its own state")
	case c.Authority == match.AuthorityAt(match.OpenSeat):
		return errors.New("Config.Authority is OpenSeat, which is no peer")
	}
	if err := CheckDelay(c.InputDelay); err != nil {
		return fmt.Errorf("Config.InputDelay: %w", err)
	}
	return nil
}

// CheckDelay returns an error if a delay is out of range.
func CheckDelay(delay match.Delay) error {
	if frames, _ := delay.Fixed(); frames < 0 {
		return fmt.Errorf("a delay of %d frames is negative; it must be 0 to %d", frames, match.MaxDelay)
	} else if frames > match.MaxDelay {
		return fmt.Errorf("a delay of %d frames is over the limit of %d", frames, match.MaxDelay)
	}
	return nil
}

// findSeats works out this peer's part in the match.
func (c *Config) findSeats() error {
	if c.Transport == nil {
		c.makeLocal()
	} else if c.Self = c.Transport.Self(); c.Self == match.OpenSeat {
		return errors.New("the transport's own number is OpenSeat, which is reserved")
	}
	for player, peer := range c.Players {
		if peer == c.Self {
			c.Claim.Seats, c.Claim.Choices = append(c.Claim.Seats, player), append(c.Claim.Choices, c.Choices[player])
		}
		if c.Transport != nil && slices.Contains(c.Watchers, peer) {
			return fmt.Errorf("peer %d is in both Config.Players and Config.Watchers", peer)
		}
	}
	for _, player := range slices.Sorted(maps.Keys(c.Choices)) {
		if !slices.Contains(c.Claim.Seats, player) {
			return fmt.Errorf("Config.Choices names player %d, who does not play at this peer", player)
		}
		if size := len(c.Choices[player]); size > match.MaxChoice {
			return fmt.Errorf("Config.Choices[%d] is %d bytes, over the limit of %d", player, size, match.MaxChoice)
		}
	}
	if trusted, named := c.Repair.Trusted(); named && c.Transport != nil && c.Mesh() && !c.Join && len(c.Claim.Seats) > 0 && !slices.Contains(c.Players, trusted) {
		return fmt.Errorf("Config.Repair trusts peer %d, which is not in Config.Players", trusted)
	}
	c.Watcher = len(c.Claim.Seats) == 0 && !c.Hosts()
	if c.Watcher && (c.Transport == nil || !slices.Contains(c.Watchers, c.Self)) {
		return fmt.Errorf("this is peer %d, which is not in Config.Players, Config.Watchers or Config.Authority", c.Self)
	}
	if c.Watcher && len(c.SourcesToAsk()) == 0 {
		return errors.New("this watcher has no other peer to ask in Config.Sources or Config.Players")
	}
	return nil
}

// makeLocal puts every player, and the authority if there is one, at this peer.
func (c *Config) makeLocal() {
	if !c.Mesh() {
		c.Authority, c.Successors = match.AuthorityAt(c.Self), nil
	}
	for player, peer := range c.Players {
		if peer != match.OpenSeat {
			c.Players[player] = c.Self
		}
	}
}

// Mesh reports whether the match begins without an authority.
func (c *Config) Mesh() bool { return c.Authority == match.Authority{} }

// Hosts reports whether this peer begins as the authority.
func (c *Config) Hosts() bool { return c.Authority == match.AuthorityAt(c.Self) }

// OtherPlayers returns the other peers that Players names, each once.
func (c *Config) OtherPlayers() []match.Peer { return c.without(c.Players) }

func (c *Config) without(all []match.Peer) (peers []match.Peer) {
	for _, peer := range all {
		if peer != c.Self && peer != match.OpenSeat && !slices.Contains(peers, peer) {
			peers = append(peers, peer)
		}
	}
	return peers
}

// SourcesToAsk returns the peers that may give this one its rows, in the order to ask them.
func (c *Config) SourcesToAsk() []match.Peer {
	if c.Watcher && len(c.Sources) > 0 {
		return c.without(c.Sources)
	}
	if authority, ok := c.Authority.Peer(); ok {
		return c.without(append([]match.Peer{authority}, c.Successors...))
	}
	return c.OtherPlayers()
}

// RowsKept returns how many rows stay after they are confirmed, for a follower that falls behind or
// comes over from another source.
func (c *Config) RowsKept(tickRate int) int64 {
	frames := min(2*c.Timeout, 30*time.Second).Seconds() * float64(tickRate)
	return min(max(int64(frames), 2*ledger.MaxUnagreed+maxHashEvery), 1<<19)
}

// LastHashed returns the last frame up to this one whose state is hashed.
func (c *Config) LastHashed(frame int64) int64 {
	if every := int64(c.HashEvery); every > 1 && frame > 0 {
		return frame - frame%every
	}
	return frame
}

// Hashes reports whether the state of a frame is hashed. The match's last state always is.
func (c *Config) Hashes(frame int64, last bool) bool { return last || c.LastHashed(frame) == frame }

// DrawNonce returns a new number that tells this session from all others. It is never 0.
func (c *Config) DrawNonce() (uint64, error) {
	var b [8]byte
	if _, err := io.ReadFull(c.Rand, b[:]); err != nil {
		return 0, fmt.Errorf("Config.Rand: %w", err)
	}
	// A seeded test may give every peer the same source.
	return field.Mix(binary.LittleEndian.Uint64(b[:]), uint64(c.Self)) | 1, nil
}
