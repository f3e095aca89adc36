package role

import (
	"time"

	"github.com/framelock-go/framelock/internal/engine/announce"
	"github.com/framelock-go/framelock/internal/engine/diagnosis"
	"github.com/framelock-go/framelock/internal/engine/feed"
	"github.com/framelock-go/framelock/internal/engine/game"
	"github.com/framelock-go/framelock/internal/engine/pace"
	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/internal/engine/recording"
	"github.com/framelock-go/framelock/internal/engine/resume"
	"github.com/framelock-go/framelock/internal/engine/setup"
	"github.com/framelock-go/framelock/internal/engine/talk"
	"github.com/framelock-go/framelock/internal/ledger"
)

// Parts are the pieces of a session that last through every change of role.
type Parts struct {
	Config    *setup.Config
	Ledger    *ledger.Ledger
	Peers     *peers.Set          // the way to send
	Out       *announce.Announcer // the way to announce
	Pace      *pace.Pace
	Runner    *game.Runner
	Recorder  *recording.Recorder
	Feed      *feed.Feed
	Diagnoses *diagnosis.Desk
	Saves     *resume.Courier
	Talk      *talk.Talk

	// Stranded is set by a mesh that has given up the others, and asks to look for them before it goes on alone.
	Stranded *Stranding

	ready bool // Config.Ready has said so
}

// Stranding is why a mesh has stopped.
type Stranding struct {
	Cause   error
	LeftOut bool // the others are known to have gone on, so not finding them is an error
}

// GameIsReady reports whether the game lets this peer start.
func (p *Parts) GameIsReady() bool {
	if !p.ready {
		p.Out.Calling = "Config.Ready"
		p.ready = p.Config.Ready == nil || p.Config.Ready()
		p.Out.Calling = ""
	}
	return p.ready
}

// HeldByGame reports whether Config.Ready has yet to return true.
func (p *Parts) HeldByGame() bool { return p.Config.Ready != nil && !p.ready }

// StartProgressAt returns when a save or a long message last came nearer to a peer that has yet to
// start. The wait for the start counts from there.
func (p *Parts) StartProgressAt() time.Duration { return max(p.Saves.ProgressAt, p.Talk.ProgressAt) }

// NewParts builds the parts of a session that has sent nothing yet.
func NewParts(config *setup.Config, g game.Game, schema *game.Schema, policy pace.Policy, out *announce.Announcer, save resume.Brought) (*Parts, error) {
	var predict ledger.Predict
	if schema.Predicts {
		predict = g.Predict
	}
	config.SaveName = save.Name()
	l := ledger.New(config.Self, config.Authority, schema.InputSize, predict)
	p := pace.New(config.TickRate, policy)
	p.Clock.Budget = config.MaxSteps
	set, err := peers.NewSet(config, schema.Describe(), l, p, out)
	if err != nil {
		return nil, err
	}
	runner := game.NewRunner(g, schema, config, l, p, set, out)
	parts := &Parts{
		Config: config, Ledger: l, Peers: set, Out: out, Pace: p, Runner: runner,
		Recorder: recording.New(config, l, p, runner, out),
		Feed:     feed.New(config, l, p, set, runner, out),
		Saves:    resume.NewCourier(save, config, schema, p, out),
	}
	parts.Talk = talk.New(config, l, p, set, parts.Feed, out)
	parts.Diagnoses = diagnosis.NewDesk(diagnosis.Parts{
		Config: config, Ledger: l, Pace: p, Peers: set, Runner: runner, Feed: parts.Feed, Recorder: parts.Recorder, Out: out,
	})
	runner.PickDelay()
	return parts, nil
}
