// Package loopback connects several peers of one process over real WebRTC data channels, through
// a signaling server of their own. Nothing leaves the machine.
package loopback

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/framelock-go/framelock/p2p"
	"github.com/framelock-go/framelock/p2p/signaling"
)

// Serve runs a signaling server on a free port until stop is called.
func Serve() (url string, stop func(), err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	handler, err := signaling.NewServer(signaling.Config{})
	if err != nil {
		_ = listener.Close()
		return "", nil, err
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	var serving sync.WaitGroup
	serving.Go(func() { _ = server.Serve(listener) }) // if it fails, so does every Join, with the cause
	return "ws://" + listener.Addr().String(), func() {
		_, _ = server.Close(), handler.Close()
		serving.Wait()
	}, nil
}

// Mesh connects so many peers, each to every other, and returns their rooms in order of number.
// leave closes the rooms and the server.
func Mesh(ctx context.Context, peers int) (rooms []*p2p.Room, leave func(), err error) {
	return join(ctx, slices.Repeat([]p2p.Config{{Size: peers}}, peers))
}

// Star is Mesh for players who each connect only to a hub that does not play. Its room is the last.
func Star(ctx context.Context, players int) (rooms []*p2p.Room, leave func(), err error) {
	configs := slices.Repeat([]p2p.Config{{Size: players, Star: true}}, players+1)
	configs[players].Role = p2p.HeadlessHub
	return join(ctx, configs)
}

func join(ctx context.Context, configs []p2p.Config) ([]*p2p.Room, func(), error) {
	url, stop, err := Serve()
	if err != nil {
		return nil, nil, err
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)

	rooms := make([]*p2p.Room, len(configs))
	var each sync.WaitGroup
	for i, config := range configs {
		config.URL, config.Room = url, "loopback"
		each.Go(func() {
			var err error
			if rooms[i], err = p2p.Join(ctx, config); err != nil {
				fail(err) // the rest would wait for this one for ever
			}
		})
	}
	each.Wait()
	leave := func() {
		for _, room := range rooms {
			if room != nil {
				each.Go(func() { _ = room.Close() })
			}
		}
		each.Wait()
		stop()
	}
	if ctx.Err() != nil {
		leave()
		return nil, nil, context.Cause(ctx)
	}
	slices.SortFunc(rooms, func(a, b *p2p.Room) int { return cmp.Compare(a.Self(), b.Self()) })
	return rooms, leave, nil
}
