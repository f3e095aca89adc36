package rig

import (
	"reflect"
	"slices"

	"github.com/framelock-go/framelock/match"
)

// Tick is what Step saw on one frame.
type Tick struct {
	Inputs   []Pad
	Absent   []int
	Commands []match.Command
	Arrivals []match.Arrival
}

// Equal reports whether a step would see no difference.
func (t *Tick) Equal(other *Tick) bool {
	return slices.Equal(t.Inputs, other.Inputs) && slices.Equal(t.Absent, other.Absent) && slices.Equal(t.Arrivals, other.Arrivals) &&
		len(t.Commands) == len(other.Commands) && (len(t.Commands) == 0 || reflect.DeepEqual(t.Commands, other.Commands))
}

// audit holds one session to its promises, from the outside.
type audit struct {
	// First is the frame of the peer's first state.
	First int64
	// Confirmed is its newest confirmed state.
	Confirmed int64
	// FirstRead is the first frame that it read an input for.
	FirstRead int64
	// Away is set between Reconnecting and Reconnected.
	Away bool

	started  bool
	repaired bool   // frames that were announced and taken back in one Update have yet to show
	audited  int64  // frames before this one were confirmed before a repair
	ticks    []Tick // from First, as last stepped
	rewrote  bool   // a confirmed frame was stepped again in this Update
	offline  World  // stepped once, from confirmed ticks alone
	reads    map[int]int64
	serials  map[int]int          // by player: the Order that must come next
	sounding map[match.Effect]int // told and not cancelled, of frames not yet confirmed
	changes  []match.Event        // the Left and Joined that no confirmed tick has shown yet
}

// Tick returns what Step last saw on a frame.
func (a *audit) Tick(frame int64) *Tick { return &a.ticks[frame-a.First] }

// Orders returns how many of a player's orders are in confirmed frames, since it last arrived.
func (a *audit) Orders(player int) int { return a.serials[player] }

// Reads reports whether the peer has read an input.
func (a *audit) Reads() bool { return len(a.reads) > 0 }

// watched returns the peer's game, with a Step that records what it sees.
func (p *Peer) watched() match.Game[World, Pad] {
	game := p.Game
	game.Step = func(w *World, t *match.Tick[Pad]) {
		p.Steps++
		if p.Game.Step(w, t); p.Tamper != nil {
			p.Tamper(w, t)
		}
		if p.Forgetful {
			return
		}
		if t.Frame == p.First+int64(len(p.ticks)) {
			p.ticks = append(p.ticks, Tick{})
		}
		seen := p.Tick(t.Frame)
		*seen = Tick{Inputs: append(seen.Inputs[:0], t.Inputs...), Commands: slices.Clone(t.Commands), Arrivals: slices.Clone(t.Arrivals)}
		for player := range t.Inputs {
			if !t.Present(player) {
				seen.Absent = append(seen.Absent, player)
			}
		}
		p.rewrote = p.rewrote || t.Frame < p.Confirmed
	}
	return game
}

func (p *Peer) read(player int, frame int64) Pad {
	if !p.Forgetful {
		next, known := p.reads[player]
		if !known {
			next = p.First
		}
		if !p.started || frame != next && (known || !p.Config.Join) {
			p.match.Must(false, "peer %d read player %d's frame %d in place of %d", p.ID, player, frame, next)
		}
		if p.reads[player] = frame + 1; !known {
			p.FirstRead = frame
		}
	}
	if p.Pad != nil {
		return p.Pad(player, frame)
	}
	return p.match.Pad(player, frame)
}

func (p *Peer) must(ok bool, what string) {
	if !ok {
		p.match.Must(false, "peer %d, confirmed %d: %s\n%s", p.ID, p.Confirmed, what, p.match)
	}
}

func (p *Peer) check(events []match.Event, steps int) {
	confirmed, state := p.Session.Confirmed()
	p.must(!p.rewrote, "a confirmed frame was stepped again")
	p.must(steps <= match.MaxDelay+max(p.fastest, 4), "one Update stepped without bound")
	effects := false
	for _, event := range events {
		switch e := event.(type) {
		case match.Started:
			p.must(!p.started, "it started twice")
			p.begin(confirmed, state)
		case match.Reconnecting:
			p.Away = true
		case match.Reconnected:
			p.must(p.Away && e.Frame == confirmed, "Reconnected came out of turn")
			if p.Away = false; !e.Alone {
				p.jump(confirmed, state)
			}
		case match.Repaired:
			if e.Peer == p.ID {
				p.audited = max(p.audited, p.Confirmed)
				p.Confirmed, p.repaired = e.Frame, true
				p.adopt(state)
			}
		case match.Effect:
			p.sounding[e]++
			effects = true
		case match.Canceled:
			p.must(!effects, "an effect was cancelled after a new one was told")
			p.sounding[match.Effect(e)]--
			p.must(p.sounding[match.Effect(e)] == 0, "an effect was cancelled that was not sounding")
		case match.Left, match.Joined:
			if !jumped(events) { // those tell of frames that it has missed
				p.changes = append(p.changes, event)
			}
		}
	}
	if !p.started {
		p.must(confirmed == -1 && p.Session.Frame() == -1, "it has a frame before Started")
		return
	}
	p.must(confirmed >= p.Confirmed && confirmed <= p.Session.Frame(), "confirmed went back, or past the newest frame")
	for ; p.Confirmed < confirmed; p.Confirmed++ {
		p.confirm(p.Confirmed)
	}
	p.must(len(p.changes) == 0 || p.repaired, "a Left or a Joined does not show in Step")
	p.repaired = p.repaired && len(p.changes) > 0
	p.must(state.Frame == confirmed || p.Config.StartState != nil, "Confirmed gave the state of another frame")
	p.must(p.Tamper != nil || state.Sum == p.offline.Sum, "the confirmed state differs from an offline run of the confirmed log")
	p.must(p.Session.Frame()-confirmed <= int64(max(p.Window, 32)), "prediction ran past the window")
}

