// Package online takes a seat in a match of crates, for the window and for the bot.
package online

import (
	"context"
	"errors"
	"flag"
	"strconv"
	"time"

	"github.com/framelock-go/framelock/examples/crates/yard"
	"github.com/framelock-go/framelock/examples/internal/play"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p"
	"github.com/framelock-go/framelock/rollback"
)

// Options are the flags that both programs have.
type Options struct {
	Server, Room string
	Token        string
	Seconds      int
	Link         play.Link
}

// Declare adds the flags.
func (o *Options) Declare(flags *flag.FlagSet) {
	flags.StringVar(&o.Server, "server", "", "meet the other player on the signaling server at this `URL`")
	flags.StringVar(&o.Room, "room", "crates", "the room's `name`")
	flags.StringVar(&o.Token, "token", "", "a `secret` of this player's own, so that the same command takes the seat back after a crash")
	flags.IntVar(&o.Seconds, "seconds", 60, "the length of the match, equal for both players")
	o.Link.Declare(flags)
}

// Check returns a play.Usage error for values that no match could be played with.
func (o *Options) Check() error {
	if o.Server == "" && (o.Token != "" || o.Link != play.Link{}) {
		return play.Usage(`-token, -lag and -loss need -server URL; "framelock serve" runs one`)
	}
	return errors.Join(play.Within("seconds", o.Seconds, 1, 3600), o.Link.Check())
}

// Seat is one peer's side of a match.
type Seat struct {
	match.Session[yard.World, yard.Pad]
	room *p2p.Room // nil in a local match
}

// Join waits for the other player. With no server, both players are local.
func Join(ctx context.Context, o Options) (*Seat, error) {
	seat := new(Seat)
	config := match.Config{Players: []match.Peer{0, 0}, TickRate: yard.TickRate, Settings: strconv.Itoa(o.Seconds * yard.TickRate)}
	var err error
	if o.Server != "" {
		seat.room, err = p2p.Join(ctx, p2p.Config{URL: o.Server, Room: o.Room, Size: 2, Token: o.Token})
		if err != nil {
			return nil, err
		}
		config.Players, config.Join = seat.room.Peers(), seat.room.Late()
		config.Token, config.HoldSeats = o.Token, time.Hour
		config.Transport, err = o.Link.Over(seat.room, uint64(seat.room.Self()))
	}
	if err == nil {
		seat.Session, err = rollback.New(yard.Game, config)
	}
	if err != nil {
		seat.leaveRoom()
		return nil, err
	}
	return seat, nil
}

// Leave says goodbye to the other player and to the server.
func (s *Seat) Leave() {
	_ = s.Close() // only a recording can fail
	s.leaveRoom()
}

func (s *Seat) leaveRoom() {
	if s.room != nil {
		_ = s.room.Close() // the match is over either way
	}
}
