//go:build js

package main

import (
	"errors"
	"math/rand/v2"
	"time"

	"github.com/framelock-go/framelock/examples/duel/fight"
	"github.com/framelock-go/framelock/examples/internal/bridge"
	"github.com/framelock-go/framelock/examples/internal/online"
	"github.com/framelock-go/framelock/examples/internal/play"
	"github.com/framelock-go/framelock/match"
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
	// flush sends the packets that the lab's lag still holds back, such as a goodbye.
	flush()
}

func (s settings) faults() simnet.Faults {
	return simnet.Faults{Delay: time.Duration(s.LagMs) * time.Millisecond, Jitter: time.Duration(s.JitterMs) * time.Millisecond, Loss: s.Loss}
}

// lab is all that the page can do with a match.
type lab struct {
	settings settings
	room     online.Room[fight.World, fight.Pad]
	opponent opponent
	dojo     *dojo // the opponent, if that is the dummy
	bout     bout
	autoplay *fight.Bot    // plays this side too, behind the menu
	tapped   fight.Buttons // pressed since the session last read the pad
}

func (l *lab) configure(s settings) (err error) {
	if s.Delay != l.settings.Delay && l.bout.Session != nil && !l.bout.Over() {
		err = l.bout.Session.SetDelay(play.Delay(s.Delay))
		if errors.Is(err, match.ErrReconnecting) {
			s.Delay = l.settings.Delay // the next change brings it
			err = nil
		}
	}
	l.settings = s
	if l.opponent != nil {
		err = errors.Join(err, l.opponent.configure(s))
	}
	return err
}

func (l *lab) playLocally(in struct{ Human bool }) error {
	l.leave()
	l.face(new(sparring))
	if !in.Human {
		l.autoplay = fight.NewBot(rand.Uint64(), 0)
	}
	return l.restart(bridge.None{})
}

func (l *lab) train(bridge.None) error {
	l.leave()
	l.face(&dojo{bout: &l.bout})
	return l.restart(bridge.None{})
}

func (l *lab) drill(order string) error {
	if l.dojo == nil {
		return errors.New("the page is not in training mode")
	}
	return l.dojo.obey(order)
}

// restart begins another match with the same bot or dummy.
func (l *lab) restart(bridge.None) error {
	l.bout.Close()
	l.bout = bout{}
	return l.opponent.prepare(l.settings)
}

func (l *lab) leave() {
	l.bout.Close()
	if l.opponent != nil {
		l.opponent.flush()
	}
	l.room.Leave()
	l.face(nil)
}

// face puts another opponent, or none, before the player.
func (l *lab) face(o opponent) {
	l.opponent = o
	l.dojo, _ = o.(*dojo)
	l.autoplay = nil
}

func (l *lab) sabotage(bridge.None) error {
	if l.bout.Session != nil && l.bout.wrongAt == 0 {
		l.bout.wrongAt = l.bout.Session.Frame() + 1
	}
	return nil
}

func (l *lab) update(pad fight.Pad) (report, error) {
	now := time.Now()
	room := l.room.Update()
	if l.opponent != nil {
		if err := l.opponent.update(now, l.begin); err != nil {
			l.bout.End(online.Failed, err.Error())
		}
		if l.bout.Over() {
			l.opponent.flush()
		}
	}
	l.tapped |= pad.Buttons // a fast screen may see a whole tap between two frames
	read := func(player int, _ int64) fight.Pad {
		if l.dojo != nil && player == 1 {
			return l.dojo.dummy()
		}
		if l.autoplay != nil {
			return l.autoplay.Pad(l.bout.Session.State())
		}
		merged := fight.Pad{Buttons: l.tapped | pad.Buttons, StickX: pad.StickX, StickY: pad.StickY}
		l.tapped = 0
		return merged
	}
	r := l.bout.update(now, read, l.settings.Smoothing)
	r.Room = room
	if l.dojo != nil {
		r.Drill = l.dojo.report()
	}
	return r, nil
}

func (l *lab) begin(mode play.Mode, config match.Config) error {
	config.InputDelay = play.Delay(l.settings.Delay)
	return l.bout.begin(mode, config)
}
