package replica

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/simnet"
)

// The test game: players walk among things that drift. Thing i has the id i, and player p the id firstPlayer + p.
type (
	world struct {
		Frame   int64
		Players []walker
		Things  []dot
	}
	walker struct {
		Dot              dot
		Present          bool
		Arrivals, Orders int
		Behind           int64
	}
	dot struct {
		X, Y int16
		Tag  uint32
	}
	pad   struct{ X, Y int8 }
	order struct {
		Serial int
		Data   []byte
	}
	chime struct {
		Serial int64
		Tag    uint32
	}
)

const (
	firstPlayer = 1 << 62 // too large for an id's short form
	topSpeed    = 10
	hostPeer    = match.Peer(1000)
	frameTime   = time.Second / 60
)

var (
	clean = simnet.Faults{Delay: 75 * time.Millisecond}
	rough = simnet.Faults{Delay: 75 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.1, Reorder: 0.05, Repeat: 0.02}
)

func (d *dot) move(p pad) {
	d.X += int16(p.X)
	d.Y += int16(p.Y)
}

// stage is one host and its clients in virtual time.
type stage struct {
	t    testing.TB
	seed uint64
	net  *simnet.Network

	game   Game[world, pad, dot]
	config match.Config
	thin   HostConfig

	things   int
	stillAt  int64                                   // things drift until this frame
	finishAt int64                                   // 0: never
	priority func(w *world, v Viewer, thing int) int // 0: hidden

	host    *Host[world, pad, dot]
	events  []match.Event
	clients []*actor
	each    func() // runs after every frame
}

type actor struct {
	*Client[pad, dot]
	peer   match.Peer
	read   func() pad
	speed  float64 // of its clock
	events []match.Event
	err    error
	frozen bool
}

// newStage plans a match in which player i is the thin client at peer i. Change it, then call open.
func newStage(t testing.TB, seed uint64, players, things int, faults simnet.Faults) *stage {
	net, err := simnet.New(seed, faults)
	require.NoError(t, err)
	s := &stage{t: t, seed: seed, net: net, things: things, stillAt: 1 << 40}
	s.priority = func(*world, Viewer, int) int { return 1 }
	s.config = match.Config{Authority: match.AuthorityAt(hostPeer), Transport: net.Transport(hostPeer), Seed: 1, Rand: entropy(seed)}
	s.thin.Players = map[int]match.Peer{}
	for player := range players {
		s.config.Players = append(s.config.Players, hostPeer)
		s.thin.Players[player] = match.Peer(player)
	}
	s.game = Game[world, pad, dot]{
		Game: match.Game[world, pad]{Name: "dots/1", Init: s.init, Step: s.step, Commands: []any{order{}}, CheckInput: checkPad},
		View: s.view, Move: (*dot).move, Effects: []any{chime{}}, LookBack: 30,
		Hears: func(_ *world, _ Viewer, effect any) bool { return effect.(chime).Tag == 0 },
	}
	return s
}

func entropy(seed uint64) *rand.ChaCha8 {
	var key [32]byte
	copy(key[:], fmt.Sprint(seed))
	return rand.NewChaCha8(key)
}

func checkPad(_ *world, _ int, p *pad) match.Verdict {
	if p.X > topSpeed {
		return match.Refuse("too fast")
	}
	return match.Verdict{}
}

func (s *stage) init(w *world, setup match.Setup) {
	w.Players, w.Things = make([]walker, setup.Players), make([]dot, s.things)
}

// step keeps a drifting thing's X equal to the frame, so that a client's value shows its age.
func (s *stage) step(w *world, t *match.Tick[pad]) {
	w.Frame++
	for player, input := range t.Inputs {
		p := &w.Players[player]
		p.Dot.move(input)
		p.Present, p.Behind = t.Present(player), t.Frame-t.Seen(player)
	}
	for _, arrival := range t.Arrivals {
		w.Players[arrival.Player].Arrivals++
	}
	for _, command := range t.Commands {
		if p := &w.Players[command.Player]; command.Value.(order).Serial == p.Orders {
			p.Orders++
		} else {
			p.Orders = -1 << 20
		}
	}
	for i := 0; i < len(w.Things) && w.Frame <= s.stillAt; i++ {
		w.Things[i].X, w.Things[i].Y = int16(w.Frame), int16(w.Frame*int64(i%7))
	}
	if w.Frame == s.finishAt {
		t.Finish()
	}
}

