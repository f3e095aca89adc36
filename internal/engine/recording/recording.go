// Package recording writes a running match to Config.Record. It records agreed frames, which no
// repair can take back; only a desync and the end bring it up to the confirmed one.
package recording

import (
	"time"

	"github.com/framelock-go/framelock/internal/engine/announce"
	"github.com/framelock-go/framelock/internal/engine/game"
	"github.com/framelock-go/framelock/internal/engine/pace"
	"github.com/framelock-go/framelock/internal/engine/setup"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/record"
	"github.com/framelock-go/framelock/match"
)

const flushInterval = 500 * time.Millisecond

// Recorder writes one session's replay.
type Recorder struct {
	config *setup.Config
	ledger *ledger.Ledger
	pace   *pace.Pace
	runner *game.Runner
	out    *announce.Announcer

	writer    *record.Writer // nil unless recording
	frame     int64          // the newest state recorded
	flushedAt time.Duration
	state     []byte
	stalls    []match.Stall // since the last flush
	err       error
}

// New returns a recorder that writes nothing until Begin.
func New(config *setup.Config, l *ledger.Ledger, p *pace.Pace, runner *game.Runner, out *announce.Announcer) *Recorder {
	return &Recorder{config: config, ledger: l, pace: p, runner: runner, out: out}
}

// Err returns the error of Config.Record, if it had one.
func (r *Recorder) Err() error { return r.err }

// Header describes the match, for a replay or a report.
func (r *Recorder) Header() record.Header {
	s := r.runner.Schema
	h := record.Header{
		Game: s.Name, Mode: s.Mode, Setup: r.ledger.Setup, TickRate: r.pace.Clock.Rate(), HashEvery: r.config.HashEvery,
		Shape:  record.Shape{State: s.State.Layout(), Input: s.Input.Layout(), CommandNames: s.CommandNames},
		Floats: s.State.Floats(),
		Loaded: r.runner.FirstState != nil || r.ledger.Oldest() > 0,
	}
	for _, command := range s.Commands {
		h.Commands = append(h.Commands, command.Layout())
	}
	return h
}

// Begin records the first state, if the game asked for a replay.
func (r *Recorder) Begin() {
	if r.config.Record != nil {
		r.writer, r.frame = record.NewWriter(r.config.Record, r.Header()), r.ledger.Confirmed()
		r.writer.KeyFrameEvery = r.config.KeyFrameEvery
		r.keyFrame()
	}
}

// Update records the frames that have been agreed.
func (r *Recorder) Update() {
	if r.writer == nil {
		return
	}
	r.recordUpTo(r.ledger.Agreed())
	if r.pace.Now-r.flushedAt >= flushInterval {
		r.flushedAt = r.pace.Now
		r.writeStalls()
		r.writer.Flush()
	}
	r.stopOnError()
}

// Stall keeps a stall of this peer's.
func (r *Recorder) Stall(stall match.Stall) {
	if r.writer != nil {
		r.stalls = append(r.stalls, stall)
	}
}

func (r *Recorder) writeStalls() {
	r.writer.Stalls(r.stalls)
	r.stalls = r.stalls[:0]
}

// Desync keeps the first state that differs whole, so that two peers' replays name the field.
func (r *Recorder) Desync(frame int64) {
	if r.writer != nil && r.frame <= frame && frame <= r.ledger.Confirmed() && r.runner.Game.Keeps(frame) {
		r.keyFrameAt(frame)
	}
}

// Repair notes a repair. state is the new one, if the repair was this peer's.
func (r *Recorder) Repair(frame int64, peer match.Peer, state []byte) {
	if r.writer != nil {
		r.recordUpTo(frame)
		r.writer.Repair(min(frame, r.frame), peer, state)
	}
}

// End closes the replay at the confirmed state.
func (r *Recorder) End(finished bool) {
	if r.writer == nil {
		return
	}
	r.keyFrameAt(r.ledger.Confirmed()) // so that the result can be read without the game
	r.writeStalls()
	r.writer.End(finished, r.runner.Schema.State.Hash(r.runner.Game.Bytes(r.state[:0], r.frame)))
	r.stopOnError()
	r.writer = nil
}

// Succeed closes the replay of an earlier engine, since a replay's frames have no gap and only go
// forward. It keeps that one's error.
func (r *Recorder) Succeed(old *Recorder) {
	old.End(false)
	r.err = old.err
}

func (r *Recorder) recordUpTo(frame int64) {
	for r.frame < frame {
		entry := r.ledger.Entry(r.frame + 1)
		r.writer.Frame(r.ledger.Row(r.frame), entry.Hash, entry.Hashed)
		r.frame++
		if r.writer.WantsKeyFrame() {
			r.keyFrame()
		}
	}
}

func (r *Recorder) keyFrameAt(frame int64) {
	r.recordUpTo(frame)
	if !r.writer.HasKeyFrame() {
		r.keyFrame()
	}
}

func (r *Recorder) keyFrame() {
	r.state = r.runner.Game.Bytes(r.state[:0], r.frame)
	r.writer.KeyFrame(r.frame, r.state)
}

func (r *Recorder) stopOnError() {
	if err := r.writer.Err(); err != nil {
		r.err, r.writer = err, nil
		r.out.Emit(match.RecordFailed{Err: err})
	}
}
