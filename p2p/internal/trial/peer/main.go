// Command peer plays one side of a match for the tests in package lab, natively or in a browser. It
// takes a [trial.Job], prints a [trial.Report] a few times a second, and finishes the match for
// everyone when it is told to.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p"
	"github.com/framelock-go/framelock/p2p/internal/trial"
)

type side struct {
	trial.Report
	room           *p2p.Room
	finish         <-chan struct{}
	began          time.Time
	printed, moved time.Duration
}

func main() {
	s := side{finish: finishOrder(), began: time.Now()}
	if err := s.play(); err != nil {
		s.Error = err.Error()
	}
	s.print()
	linger()
}

func (s *side) play() (err error) {
	var job trial.Job
	if err := json.Unmarshal([]byte(os.Args[1]), &job); err != nil {
		return err
	}
	job.Config.Logger = slog.New(slog.NewTextHandler(os.Stdout, &slog.HandlerOptions{Level: slog.LevelDebug}))
	if s.room, err = p2p.Join(context.Background(), job.Config); err != nil {
		return err
	}
	defer s.room.Close()
	onPageHide(func() { go s.room.Close() })
	s.Joined = time.Since(s.began)
	if job.Ready && !s.room.Late() {
		if _, err := s.room.Ready(context.Background()); err != nil {
			return err
		}
	}
	player := trial.Player{Room: s.room, Rules: job.Rules, Wake: frames(), After: s.after}
	player.Config.Timeout, player.Config.Reconnect = job.Timeout, job.Reconnect
	player.Config.Token, player.Config.HoldSeats = job.Config.Token, time.Hour
	end, err := player.Play(context.Background())
	if err == nil {
		s.Result = end.String()
	}
	return err
}

func (s *side) after(session trial.Session, events []match.Event) {
	s.At = time.Since(s.began)
	s.Updates++
	for _, event := range events {
		switch event := event.(type) {
		case match.Started:
			s.Started, s.moved = s.At, s.At
		case match.Left:
			s.Left = append(s.Left, event.Player)
		case match.Joined:
			if match.Peer(event.Player) == s.room.Self() {
				s.Seated, s.printed = s.At, 0
			}
		}
	}
	if frame, _ := session.Confirmed(); frame > s.Frame {
		s.Frame, s.Pause, s.moved = frame, max(s.Pause, s.At-s.moved), s.At
	}
	select {
	case <-s.finish:
		if session.Send(int(s.room.Self()), rig.Stop{}) == nil {
			s.finish = nil
		}
	default:
	}
	if s.At-s.printed > 200*time.Millisecond {
		s.Relayed = slices.ContainsFunc(s.room.Members(), func(m p2p.Member) bool { return m.Relayed })
		s.print()
	}
}

func (s *side) print() {
	line, _ := json.Marshal(s.Report) // it holds only numbers and strings
	fmt.Printf("%s\n", line)
	s.printed = s.At
}
