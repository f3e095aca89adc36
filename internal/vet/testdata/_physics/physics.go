// Package physics stands for a library in another module.
package physics

import "time"

var steps, contacts int

type Listener interface{ Touch(body int) }

type Space struct {
	Bodies   []Body
	Listener Listener
	Elapsed  time.Duration
}

type Body struct{ X, Y, Angle float64 }

func (s *Space) Step() {
	steps++
	contacts++
	s.Elapsed = time.Since(time.Time{})
	s.Listener.Touch(0)
}

func (s *Space) Count() int { return len(s.Bodies) }

func Stamp() int { return time.Now().Second() }

var Started = Stamp()
