package role

import (
	"github.com/framelock-go/framelock/internal/engine/announce"
	"github.com/framelock-go/framelock/internal/engine/diagnosis"
	"github.com/framelock-go/framelock/internal/engine/feed"
	"github.com/framelock-go/framelock/internal/engine/game"
	"github.com/framelock-go/framelock/internal/engine/pace"
	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/internal/engine/recording"
	"github.com/framelock-go/framelock/internal/engine/resume"
	"github.com/framelock-go/framelock/internal/engine/setup"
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
}

// NewParts builds the parts of a session that has sent nothing yet.
func NewParts(config *setup.Config, g game.Game, schema *game.Schema, policy pace.Policy, out *announce.Announcer, save resume.Brought) (*Parts, error) {
	var predict ledger.Predict
	if schema.Predicts {
		predict = g.Predict
	}
	config.SaveName = save.Name()
	l := ledger.New(config.Self, config.Authority, schema.InputSize, predict)
	p := pace.New(config.TickRate, policy)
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
	parts.Diagnoses = diagnosis.NewDesk(diagnosis.Parts{
		Config: config, Ledger: l, Pace: p, Peers: set, Runner: runner, Feed: parts.Feed, Recorder: parts.Recorder, Out: out,
	})
	runner.PickDelay()
	return parts, nil
}
