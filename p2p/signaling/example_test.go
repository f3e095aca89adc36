//go:build !js

package signaling_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"
	"time"

	"github.com/framelock-go/framelock/p2p"
	"github.com/framelock-go/framelock/p2p/signaling"
)

// A game's own web server takes the clients, and lets in those to whom its login gave a ticket.
func Example() {
	tickets, err := signaling.NewTickets("sixteen or more random bytes")
	if err != nil {
		log.Fatal(err)
	}
	server, err := signaling.NewServer(signaling.Config{Admit: tickets.Admit})
	if err != nil {
		log.Fatal(err)
	}
	defer server.Close()
	web := httptest.NewServer(server)
	defer web.Close()

	config := p2p.Config{URL: web.URL, Room: "final", Size: 2}
	_, err = p2p.Enter(context.Background(), config)
	fmt.Println(err)

	config.Ticket, err = tickets.Sign(signaling.Ticket{Room: "final", Expires: time.Now().Add(time.Hour)})
	if err != nil {
		log.Fatal(err)
	}
	room, err := p2p.Enter(context.Background(), config)
	if err != nil {
		log.Fatal(err)
	}
	defer room.Close()
	fmt.Println("entered as peer", room.Self())
	// Output:
	// p2p: the server denied entry: this server needs a Ticket
	// entered as peer 0
}
