package engine

import (
	"time"

	"github.com/framelock-go/framelock/internal/record"
	"github.com/framelock-go/framelock/internal/state/digest"
	"github.com/framelock-go/framelock/internal/transfer"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/snapshot"
)

const flushInterval = 500 * time.Millisecond

// recorder writes the replay. It records agreed frames, which no repair can take back.
type recorder struct {
	writer    *record.Writer // nil unless recording
	frame     int64          // the newest state recorded
	flushedAt time.Duration
	state     []byte
	err       error
}

func (c *core) header() record.Header {
	s := c.schema
	h := record.Header{
		Game: s.name, Mode: s.mode, Setup: c.play.setup, TickRate: c.clock.Rate(), HashEvery: c.cfg.HashEvery,
		Shape:  record.Shape{State: s.state.Layout(), Input: s.input.Layout(), CommandNames: s.commandNames},
		Loaded: c.play.first != nil || c.play.log.Start() > 0,
	}
	for _, command := range s.commands {
		h.Commands = append(h.Commands, command.Layout())
	}
	return h
}

func (c *core) beginRecording() {
	if c.cfg.Record != nil {
		c.recorder = recorder{writer: record.NewWriter(c.cfg.Record, c.header()), frame: c.play.confirmed()}
		c.recordKeyFrame()
	}
}

func (c *core) recordKeyFrame() {
	r := &c.recorder
	r.state = c.game.Bytes(r.state[:0], r.frame)
	r.writer.KeyFrame(r.frame, r.state)
}

func (c *core) record() {
	r := &c.recorder
	if r.writer == nil {
		return
	}
	if c.recordUpTo(c.play.agreed); c.now-r.flushedAt >= flushInterval {
		r.flushedAt = c.now
		r.writer.Flush()
	}
	c.checkRecording()
}

func (c *core) recordUpTo(frame int64) {
	for r, p := &c.recorder, c.play; r.frame < frame; {
		entry := p.ledger.At(r.frame + 1)
		r.writer.Frame(p.log.At(r.frame), entry.Hash, entry.Hashed)
		if r.frame++; r.writer.WantsKeyFrame() {
			c.recordKeyFrame()
		}
	}
}

// recordDesync keeps the first state that differs whole, so that two peers' replays name the field.
func (c *core) recordDesync(frame int64) {
	if r := &c.recorder; r.writer != nil && max(r.frame, c.game.Oldest()) <= frame && frame <= c.play.confirmed() {
		c.recordKeyFrameAt(frame)
	}
}

func (c *core) recordKeyFrameAt(frame int64) {
	if c.recordUpTo(frame); !c.recorder.writer.HasKeyFrame() {
		c.recordKeyFrame()
	}
}

// recordRepair notes a repair. state is the new one, if the repair was this peer's.
func (c *core) recordRepair(frame int64, peer match.Peer, state []byte) {
	if r := &c.recorder; r.writer != nil {
		c.recordUpTo(frame)
		r.writer.Repair(min(frame, r.frame), peer, state)
	}
}

func (c *core) endRecording() {
	r := &c.recorder
	if r.writer == nil {
		return
	}
	c.recordKeyFrameAt(c.play.confirmed()) // so that the result can be read without the game
	r.writer.End(c.finished, digest.Sum(c.game.Bytes(r.state[:0], r.frame)))
	c.checkRecording()
	r.writer = nil
}

func (c *core) checkRecording() {
	if r := &c.recorder; r.writer.Err() != nil {
		r.err, r.writer = r.writer.Err(), nil
		c.emit(match.RecordFailed{Err: r.err})
	}
}

// differences compares our state with a witness's.
func (c *core) differences(ours []byte, theirs *transfer.State, last bool) []snapshot.Difference {
	var differences []snapshot.Difference
	found, _ := c.schema.state.Diff(ours, theirs.Bytes, maxDifferences) // bytes that are no state differ nowhere in particular
	for _, d := range found {
		differences = append(differences, snapshot.Difference(d))
	}
	if words := map[bool]string{true: "called", false: "not called"}; last != theirs.Last && len(differences) < maxDifferences {
		differences = append(differences, snapshot.Difference{Path: "Tick.Finish", A: words[last], B: words[theirs.Last]})
	}
	return differences
}

// report returns the file that goes with a Desync.
func (c *core) report(e match.Desync, f *finding) []byte {
	p := c.play
	report := record.Report{
		Header: c.header(),
		Desync: record.Desync{
			Frame: e.Frame, LastAgreed: e.LastAgreed, InputsDiffer: e.InputsDiffer, Odd: e.Odd,
			Sides: [2]record.Side{{Peer: c.cfg.self, Platform: record.Platform(), State: f.ours}, {Peer: e.Peer}},
		},
	}
	if theirs := f.evidence(); theirs != nil && c.schema.state.Valid(theirs.Bytes) {
		report.Sides[1].Platform, report.Sides[1].State = theirs.Platform, theirs.Bytes
	}
	if first := max(e.LastAgreed, c.game.Oldest(), p.log.Start()); first <= e.Frame && e.Frame <= p.confirmed() {
		report.FirstRow, report.Before = first, c.game.Bytes([]byte{}, first)
		for frame := first; frame < e.Frame; frame++ {
			report.Rows = append(report.Rows, *p.log.At(frame))
		}
	}
	return report.Append(nil)
}
