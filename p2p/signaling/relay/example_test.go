//go:build !js

package relay_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"time"

	"github.com/framelock-go/framelock/p2p"
	"github.com/framelock-go/framelock/p2p/signaling"
	"github.com/framelock-go/framelock/p2p/signaling/relay"
)

// One port carries signaling, STUN and TURN.
func Example() {
	turn, listener, err := relay.Share("127.0.0.1:0", relay.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer turn.Close()
	server, err := signaling.NewServer(signaling.Config{ICEServers: turn.ICEServers})
	if err != nil {
		log.Fatal(err)
	}
	defer server.Close()
	web := &http.Server{Handler: server, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = web.Serve(listener) }() // until the relay closes

	config := p2p.Config{URL: "ws://" + listener.Addr().String(), Room: "shy", Size: 2, RelayOnly: true}
	first, err := p2p.Enter(context.Background(), config)
	if err != nil {
		log.Fatal(err)
	}
	defer first.Close()
	second, err := p2p.Join(context.Background(), config)
	if err != nil {
		log.Fatal(err)
	}
	defer second.Close()
	fmt.Println("relayed:", second.Members()[0].Relayed)
	// Output: relayed: true
}
