package rig

import (
	"cmp"
	"slices"
	"time"

	"github.com/framelock-go/framelock/lockstep"
	"github.com/framelock-go/framelock/match"
)

// Peer is one session, the machine that it runs on, and the record of what it did.
type Peer struct {
	ID      match.Peer
	Config  match.Config
	Game    match.Game[World, Pad]
	Mode    Mode
	Window  int // -1 for the default
	Options []lockstep.Option

	Loop   time.Duration // between two Updates, by its own clock; 0 means a frame's time
	Jitter time.Duration // each Update comes up to this much late
	Drift  float64       // how much faster its clock runs: 0.01 is 1 %

	InitTime time.Duration // that the Update in which the match starts takes
	StepTime float64       // that each step takes, in frames

	// Tamper, if set, runs after each step at this peer alone: it plants a desync.
	Tamper func(w *World, t *match.Tick[Pad])
	// TamperGraph is Tamper for the rest of a Graph.
	TamperGraph func(*Graph)
	// Pad, if set, replaces the match's for this peer's players.
	Pad func(player int, frame int64) Pad
	// Updated, if set, runs after each Update.
	Updated func()
	// CloseAtFinish closes the session in the moment that it has finished.
	CloseAtFinish bool
	// Forgetful keeps no record and checks nothing, for a test that measures memory.
	Forgetful bool

	Session  match.Session[World, Pad]
	Events   []match.Event
	Finished *match.Finished
	Err      error
	Steps    int // calls of Step

	audit
	match         *Match
	grid, next    time.Duration
	stopped       bool
	rate, fastest int // the frames a second now, and the most there have been
}

// Running reports whether the peer is still being updated.
func (p *Peer) Running() bool { return !p.stopped && p.Err == nil }

// Rate returns the frames a second of the peer's match now.
func (p *Peer) Rate() int { return cmp.Or(p.rate, p.Config.TickRate, 60) }

// Crash stops the peer without a word.
func (p *Peer) Crash() {
	p.stopped = true
	_ = p.match.Net.Transport(p.ID).Close() // never fails
}

// Close stops the peer as a game would.
func (p *Peer) Close() {
	p.stopped = true
	p.match.Must(p.Session.Close() == nil, "peer %d could not close", p.ID)
}

// Sleep skips the peer's Updates for a time.
func (p *Peer) Sleep(d time.Duration) { p.next = max(p.next, p.match.Net.Elapsed()+d) }

func (p *Peer) update() {
	m := p.match
	now := m.Net.Elapsed()
	before := p.Steps
	events, err := p.Session.Update(m.Net.Now().Add(time.Duration(float64(now)*p.Drift)), p.read)
	p.Err = err
	for _, event := range events {
		if finished, ok := event.(match.Finished); ok {
			m.Must(p.Finished == nil, "peer %d finished twice", p.ID)
			p.Finished = &finished
		}
		if changed, ok := event.(match.RateChanged); ok {
			p.rate, p.fastest = changed.TickRate, max(p.fastest, changed.TickRate)
		}
		if _, started := event.(match.Started); started {
			p.rate = p.Session.Stats().TickRate
			p.fastest = p.rate
		}
		if _, effect := event.(match.Effect); m.Log != nil && !effect {
			m.Log("%v peer %d: %v", now, p.ID, event)
		}
	}
	if m.Log != nil && err != nil {
		m.Log("%v peer %d: %v", now, p.ID, err)
	}
	if !p.Forgetful {
		p.Events = append(p.Events, events...)
		p.check(events, p.Steps-before)
	}
	loop := time.Duration(float64(cmp.Or(p.Loop, time.Second/time.Duration(cmp.Or(p.Config.TickRate, 60)))) / (1 + p.Drift))
	if p.grid += loop; p.grid <= now {
		p.grid = now + loop
	}
	if p.next = p.grid; p.Jitter > 0 {
		p.next += time.Duration(m.Rand.Int64N(int64(p.Jitter)))
	}
	busy := time.Duration(float64(p.Steps-before) * p.StepTime * float64(time.Second) / float64(p.Rate()))
	if slices.ContainsFunc(events, func(e match.Event) bool { _, started := e.(match.Started); return started }) {
		busy += p.InitTime
	}
	p.Sleep(busy)
	if p.Updated != nil {
		p.Updated()
	}
	if p.Finished != nil && p.CloseAtFinish {
		p.Close()
	}
}

// EventsOf returns a peer's events of one type.
func EventsOf[E match.Event](p *Peer) (events []E) {
	for _, event := range p.Events {
		if e, ok := event.(E); ok {
			events = append(events, e)
		}
	}
	return events
}
