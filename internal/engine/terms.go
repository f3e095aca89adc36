package engine

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/internal/state/digest"
	"github.com/framelock-go/framelock/match"
)

// termNames are what must be equal at every peer, in the order of the message.
var termNames = [...]string{
	"Game.Name", "the mode", "the state's layout", "the input's layout", "the layout of Game.Commands",
	"Config.TickRate", "Config.Seed", "Config.Settings", "Config.Authority", "Config.HashEvery",
	"Config.Repair", "Config.HoldSeats",
}

// terms is what a session says first on every link.
type terms struct {
	running bool // it has a match under way
	watcher bool
	values  [len(termNames)]string // as a person reads them, so that an error can show both
	start   string
	players []match.Peer
	claim   ledger.Claim
}

func newTerms(cfg *settings, s *schema) terms {
	var commands []string
	for _, command := range s.commands {
		commands = append(commands, command.Layout().String())
	}
	authority, repair, start := "none", fmt.Sprintf("%d times", cfg.Repair.Times()), "none"
	if cfg.star {
		authority = fmt.Sprintf("peer %d", cfg.authority)
	}
	if trusted, named := cfg.Repair.Trusted(); named {
		repair += fmt.Sprintf(" from peer %d", trusted)
	}
	if cfg.StartState != nil {
		start = shortHash(cfg.StartState)
	}
	t := terms{watcher: cfg.watcher, start: start, players: cfg.Players, claim: cfg.claim, values: [...]string{
		s.name, s.mode, s.state.Layout().String(), s.input.Layout().String(), strings.Join(commands, ", "),
		fmt.Sprint(cfg.TickRate), fmt.Sprint(cfg.Seed), cfg.Settings, authority, fmt.Sprint(cfg.HashEvery),
		repair, cfg.HoldSeats.String(),
	}}
	for i, value := range t.values {
		if len(value) > 80 {
			t.values[i] = value[:48] + "..." + shortHash([]byte(value))
		}
	}
	return t
}

func shortHash(data []byte) string {
	hash := digest.Sum(data)
	return fmt.Sprintf("#%x", hash[:12])
}

func (t *terms) append(dst []byte) []byte {
	dst = field.AppendBool(field.AppendBool(dst, t.running), t.watcher)
	for _, value := range t.values {
		dst = field.AppendBytes(dst, value)
	}
	dst = field.AppendCount(field.AppendBytes(dst, t.start), len(t.players))
	for _, peer := range t.players {
		dst = binary.LittleEndian.AppendUint32(dst, uint32(peer))
	}
	return t.claim.Append(dst)
}

func readTerms(r *field.Reader) *terms {
	t := &terms{running: r.Bool(), watcher: r.Bool()}
	for i := range t.values {
		t.values[i] = r.Text(80)
	}
	t.start = r.Text(80)
	for range r.Int(match.MaxPlayers) {
		t.players = append(t.players, match.Peer(r.Uint32()))
	}
	t.claim = ledger.ReadClaim(r, len(t.players))
	return t
}

// mismatch returns the first term on which a peer differs from this one, or "". Those who start a
// match together must also have the same seating; who comes later cannot know it.
func (c *core) mismatch(r *remote, founder bool) string {
	ours, theirs := &c.terms, r.terms
	differs := func(name string, here, there any) string {
		return fmt.Sprintf("%s is %q at peer %d and %q at peer %d", name, fmt.Sprint(here), c.cfg.self, fmt.Sprint(there), r.Peer)
	}
	for i, name := range termNames {
		if ours.values[i] != theirs.values[i] {
			return differs(name, ours.values[i], theirs.values[i])
		}
	}
	switch {
	case len(ours.players) != len(theirs.players):
		return differs("the length of Config.Players", len(ours.players), len(theirs.players))
	case !founder:
	case !slices.Equal(ours.players, theirs.players):
		return differs("Config.Players", ours.players, theirs.players)
	case !c.cfg.star && ours.start != theirs.start:
		return differs("Config.StartState", ours.start, theirs.start)
	case !slices.Equal(theirs.claim.Seats, seatsAt(ours.players, r.Peer)):
		return fmt.Sprintf("peer %d claims other players than Config.Players gives it", r.Peer)
	}
	return ""
}

func seatsAt(players []match.Peer, peer match.Peer) (seats []int) {
	for player, at := range players {
		if at == peer {
			seats = append(seats, player)
		}
	}
	return seats
}
