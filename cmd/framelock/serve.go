package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/framelock-go/framelock/p2p/signaling"
	"github.com/framelock-go/framelock/p2p/signaling/redisstore"
	"github.com/framelock-go/framelock/p2p/signaling/relay"
)

// serveCommand repeats the libraries' default limits, for the help. A test holds the two equal.
type serveCommand struct {
	Listen        string     `default:"127.0.0.1:7350" env:"FRAMELOCK_LISTEN" help:"The address for signaling, and for STUN and TURN over UDP and TCP. Use :7350 to let other machines in."`
	TLSCert       string     `name:"tls-cert" and:"tls" env:"FRAMELOCK_TLS_CERT" placeholder:"FILE" help:"Serve wss, and TURN over TLS, with this PEM certificate chain. It is read again when it changes."`
	TLSKey        string     `name:"tls-key" and:"tls" env:"FRAMELOCK_TLS_KEY" placeholder:"FILE" help:"The certificate's key."`
	Origins       []string   `env:"FRAMELOCK_ORIGINS" placeholder:"HOST" help:"The hosts of the pages that may connect, such as *.example.com."`
	Proxies       []network  `env:"FRAMELOCK_PROXIES" placeholder:"CIDR" help:"The proxies whose X-Forwarded-For is believed."`
	TicketSecret  string     `env:"FRAMELOCK_TICKET_SECRET" placeholder:"SECRET" help:"Admit only clients with a ticket that is signed with this."`
	Redis         string     `env:"FRAMELOCK_REDIS" placeholder:"URL" help:"Share rooms with other instances through this Redis: redis://, redis+sentinel:// or redis+cluster://, or rediss for TLS."`
	MetricsListen string     `env:"FRAMELOCK_METRICS_LISTEN" placeholder:"ADDR" help:"Serve /metrics here alone, out of the clients' sight."`
	LogLevel      slog.Level `default:"info" env:"FRAMELOCK_LOG_LEVEL" help:"debug, info, warn or error."`
	LogJSON       bool       `name:"log-json" env:"FRAMELOCK_LOG_JSON" help:"Log JSON in place of text."`

	Relay       bool       `group:"STUN and TURN" default:"true" negatable:"" env:"FRAMELOCK_RELAY" help:"Run STUN and TURN (the default)."`
	RelayListen string     `group:"STUN and TURN" env:"FRAMELOCK_RELAY_LISTEN" placeholder:"ADDR" help:"Give them an address of their own, as behind a proxy."`
	PublicIP    netip.Addr `group:"STUN and TURN" name:"public-ip" env:"FRAMELOCK_PUBLIC_IP" placeholder:"IP" help:"The address at which clients reach this machine, if it is behind a NAT."`
	PublicIPv6  netip.Addr `group:"STUN and TURN" name:"public-ipv6" env:"FRAMELOCK_PUBLIC_IPV6" placeholder:"IP" help:"A second one for IPv6, if not the machine's first public one."`
	RelayHost   string     `group:"STUN and TURN" env:"FRAMELOCK_RELAY_HOST" placeholder:"NAME" help:"This instance's own name in the certificate, if clients come through a load balancer."`
	RelayPorts  portRange  `group:"STUN and TURN" env:"FRAMELOCK_RELAY_PORTS" placeholder:"MIN-MAX" help:"The UDP ports for allocations, if not the system's choice."`
	RelayAllow  []network  `group:"STUN and TURN" env:"FRAMELOCK_RELAY_ALLOW" placeholder:"CIDR" help:"Private networks that the relay may send to."`

	MaxConnections           int           `group:"Limits" default:"20000" env:"FRAMELOCK_MAX_CONNECTIONS" help:"Clients at once."`
	MaxConnectionsPerAddress int           `group:"Limits" default:"512" env:"FRAMELOCK_MAX_CONNECTIONS_PER_ADDRESS" help:"Clients at once from one address."`
	MaxConnectRate           int           `group:"Limits" default:"50" env:"FRAMELOCK_MAX_CONNECT_RATE" help:"New clients a second from one address."`
	MaxRooms                 int           `group:"Limits" default:"10000" env:"FRAMELOCK_MAX_ROOMS" help:"Rooms at once."`
	MaxWatchers              int           `group:"Limits" default:"128" env:"FRAMELOCK_MAX_WATCHERS" help:"Watchers in one room."`
	MaxMessageBytes          int           `group:"Limits" default:"98304" env:"FRAMELOCK_MAX_MESSAGE_BYTES" help:"The size of a client's message."`
	MaxMessageRate           int           `group:"Limits" default:"200" env:"FRAMELOCK_MAX_MESSAGE_RATE" help:"Messages a second from one client."`
	MaxIdle                  time.Duration `group:"Limits" default:"90s" env:"FRAMELOCK_MAX_IDLE" help:"How long a client may say nothing."`
	MaxPublicRooms           int           `group:"Limits" default:"1000" env:"FRAMELOCK_MAX_PUBLIC_ROOMS" help:"Rooms in one game's list."`
	MaxPublicRoomsPerAddress int           `group:"Limits" default:"32" env:"FRAMELOCK_MAX_PUBLIC_ROOMS_PER_ADDRESS" help:"Rooms in one game's list from one address."`
	MaxAllocations           int           `group:"Limits" default:"8000" env:"FRAMELOCK_MAX_ALLOCATIONS" help:"Relay allocations at once."`
	MaxAllocationsPerAddress int           `group:"Limits" default:"600" env:"FRAMELOCK_MAX_ALLOCATIONS_PER_ADDRESS" help:"Relay allocations at once for one address."`
	MaxBandwidth             int           `group:"Limits" default:"2097152" env:"FRAMELOCK_MAX_BANDWIDTH" help:"Bytes a second through one allocation."`
}