func (p *Peer) begin(frame int64, state *World) {
	p.started, p.First, p.Confirmed = true, frame, frame
	p.reads, p.serials, p.sounding = map[int]int64{}, map[int]int{}, map[match.Effect]int{}
	p.adopt(state)
}

// jump audits a peer that has reconnected as one that has joined.
func (p *Peer) jump(frame int64, state *World) {
	for _, times := range p.sounding {
		p.must(times == 0, "an effect that was never confirmed was not cancelled")
	}
	p.audit, p.Config.Join = audit{}, true
	p.begin(frame, state)
	p.rate = p.Session.Stats().TickRate
	p.fastest = max(p.fastest, p.rate)
}

func jumped(events []match.Event) bool {
	return slices.ContainsFunc(events, func(event match.Event) bool { e, ok := event.(match.Reconnected); return ok && !e.Alone })
}

func (p *Peer) adopt(state *World) {
	p.offline = *state
	p.offline.Trail, p.offline.Terrain = slices.Clone(state.Trail), nil
}

// confirm steps the offline state by a frame that has become confirmed.
func (p *Peer) confirm(frame int64) {
	seen := p.Tick(frame)
	tick := match.Tick[Pad]{Frame: frame, Inputs: seen.Inputs, Commands: seen.Commands, Arrivals: seen.Arrivals}
	for _, player := range seen.Absent {
		tick.SetAbsent(player)
		p.must(seen.Inputs[player] == Pad{}, "an absent player has an input")
	}
	if p.Game.Step(&p.offline, &tick); frame < p.audited {
		return // stepped again after a repair
	}
	for _, value := range tick.Effects() {
		effect := match.Effect{Frame: frame, Value: value}
		p.must(p.sounding[effect] == 1, "a confirmed frame's effect was not told exactly once")
		delete(p.sounding, effect)
	}
	for effect, times := range p.sounding {
		p.must(effect.Frame > frame || times == 0, "an effect that was rolled away was not cancelled")
		if times == 0 {
			delete(p.sounding, effect)
		}
	}
	p.confirmPresence(frame, seen)
	p.confirmOrders(seen)
	_, star := p.Config.Authority.Peer()
	for player, pad := range seen.Inputs {
		if !star && p.Pad == nil {
			p.must(pad == p.match.Pad(player, frame) || slices.Contains(seen.Absent, player), "a confirmed input is not the one that was read")
		} else if star && p.Game.CheckInput != nil {
			p.must(p.Game.CheckInput(&p.offline, player, &pad) == match.Verdict{}, "an input that fails the game's check was stepped")
		}
	}
}

// confirmPresence demands a Left or a Joined for each change of presence, and no other.
func (p *Peer) confirmPresence(frame int64, seen *Tick) {
	expect := func(event match.Event) {
		i := slices.Index(p.changes, event)
		p.must(i >= 0, "no event said: "+event.String())
		p.changes = slices.Delete(p.changes, i, i+1)
	}
	for _, arrival := range seen.Arrivals {
		expect(match.Joined{Player: arrival.Player, Frame: frame})
		p.serials[arrival.Player] = 0
	}
	if frame == p.First {
		p.changes = slices.DeleteFunc(p.changes, func(e match.Event) bool { left, ok := e.(match.Left); return ok && left.Frame == frame })
		return
	}
	before := p.Tick(frame - 1)
	for _, player := range seen.Absent {
		if !slices.Contains(before.Absent, player) {
			expect(match.Left{Player: player, Frame: frame})
		}
	}
	for _, player := range before.Absent {
		arrives := slices.ContainsFunc(seen.Arrivals, func(a match.Arrival) bool { return a.Player == player })
		p.must(arrives || slices.Contains(seen.Absent, player), "a player is back without an arrival")
	}
}

// confirmOrders demands each player's orders exactly once, and in order.
func (p *Peer) confirmOrders(seen *Tick) {
	for _, command := range seen.Commands {
		order, ok := command.Value.(Order)
		if next, known := p.serials[command.Player]; ok && p.Game.CheckCommand == nil {
			p.must(order.Serial == next || !known && p.First > 0, "an order is missing, repeated or out of turn")
			p.serials[command.Player] = order.Serial + 1
		}
	}
}
