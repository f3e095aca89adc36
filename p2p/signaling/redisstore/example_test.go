package redisstore_test

import (
	"log"

	"github.com/framelock-go/framelock/p2p/signaling"
	"github.com/framelock-go/framelock/p2p/signaling/redisstore"
)

// Each instance does this, and mounts the server on its own web server.
func Example() {
	store, err := redisstore.Open("redis://localhost:6379")
	if err != nil {
		log.Fatal(err)
	}
	defer store.Close()
	server, err := signaling.NewServer(signaling.Config{Store: store})
	if err != nil {
		log.Fatal(err)
	}
	defer server.Close()
}
