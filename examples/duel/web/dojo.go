//go:build js

package main

import (
	"errors"
	"math/rand/v2"
	"time"

	"github.com/framelock-go/framelock/examples/duel/fight"
	"github.com/framelock-go/framelock/examples/internal/play"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/training"
)

// dojo is training mode: an endless match against a dummy, with no network, which the player can pause,
// step, rewind and take back to a mark.
type dojo struct {
	settings settings
	bout     *bout
	bot      *fight.Bot
	controls *training.Controls // nil until the match has begun
	mark     training.Mark
}

// drill is what the page shows of training mode.
type drill struct {
	Paused bool
	Mark   int64 // its frame, or -1
}

func (d *dojo) prepare(s settings) error {
	*d = dojo{settings: s, bout: d.bout, bot: fight.NewBot(rand.Uint64(), 1)}
	return nil
}

func (d *dojo) configure(s settings) error {
	d.settings = s
	return nil
}

func (d *dojo) update(_ time.Time, begin func(play.Mode, match.Config) error) (err error) {
	if d.bout.Session != nil || d.bout.Over() {
		return nil
	}
	config := match.Config{Players: []match.Peer{0, 0}, Settings: fight.Settings(1 << 50), KeepLast: 30 * time.Second}
	if err := begin(d.settings.Mode, config); err != nil {
		return err
	}
	d.controls, err = training.Of(d.bout.Session)
	return err
}

func (d *dojo) flush() {}

// dummy returns the other fighter's pad.
func (d *dojo) dummy() fight.Pad {
	switch d.settings.Dummy {
	case "guards":
		return fight.Pad{Buttons: fight.ButtonGuard}
	case "fights":
		return d.bot.Pad(d.bout.Session.State())
	}
	return fight.Pad{}
}

// obey carries out a button of the page.
func (d *dojo) obey(order string) (err error) {
	if d.controls == nil {
		return errors.New("the training has not begun")
	}
	switch order {
	case "pause":
		d.controls.Pause()
	case "play":
		d.controls.Play()
	case "step":
		d.controls.Step()
	case "unstep":
		d.controls.Pause()
		err = d.rewind(1)
	case "rewind":
		err = d.rewind(60)
	case "mark":
		d.mark, err = d.controls.Mark()
	case "return":
		d.bout.forgetPictures()
		err = d.controls.GoTo(d.mark)
	}
	return err
}

func (d *dojo) rewind(frames int) error {
	d.bout.forgetPictures()
	_, err := d.controls.Rewind(frames)
	return err
}

func (d *dojo) report() *drill {
	if d.controls == nil {
		return nil
	}
	return &drill{Paused: d.controls.Paused(), Mark: d.mark.Frame()}
}
