// A program from outside the module: it embeds the server and plays a match over WebRTC.
package main

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"
	"time"

	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p"
	"github.com/framelock-go/framelock/p2p/signaling"
	"github.com/framelock-go/framelock/rollback"
)

type World struct{ Total int }

var game = match.Game[World, uint8]{Step: func(w *World, t *match.Tick[uint8]) {
	if w.Total += int(t.Inputs[0] + t.Inputs[1]); t.Frame+1 == 120 {
		t.Finish()
	}
}}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func play(url string) string {
	room := must(p2p.Join(context.Background(), p2p.Config{URL: url, Room: "here", Size: 2}))
	defer room.Close()
	session := must(rollback.New(game, match.Config{Transport: room, Players: room.Peers(), TickRate: 600}))
	defer session.Close()
	for now := range time.Tick(time.Millisecond) {
		for _, event := range must(session.Update(now, func(player int, _ int64) uint8 { return uint8(player + 1) })) {
			if finished, ok := event.(match.Finished); ok {
				return fmt.Sprintf("finished at frame %d with %+v", finished.Frame, *session.State())
			}
		}
	}
	return ""
}

func main() {
	server := httptest.NewServer(must(signaling.NewServer(signaling.Config{})))
	other := make(chan string)
	go func() { other <- play(server.URL) }()
	if ours, theirs := play(server.URL), <-other; ours == theirs {
		fmt.Println("both", ours)
	}
}
