package signaling

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/time/rate"

	"github.com/framelock-go/framelock/p2p/internal/protocol"
	"github.com/framelock-go/framelock/p2p/internal/wait"
)

const (
	relistenEvery = 250 * time.Millisecond
	closeTime     = 2 * time.Second // for the store to hear that this server's members have gone
)

// Server is an [http.Handler] that takes the WebSockets of p2p clients, on whatever path it is
// mounted. Shutting down an [http.Server] leaves WebSockets open, so call [Server.Close] too.
type Server struct {
	config     Config
	gate       gate
	instance   atomic.Pointer[instance]
	serial     atomic.Uint64
	running    sync.WaitGroup
	ctx        context.Context
	stop       context.CancelFunc
	parting    context.Context // outlives ctx by closeTime
	endParting context.CancelFunc

	mu    sync.Mutex
	stats Stats
}

// Stats are the figures of one server.
type Stats struct {
	Healthy     bool // it is running, and reaches its store
	Connections int
	Rooms       int              // with a member who is connected here
	Entries     int64            // clients admitted so far
	Signals     int64            // offers, answers and candidates taken so far
	Refusals    map[string]int64 // so far, by reason
}

// NewServer returns a server that is ready for clients. The zero Config works.
func NewServer(config Config) (*Server, error) {
	config, err := config.withDefaults()
	if err != nil {
		return nil, err
	}
	s := &Server{config: config, gate: gate{limits: config.Limits, callers: map[netip.Prefix]*caller{}}}
	s.stats.Refusals = map[string]int64{}
	for _, reason := range protocol.Reasons() {
		s.stats.Refusals[string(reason)] = 0
	}
	s.ctx, s.stop = context.WithCancel(context.Background())
	first, err := newInstance(s.ctx, config)
	if err != nil {
		s.stop()
		return nil, fmt.Errorf("signaling: %w", err)
	}
	s.parting, s.endParting = context.WithCancel(context.Background())
	s.instance.Store(first)
	s.running.Go(s.run)
	return s, nil
}

// run starts a new instance whenever the store's connection has broken.
func (s *Server) run() {
	for {
		s.instance.Load().run()
		if s.ctx.Err() == nil {
			s.config.Logger.Warn("lost the store; clients will reconnect when it is back")
		}
		for {
			if !wait.Sleep(s.ctx, relistenEvery) {
				return
			}
			if next, err := newInstance(s.ctx, s.config); err == nil {
				s.instance.Store(next)
				s.config.Logger.Info("the store is back")
				break
			}
		}
	}
}

// Close disconnects every client and waits for their goroutines. Running matches go on, and their
// peers reconnect to whichever server next answers at the URL.
func (s *Server) Close() error {
	s.mu.Lock()
	s.stop()
	s.mu.Unlock()
	late := time.AfterFunc(closeTime, s.endParting)
	s.running.Wait()
	late.Stop()
	s.endParting()
	return nil
}

// Stats returns the server's figures at this moment.
func (s *Server) Stats() Stats {
	s.mu.Lock()
	stats := s.stats
	stats.Refusals = maps.Clone(stats.Refusals)
	s.mu.Unlock()
	in := s.instance.Load()
	stats.Healthy, stats.Rooms, stats.Connections = in.ctx.Err() == nil, in.roomCount(), s.gate.connections()
	return stats
}

func (s *Server) count(change func(*Stats)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.stats)
}

func (s *Server) noteRefusal(addr netip.Addr, refusal *protocol.Refusal) {
	s.count(func(s *Stats) { s.Refusals[string(refusal.Reason)]++ })
	s.config.Logger.Debug("refused", "addr", addr, "reason", refusal.Reason, "text", refusal.Text)
}

// ServeHTTP upgrades a client's request and returns, so that the request's memory is freed.
//
// Even a client that will be refused is upgraded, since a browser shows a page nothing of a failed
// upgrade, not even its status.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Upgrade") == "" {
		s.servePlain(w, r)
		return
	}
	if !s.begin() {
		http.Error(w, errUnavailable.Text, http.StatusServiceUnavailable)
		return
	}
	defer s.running.Done()
	hello, subprotocol, helloErr := protocol.ParseHello(headerList(r, "Sec-WebSocket-Protocol"))
	var c *client
	options := &websocket.AcceptOptions{
		Subprotocols:       []string{subprotocol},
		InsecureSkipVerify: true, // checkOrigin does it, with a refusal that the page can read
	}
	meterControlFrames(options, func() bool { return c.takeControlFrame() })
	socket, err := websocket.Accept(w, r, options)
	if err != nil {
		return // Accept has answered
	}
	socket.SetReadLimit(-1) // client.read does it, likewise
	in := s.instance.Load()
	c = s.newClient(in, socket, r, hello)
	gateErr := s.gate.enter(c.request.Addr, time.Now())
	refusal := cmp.Or(gateErr, checkOrigin(r, s.config.Origins), helloErr)
	if in.ctx.Err() != nil {
		refusal = errUnavailable
	}
	s.running.Go(func() {
		if gateErr == nil {
			defer s.gate.leave(c.request.Addr)
		}
		if refusal != nil {
			c.close(refusal)
			return
		}
		stop := context.AfterFunc(in.ctx, c.hangUp)
		defer stop()
		c.close(c.serve(in, hello))
	})
}

// servePlain answers a request that is no WebSocket: a page's probe, or a person's visit.
func (s *Server) servePlain(w http.ResponseWriter, r *http.Request) {
	if r.URL.Query().Has(protocol.ProbeQuery) && s.ctx.Err() == nil {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Cache-Control", "no-store")
		w.WriteHeader(http.StatusNoContent)
		return
	}
	http.Error(w, "This is a framelock signaling server. Give its URL to p2p.Join.", http.StatusUpgradeRequired)
}

// begin counts a request as running, unless Close is already waiting for those.
func (s *Server) begin() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() != nil {
		return false
	}
	s.running.Add(1)
	return true
}

func (s *Server) newClient(in *instance, socket *websocket.Conn, r *http.Request, hello protocol.Hello) *client {
	perSecond := s.config.Limits.MessageRate
	c := &client{
		server:  s,
		socket:  socket,
		session: hello.Session,
		place:   place{Instance: in.id, Connection: s.serial.Add(1)},
		budget:  rate.NewLimiter(rate.Limit(perSecond), 10*perSecond),
		request: Request{
			Room: hello.Room, Code: hello.Code, Quick: hello.Quick, Public: hello.Listing.Game,
			Watcher: hello.Role == protocol.Watcher, Hub: hello.Role.IsHub(),
			Ticket: hello.Ticket, Addr: clientAddr(r, s.config.Proxies),
		},
	}
	if hello.List != nil {
		// The rest of such a hello is unchecked, and must not pass for a request that Admit allows.
		c.request = Request{List: hello.List.Game, Ticket: hello.Ticket, Addr: c.request.Addr}
	}
	if hello.Revision > 0 || hello.Traits.Browser {
		c.request.Host = r.Host
	}
	c.ctx, c.hangUp = context.WithCancel(s.ctx)
	return c
}
