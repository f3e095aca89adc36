// Package rules has no game of its own: others reach into it.
package rules

import (
	"game/rules/deep"

	"github.com/framelock-go/framelock/match"
)

var Score int

func Tired() bool { return tired() }

func tired() bool { return deep.Late() }

type Counter struct{ n int }

func (c *Counter) Bump()     { c.add(1) }
func (c *Counter) add(n int) { c.n += n }
func (c *Counter) Get() int  { return c.n }

type Mover interface{ Move(by int) int }

func Run(m Mover) int { return m.Move(1) }

type Kind struct{ Think, Draw func() }

func Each(n int, f func(int)) {
	for i := range n {
		f(i)
	}
}

func Filter(keep func(int) bool) func(int) bool { return func(i int) bool { return keep(i) } }

func Square[T ~int64 | ~float64](x T) T { return x * x }
func Double[T ~int64 | ~float64](x T) T { return x * 2 }

func NewGame[S any](step func(*S)) match.Game[S, bool] {
	return match.Game[S, bool]{Step: func(s *S, _ *match.Tick[bool]) { step(s) }}
}

type Tuning struct {
	Drag float64 // want Refused.Tuning.Drag is a float64
	Lift float64 //framelock:ignore a rule that is made at run time covers it
}
