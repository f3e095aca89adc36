//go:build js

package main

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/framelock-go/framelock/examples/duel/fight"
	"github.com/framelock-go/framelock/examples/internal/bridge"
	"github.com/framelock-go/framelock/examples/internal/play"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p"
	"github.com/framelock-go/framelock/p2p/simnet"
)

// settings are the page's controls.
type settings struct {
	LagMs, JitterMs int
	Loss            float64
	Delay           int // frames, or -1 to follow the network
	Mode            play.Mode
	Smoothing       bool
	Dummy           string // in training mode it stands, guards or fights
}

// opponent is the other end of the wire: a bot in this page, a friend, or training mode's dummy.
type opponent interface {
	// prepare gets ready for another match; update calls begin once that can start.
	prepare(s settings) error
	update(now time.Time, begin func(play.Mode, match.Config) error) error
	configure(s settings) error
	close()
}

func (s settings) faults() simnet.Faults {
	return simnet.Faults{Delay: time.Duration(s.LagMs) * time.Millisecond, Jitter: time.Duration(s.JitterMs) * time.Millisecond, Loss: s.Loss}
}

// lab is all that the page can do with a match.
type lab struct {
	settings settings
	opponent opponent
	dojo     *dojo // the opponent, if that is the dummy
	bout     bout
	autoplay *fight.Bot    // plays this side too, behind the menu
	tapped   fight.Buttons // pressed since the session last read the pad

	stopJoining context.CancelFunc
}

func (l *lab) configure(s settings) (err error) {
	if s.Delay != l.settings.Delay && l.bout.session != nil && !l.bout.over {
		err = l.bout.session.SetDelay(play.Delay(s.Delay))
	}
	l.settings = s
	if l.opponent != nil {
		err = errors.Join(err, l.opponent.configure(s))
	}
	return err
}

func (l *lab) playLocally(in struct{ Human bool }) error {
	l.leave()
	if l.opponent = new(sparring); !in.Human {
		l.autoplay = fight.NewBot(rand.Uint64(), 0)
	}
	return l.restart(bridge.None{})
}

func (l *lab) train(bridge.None) error {
	l.leave()
	l.dojo = &dojo{bout: &l.bout}
	l.opponent = l.dojo
	return l.restart(bridge.None{})
}

func (l *lab) drill(order string) error {
	if l.dojo == nil {
		return errors.New("the page is not in training mode")
	}
	return l.dojo.obey(order)
}

// join waits for a friend. Whatever is playing goes on meanwhile.
func (l *lab) join(in struct {
	Room     string
	Inviting bool
}) error {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	l.stopJoining = cancel
	room, err := p2p.Join(ctx, p2p.Config{URL: bridge.SignalingURL(), Room: in.Room, Size: 2, ConnectTimeout: bridge.ConnectTimeout})
	if err != nil {
		return err
	}
	if ctx.Err() != nil {
		return errors.Join(ctx.Err(), room.Close())
	}
	l.leave()
	l.opponent = newFriend(room, l.settings.Mode, in.Inviting)
	return l.restart(bridge.None{})
}

// restart begins another match with the same opponent.
func (l *lab) restart(bridge.None) error {
	l.bout.end("left", "")
	l.bout = bout{}
	return l.opponent.prepare(l.settings)
}

func (l *lab) leave() {
	if l.stopJoining != nil {
		l.stopJoining()
	}
	l.bout.end("left", "")
	if l.opponent != nil {
		l.opponent.close()
	}
	l.opponent, l.dojo, l.autoplay = nil, nil, nil
}

func (l *lab) sabotage(bridge.None) error {
	if l.bout.session != nil && l.bout.wrongAt == 0 {
		l.bout.wrongAt = l.bout.session.Frame() + 1
	}
	return nil
}

func (l *lab) update(pad fight.Pad) (report, error) {
	now := time.Now()
	if l.opponent != nil {
		if err := l.opponent.update(now, l.begin); err != nil {
			l.bout.end("failed", err.Error())
		}
	}
	l.tapped |= pad.Buttons // a fast screen may see a whole tap between two frames
	read := func(player int, _ int64) fight.Pad {
		if l.dojo != nil && player == 1 {
			return l.dojo.dummy()
		}
		if l.autoplay != nil {
			return l.autoplay.Pad(l.bout.session.State())
		}
		merged := fight.Pad{Buttons: l.tapped | pad.Buttons, StickX: pad.StickX, StickY: pad.StickY}
		l.tapped = 0
		return merged
	}
	r := l.bout.update(now, read, l.settings.Smoothing)
	if l.dojo != nil {
		r.Drill = l.dojo.report()
	}
	return r, nil
}

func (l *lab) begin(mode play.Mode, config match.Config) error {
	config.InputDelay = play.Delay(l.settings.Delay)
	return l.bout.begin(mode, config)
}
