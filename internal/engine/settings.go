package engine

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/match"
)

const (
	// maxLead is how far confirmed may run ahead of agreed, in frames.
	maxLead = 256
	// maxLane is how far a peer's inputs may run ahead of the final rows. Two peers at the largest
	// delay and window stay well within it.
	maxLane = 2048

	maxHashEvery   = 600
	maxWatchDelay  = 10 * time.Minute
	maxWatchFrames = 1 << 16
	maxExtension   = 10 * time.Minute

	// linger is how long a session that is done stays for its last words to be acknowledged.
	linger = time.Second
)

// settings is a Config that has been checked, with its defaults filled in and in memory of its own.
type settings struct {
	match.Config
	self      match.Peer
	claim     ledger.Claim
	token     ledger.Token
	watcher   bool
	star      bool
	authority match.Peer
}

func newSettings(config match.Config) (*settings, error) {
	s := &settings{Config: config, token: ledger.NewToken(config.Token)}
	s.Players, s.Watchers, s.Sources = slices.Clone(s.Players), slices.Clone(s.Watchers), slices.Clone(s.Sources)
	s.StartState = slices.Clone(s.StartState)
	s.authority, s.star = s.Authority.Peer()
	if err := s.checkRanges(); err != nil {
		return nil, fmt.Errorf("match: %w", err)
	}
	s.TickRate, s.HashEvery = cmp.Or(s.TickRate, 60), cmp.Or(s.HashEvery, 1)
	s.Timeout = min(cmp.Or(s.Timeout, 10*time.Second), 1000*time.Hour)
	s.StartTimeout = min(cmp.Or(s.StartTimeout, 6*s.Timeout), 6000*time.Hour)
	if s.Rand == nil {
		s.Rand = rand.Reader
	}
	if s.Logger == nil {
		s.Logger = slog.New(slog.DiscardHandler)
	}
	if err := s.findSeats(); err != nil {
		return nil, fmt.Errorf("match: %w", err)
	}
	return s, nil
}

func (s *settings) checkRanges() error {
	switch {
	case len(s.Players) == 0:
		return errors.New("Config.Players is empty; name the peer that each player plays at")
	case len(s.Players) > match.MaxPlayers:
		return fmt.Errorf("Config.Players has %d players, over the limit of %d", len(s.Players), match.MaxPlayers)
	case s.TickRate < 0 || s.TickRate > match.MaxTickRate:
		return fmt.Errorf("Config.TickRate is %d; it must be 1 to %d, or 0 for 60", s.TickRate, match.MaxTickRate)
	case s.HashEvery < 0 || s.HashEvery > maxHashEvery:
		return fmt.Errorf("Config.HashEvery is %d; it must be 0 to %d", s.HashEvery, maxHashEvery)
	case s.Repair.Times() < 0:
		return fmt.Errorf("Config.Repair allows %d repairs, which is negative", s.Repair.Times())
	case s.Timeout < 0:
		return fmt.Errorf("Config.Timeout is negative: %v", s.Timeout)
	case s.StartTimeout < 0:
		return fmt.Errorf("Config.StartTimeout is negative: %v", s.StartTimeout)
	case s.HoldSeats < 0:
		return fmt.Errorf("Config.HoldSeats is negative: %v", s.HoldSeats)
	case s.WatchDelay < 0 || s.WatchDelay > maxWatchDelay:
		return fmt.Errorf("Config.WatchDelay is %v; it must be 0 to %v", s.WatchDelay, maxWatchDelay)
	case s.star && s.authority == match.OpenSeat:
		return errors.New("Config.Authority is OpenSeat, which is no peer")
	}
	if err := checkDelay(s.InputDelay); err != nil {
		return fmt.Errorf("Config.InputDelay: %w", err)
	}
	return nil
}

func checkDelay(delay match.Delay) error {
	if frames, _ := delay.Fixed(); frames < 0 {
		return fmt.Errorf("a delay of %d frames is negative; it must be 0 to %d", frames, match.MaxDelay)
	} else if frames > match.MaxDelay {
		return fmt.Errorf("a delay of %d frames is over the limit of %d", frames, match.MaxDelay)
	}
	return nil
}

// findSeats works out this peer's part in the match.
func (s *settings) findSeats() error {
	if s.Transport == nil {
		s.makeLocal()
	} else if s.self = s.Transport.Self(); s.self == match.OpenSeat {
		return errors.New("the transport's own number is OpenSeat, which is reserved")
	}
	s.claim.Key = s.token.Key()
	for player, peer := range s.Players {
		if peer == s.self {
			s.claim.Seats, s.claim.Choices = append(s.claim.Seats, player), append(s.claim.Choices, s.Choices[player])
		}
		if s.Transport != nil && slices.Contains(s.Watchers, peer) {
			return fmt.Errorf("peer %d is in both Config.Players and Config.Watchers", peer)
		}
	}
	for _, player := range slices.Sorted(maps.Keys(s.Choices)) {
		if !slices.Contains(s.claim.Seats, player) {
			return fmt.Errorf("Config.Choices names player %d, who does not play at this peer", player)
		}
		if size := len(s.Choices[player]); size > match.MaxChoice {
			return fmt.Errorf("Config.Choices[%d] is %d bytes, over the limit of %d", player, size, match.MaxChoice)
		}
	}
	if trusted, named := s.Repair.Trusted(); named && s.Transport != nil && !s.star && !s.Join && len(s.claim.Seats) > 0 && !slices.Contains(s.Players, trusted) {
		return fmt.Errorf("Config.Repair trusts peer %d, which is not in Config.Players", trusted)
	}
	s.watcher = len(s.claim.Seats) == 0 && !s.hosts()
	if s.watcher && (s.Transport == nil || !slices.Contains(s.Watchers, s.self)) {
		return fmt.Errorf("this is peer %d, which is not in Config.Players, Config.Watchers or Config.Authority", s.self)
	}
	if s.watcher && len(s.sources()) == 0 {
		return errors.New("this watcher has no other peer to ask in Config.Sources or Config.Players")
	}
	return nil
}

// makeLocal puts every player, and the authority if there is one, at this peer.
func (s *settings) makeLocal() {
	s.authority = s.self
	for player, peer := range s.Players {
		if peer != match.OpenSeat {
			s.Players[player] = s.self
		}
	}
}

func (s *settings) hosts() bool { return s.star && s.authority == s.self }

// others returns the other peers that Players names, each once.
func (s *settings) others() []match.Peer { return s.without(s.Players) }

func (s *settings) without(all []match.Peer) (peers []match.Peer) {
	for _, peer := range all {
		if peer != s.self && peer != match.OpenSeat && !slices.Contains(peers, peer) {
			peers = append(peers, peer)
		}
	}
	return peers
}

// sources returns the peers that may give this one its rows, in the order to ask them.
func (s *settings) sources() []match.Peer {
	switch {
	case s.watcher && len(s.Sources) > 0:
		return s.without(s.Sources)
	case s.star:
		return []match.Peer{s.authority}
	}
	return s.others()
}

// kept returns how many rows stay after they are confirmed, for a follower that falls behind or
// comes over from another source.
func (s *settings) kept() int64 {
	frames := min(2*s.Timeout, 30*time.Second).Seconds() * float64(s.TickRate)
	return min(max(int64(frames), 2*maxLead+maxHashEvery), 1<<14)
}