func (*serveCommand) Help() string {
	return `One port carries signaling, /healthz and /metrics over TCP, and STUN and TURN over UDP, TCP and TLS. ` +
		`Clients need only its URL. SIGTERM stops it cleanly.

Examples:

  framelock serve
  framelock serve --listen :7350 --public-ip 203.0.113.7
  framelock serve --listen :443 --tls-cert cert.pem --tls-key key.pem
  FRAMELOCK_REDIS=redis://localhost:6379 framelock serve`
}

func (c *serveCommand) Run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	options := &slog.HandlerOptions{Level: c.LogLevel}
	log := slog.New(slog.NewTextHandler(os.Stderr, options))
	if c.LogJSON {
		log = slog.New(slog.NewJSONHandler(os.Stderr, options))
	}
	return c.serve(ctx, log)
}

func (c *serveCommand) serve(ctx context.Context, log *slog.Logger) error {
	config, err := c.signalingConfig(log)
	if err != nil {
		return err
	}
	tlsConfig, err := loadTLS(c.TLSCert, c.TLSKey, log)
	if err != nil {
		return err
	}
	if c.Redis != "" {
		store, err := redisstore.Open(c.Redis)
		if err != nil {
			return err
		}
		defer store.Close()
		config.Store = store
		logRedisTo(log)
	}
	listener, turn, err := c.listen(tlsConfig)
	if err != nil {
		return err
	}
	defer listener.Close()
	ready := []any{"url", "ws://" + listener.Addr().String()}
	if tlsConfig != nil {
		ready[1] = "wss://" + listener.Addr().String()
	}
	if turn != nil {
		defer turn.Close()
		config.ICEServers, ready = turn.ICEServers, append(ready, "relay", turn.Addr())
		for _, second := range turn.Addrs()[1:] {
			ready = append(ready, "relay6", second)
		}
		if turn.Addr().Addr().IsPrivate() {
			log.Warn("the relay's address is private; for clients on the internet, set --public-ip", "relay", turn.Addr())
		}
	}
	server, err := signaling.NewServer(config)
	if err != nil {
		return err
	}
	defer server.Close()
	sites := map[net.Listener]*http.ServeMux{listener: routes(server)}
	if c.MetricsListen != "" {
		if listener, err = net.Listen("tcp", c.MetricsListen); err != nil {
			return err
		}
		sites[listener], ready = routes(server), append(ready, "metrics", listener.Addr())
	}
	sites[listener].Handle("/metrics", metrics(server, turn))
	log.Info("listening", ready...)
	serving, ctx := errgroup.WithContext(ctx)
	for listener, site := range sites {
		serving.Go(func() error { return serveHTTP(ctx, listener, site, log) })
	}
	defer log.Info("stopping")
	return serving.Wait()
}

