package lan

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/mdns"

	"github.com/framelock-go/framelock/p2p"
	"github.com/framelock-go/framelock/p2p/internal/address"
	"github.com/framelock-go/framelock/p2p/signaling"
)

// Room is the host's place in its room, together with the server that the room is on.
type Room struct {
	*p2p.Room

	server     *signaling.Server
	web        *http.Server
	serving    sync.WaitGroup
	announcers []*mdns.Server
}

// Host makes a room that [List] finds on each network that this machine is on now. Like [p2p.Enter]
// it returns at once: call Wait or Ready before a match.
//
// The config needs a Size and a Public with a Game, and no URL, Room, Code or Quick. The server
// listens on a TCP port of the system's choosing, and admits only machines on those networks.
func Host(ctx context.Context, config p2p.Config) (*Room, error) {
	switch {
	case config.URL+config.Room+config.Code+config.Quick != "":
		return nil, errors.New("lan: Host makes its own server and room; leave URL, Room, Code and Quick empty, and name the room in Public")
	case config.Public.Game == "":
		return nil, errors.New("lan: set Public.Game to what the other players give to List")
	}
	nearby := networks()
	if len(nearby) == 0 {
		return nil, errNoNetwork
	}
	r := &Room{}
	if err := r.open(ctx, config, nearby); err != nil {
		_ = r.Close()
		return nil, fmt.Errorf("lan: %w", err)
	}
	return r, nil
}

func (r *Room) open(ctx context.Context, config p2p.Config, nearby []address.Own) (err error) {
	r.server, err = signaling.NewServer(signaling.Config{Admit: admit, Logger: config.Logger})
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp4", ":0")
	if err != nil {
		return err
	}
	r.web = &http.Server{Handler: r.server, ReadTimeout: 10 * time.Second, ErrorLog: silent}
	r.serving.Go(func() { _ = r.web.Serve(listener) }) // until Close
	port := listener.Addr().(*net.TCPAddr).Port

	config.URL, config.NewCode = fmt.Sprintf("ws://127.0.0.1:%d", port), true
	if r.Room, err = p2p.Enter(ctx, config); err != nil {
		return err
	}
	var failures error
	for i, own := range nearby {
		failures = errors.Join(failures, r.announce(fmt.Sprintf("%s-%d", r.Code(), i), own, port))
	}
	if len(r.announcers) == 0 {
		return fmt.Errorf("announcing the room: %w", failures)
	}
	return nil
}

// announce answers the queries on one network.
func (r *Room) announce(name string, own address.Own, port int) error {
	ips := []net.IP{own.Prefix.Addr().AsSlice()}
	zone, err := mdns.NewMDNSService(name, service, "", "framelock-"+name+".local.", port, ips, []string{"txtvers=1"})
	if err != nil {
		return err
	}
	announcer, err := mdns.NewServer(&mdns.Config{Zone: zone, Iface: &own.Interface, Logger: silent})
	if err != nil {
		return fmt.Errorf("%s: %w", own.Interface.Name, err)
	}
	r.announcers = append(r.announcers, announcer)
	return nil
}

// admit keeps a game from being a signaling server for anyone else.
func admit(_ context.Context, request signaling.Request) error {
	onItsNetwork := func(own address.Own) bool { return own.Prefix.Contains(request.Addr) }
	switch {
	case request.Addr.IsLoopback():
		return nil
	case !slices.ContainsFunc(networks(), onItsNetwork):
		return errors.New("this room is for its host's local network")
	case request.Public != "" || (request.Code == "" && request.List == ""):
		return errors.New("this server has one room; enter it with the Config of what lan.List found")
	}
	return nil
}

// Close leaves the room and stops its server. The others keep their links to each other, but
// nobody else can enter, and their Ready waits in vain.
func (r *Room) Close() error {
	for _, announcer := range r.announcers {
		_ = announcer.Shutdown()
	}
	if r.Room != nil {
		_ = r.Room.Close()
	}
	if r.web != nil {
		_ = r.web.Close()
		r.serving.Wait()
	}
	if r.server != nil {
		_ = r.server.Close()
	}
	return nil
}
