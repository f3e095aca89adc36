// Package ebiten has a few of the names of Ebitengine, and none of its code.
package ebiten

type Image struct{ ready chan bool }

var images int

func NewImage(_, _ int) *Image {
	images++
	return &Image{}
}

type Game interface{ Update() int }

var ticks int

func RunGame(game Game) { ticks = game.Update() }
func Running() bool     { return ticks > 0 }

func IsKeyPressed(int) bool                 { return false }
func CursorPosition() (x, y int)            { return 0, 0 }
func StandardGamepadAxisValue(_, _ int) int { return 0 }
func ActualTPS() int                        { return 0 }
func TPS() int                              { return 60 }