func (c *serveCommand) signalingConfig(log *slog.Logger) (signaling.Config, error) {
	config := signaling.Config{Origins: c.Origins, Proxies: prefixes(c.Proxies), Logger: log, Limits: signaling.Limits{
		Connections: c.MaxConnections, ConnectionsPerAddress: c.MaxConnectionsPerAddress, ConnectRate: c.MaxConnectRate,
		Rooms: c.MaxRooms, Watchers: c.MaxWatchers,
		MessageBytes: c.MaxMessageBytes, MessageRate: c.MaxMessageRate, Idle: c.MaxIdle,
		PublicRooms: c.MaxPublicRooms, PublicRoomsPerAddress: c.MaxPublicRoomsPerAddress,
	}}
	if c.TicketSecret != "" {
		tickets, err := signaling.NewTickets(c.TicketSecret)
		if err != nil {
			return config, err
		}
		config.Admit = tickets.Admit
	}
	return config, nil
}

// listen returns the listener for HTTP, and the relay if there is one.
func (c *serveCommand) listen(tlsConfig *tls.Config) (listener net.Listener, turn *relay.Server, err error) {
	config := relay.Config{
		PublicIP: c.PublicIP, PublicIPv6: c.PublicIPv6, TLS: tlsConfig, TLSHost: c.RelayHost,
		MinPort: c.RelayPorts.min, MaxPort: c.RelayPorts.max, Allow: prefixes(c.RelayAllow),
		Allocations: c.MaxAllocations, AllocationsPerAddress: c.MaxAllocationsPerAddress, Bandwidth: c.MaxBandwidth,
	}
	if c.Relay && c.RelayListen == "" {
		turn, listener, err = relay.Share(c.Listen, config)
		return listener, turn, err
	}
	if listener, err = net.Listen("tcp", c.Listen); err != nil {
		return nil, nil, err
	}
	if tlsConfig != nil {
		listener = tls.NewListener(listener, tlsConfig)
	}
	if !c.Relay {
		return listener, nil, nil
	}
	if turn, err = relay.Listen(c.RelayListen, config); err != nil {
		return nil, nil, errors.Join(err, listener.Close())
	}
	return listener, turn, nil
}

func routes(server *signaling.Server) *http.ServeMux {
	mux := http.NewServeMux()
	mux.Handle("/", server)
	mux.HandleFunc("/healthz", func(w http.ResponseWriter, _ *http.Request) {
		if !server.Stats().Healthy {
			http.Error(w, "cannot reach Redis", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
	return mux
}

func serveHTTP(ctx context.Context, listener net.Listener, handler http.Handler, log *slog.Logger) error {
	web := &http.Server{
		Handler:        handler,
		ReadTimeout:    10 * time.Second, // these end with the upgrade, after which the signaling limits hold
		WriteTimeout:   10 * time.Second,
		IdleTimeout:    time.Minute,
		MaxHeaderBytes: 32 << 10,
		ErrorLog:       slog.NewLogLogger(log.Handler(), slog.LevelDebug),
	}
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	patience, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	if web.Shutdown(patience) != nil {
		return web.Close()
	}
	return nil
}