func (s *stage) view(w *world, v Viewer, view *View[dot]) {
	if v.Player >= 0 {
		view.Own(firstPlayer+ID(v.Player), w.Players[v.Player].Dot)
	}
	for i, thing := range w.Things {
		if priority := s.priority(w, v, i); priority > 0 {
			view.Add(ID(i), thing, priority)
		}
	}
}

// alsoStep adds to the game's Step.
func (s *stage) alsoStep(more func(w *world, t *match.Tick[pad])) {
	s.game.Step = func(w *world, t *match.Tick[pad]) {
		s.step(w, t)
		more(w, t)
	}
}

func (s *stage) open() *stage {
	var err error
	s.host, err = NewHost(s.game, s.config, s.thin)
	require.NoError(s.t, err)
	return s
}

func (s *stage) join(peer match.Peer, changes ...func(*ClientConfig)) *actor {
	config := ClientConfig{Transport: s.net.Transport(peer), Host: hostPeer, Rand: entropy(s.seed<<16 + uint64(len(s.clients)) + 1)}
	for _, change := range changes {
		change(&config)
	}
	client, err := NewClient(s.game, config)
	require.NoError(s.t, err)
	a := &actor{Client: client, peer: peer, speed: 1, read: func() pad { return pad{} }}
	s.clients = append(s.clients, a)
	return a
}

func watching(config *ClientConfig) { config.Watch = true }

func (s *stage) updateHost() {
	events, err := s.host.Update(s.net.Now(), nil)
	if err != nil {
		s.t.Fatalf("seed %d: the host: %v", s.seed, err)
	}
	s.events = append(s.events, events...)
}

func (s *stage) updateClients() {
	for _, a := range s.clients {
		if !a.frozen && a.err == nil {
			var events []match.Event
			events, a.err = a.Update(s.net.Now().Add(time.Duration(float64(s.net.Elapsed())*(a.speed-1))), a.read)
			a.events = append(a.events, events...)
		}
	}
}

func (s *stage) frame() {
	s.net.Advance(frameTime / 2)
	s.updateHost()
	s.net.Advance(frameTime - frameTime/2)
	s.updateClients()
	if s.each != nil {
		s.each()
	}
}

func (s *stage) run(d time.Duration) {
	for range d / frameTime {
		s.frame()
	}
}

func (s *stage) state() *world { return s.host.State() }

// requireView demands that a client holds exactly what the game lists for it now.
func (s *stage) requireView(a *actor) {
	s.t.Helper()
	require.NoError(s.t, a.err, "seed %d", s.seed)
	w, want := s.state(), map[ID]dot{}
	if a.Player() >= 0 {
		want[firstPlayer+ID(a.Player())] = w.Players[a.Player()].Dot
	}
	for i, thing := range w.Things {
		if s.priority(w, Viewer{a.peer, a.Player()}, i) > 0 {
			want[ID(i)] = thing
		}
	}
	require.Equal(s.t, want, maps.Collect(a.Things()), "seed %d, peer %d", s.seed, a.peer)
}

func eventsOf[E match.Event](events []match.Event) (found []E) {
	for _, event := range events {
		if e, ok := event.(E); ok {
			found = append(found, e)
		}
	}
	return found
}

// tap shows a test every datagram that a transport sends, also those that the network will lose.
type tap struct {
	match.Transport
	sent func(to match.Peer, datagram []byte)
}

func (t tap) Send(to match.Peer, datagram []byte) error {
	t.sent(to, datagram)
	return t.Transport.Send(to, datagram)
}
