package p2p

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/framelock-go/framelock/p2p/internal/protocol"
)

const (
	firstRetry = 100 * time.Millisecond
	lastRetry  = 3 * time.Second

	// The first try at reconnecting is short, since a SYN from an old address is never answered.
	// Later ones are longer, since Chromium holds a WebSocket back for up to 5 s after failures.
	firstRedial = 3 * time.Second
	lastRedial  = 20 * time.Second
)

// connect dials the server, and takes its welcome.
func (r *Room) connect(caller context.Context) (*line, error) {
	ctx, cancel := context.WithTimeout(caller, r.config.ConnectTimeout)
	defer cancel()
	l, err := r.dial(ctx)
	refusal, refused := errors.AsType[*protocol.Refusal](err)
	switch {
	case refused && refusal.Reason == protocol.Unavailable:
		return nil, fmt.Errorf("%w at %s: %w", ErrNoServer, r.config.URL, err)
	case err == nil || refused:
		return l, err
	case caller.Err() != nil:
		return nil, fmt.Errorf("%w: the signaling server at %s has not answered", caller.Err(), r.config.URL)
	case ctx.Err() != nil:
		return nil, fmt.Errorf("%w at %s: no answer in %v", ErrNoServer, r.config.URL, r.config.ConnectTimeout)
	}
	return nil, fmt.Errorf("%w at %s (is `framelock serve` running there?): %w", ErrNoServer, r.config.URL, err)
}

func (r *Room) dial(ctx context.Context) (_ *line, err error) {
	hello, resume := r.greeting()
	began := time.Now()
	s, err := dialSocket(ctx, r.config.URL, hello.Subprotocols())
	if err != nil {
		return nil, err
	}
	l := newLine(r.ctx, s)
	defer func() {
		if err != nil {
			l.cut()
			s.close()
		}
	}()
	if resume != nil {
		if err := s.write(ctx, protocol.Encode(protocol.Message{Resume: resume})); err != nil {
			return nil, err
		}
	}
	message, err := l.read(ctx)
	if err != nil {
		return nil, err
	}
	if w := message.Welcome; w == nil || w.Room.Check() != nil || w.Room.Member(w.Self) == nil {
		return nil, fmt.Errorf("it does not speak %s", protocol.Version)
	}
	l.dialTime = time.Since(began)
	return l, r.welcome(l, message.Welcome)
}

// greeting returns what to tell the server: after the first time, that this peer is back.
func (r *Room) greeting() (protocol.Hello, *protocol.Resume) {
	r.mu.Lock()
	defer r.mu.Unlock()
	hello := r.hello
	hello.Profile = r.state.Profile
	started := r.view.Started || r.joined
	if r.view.ID == "" || (hello.Quick != "" && !started) {
		return hello, nil
	}
	if hello.Resume = true; hello.NewCode {
		hello.Code, hello.NewCode = r.view.Code, false
	}
	resume := &protocol.Resume{Self: r.self, Room: r.view.Outline()}
	resume.Room.Started = started
	return hello, resume
}

func (r *Room) welcome(l *line, w *protocol.Welcome) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if w.Room.ID != r.view.ID || w.Self != r.self {
		if r.joined {
			return errors.New("the room started while this peer was reconnecting")
		}
		for peer := range r.links {
			r.dropLink(peer)
		}
		clear(r.reached)
		r.self, r.round = w.Self, 0
		r.late = w.Room.Started || (r.hello.Role.Plays() && !w.Room.First(r.me()))
		if r.hello.Role != protocol.Watcher {
			r.round = w.Room.Round
		}
	} else if w.Room.Lineup.Round == 0 {
		w.Room.Lineup = r.view.Lineup // a rebuilt room has none
	}
	r.line, r.view, r.servers = l, w.Room, w.ICEServers
	if r.state != (protocol.State{Profile: w.Room.Member(w.Self).Profile}) {
		r.sendState()
	}
	r.review()
	notify(r.changed)
	return nil
}

// stayConnected serves one line after another, until the room is over.
func (r *Room) stayConnected(l *line) {
	err, patience := r.serve(l), firstRedial
	for pause := firstRetry; r.lose(err); pause = min(2*pause, lastRetry) {
		if !sleep(r.ctx, pause/2+rand.N(pause/2)) {
			return
		}
		ctx, cancel := context.WithTimeout(r.ctx, patience)
		if l, err = r.dial(ctx); ctx.Err() != nil {
			patience = min(2*patience, lastRedial)
		}
		cancel()
		if err == nil {
			patience = firstRedial
			r.config.Logger.Info("p2p: reconnected to the signaling server")
			since := time.Now()
			if err = r.serve(l); time.Since(since) > lastRetry {
				pause = firstRetry / 2
			}
		}
	}
}

// lose notes that there is no line, and reports whether to try for another.
func (r *Room) lose(cause error) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.line != nil {
		r.line, r.lostServer = nil, time.Now()
		if r.err == nil {
			r.config.Logger.Warn("p2p: lost the signaling server", "error", cause)
		}
	}
	r.serverErr = fmt.Errorf("%w: %w", ErrNoServer, cause)
	if errors.Is(cause, ErrReplaced) {
		r.fail(cause)
	}
	r.review()
	return r.err == nil
}

func (r *Room) serve(l *line) error {
	defer l.socket.close()
	defer l.cut()
	r.running.Go(l.watch)
	r.running.Go(func() {
		l.write(func() protocol.State {
			r.mu.Lock()
			defer r.mu.Unlock()
			return r.state
		})
	})
	for {
		message, err := l.read(l.ctx)
		if err != nil {
			if errors.Is(err, context.Canceled) {
				return errors.New("it stopped answering")
			}
			return err
		}
		r.handle(message)
	}
}

func (r *Room) handle(message protocol.Message) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case message.Change != nil:
		r.view.Apply(message.Change)
		r.review()
		notify(r.changed)
	case message.Pong != nil:
		r.servers = message.Pong.ICEServers
	case message.Signal != nil:
		if l := r.linkTo(message.Signal.Peer); l != nil && l.member.Session == message.Signal.Session {
			l.deliver(*message.Signal)
		}
	}
}

// sendState has the server told of r.state, now or when it is back.
func (r *Room) sendState() {
	if r.line != nil {
		notify(r.line.stale)
	}
}

// signal sends a signal if the server is there. If not, the link tries again later.
func (r *Room) signal(signal protocol.Signal) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.line != nil {
		r.line.send(protocol.Message{Signal: &signal})
	}
}

// doubtServer has the line checked: what silenced a link may have broken the line too.
func (r *Room) doubtServer() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.line != nil {
		notify(r.line.doubted)
	}
}

// sayGoodbye waits for the server to hang up, so that the room's name is free when Close returns.
func (r *Room) sayGoodbye() {
	r.mu.Lock()
	l, state := r.line, r.state
	r.mu.Unlock()
	if l != nil {
		l.send(protocol.Message{State: &state}) // it may hold the news that the room has started
		l.send(protocol.Message{Leave: true})
		sleep(l.ctx, closeTime)
	}
}
