// Package input keeps the keyboard in a variable that only an accessor leads to.
package input

import "github.com/hajimehoshi/ebiten/v2"

type Input struct{ held bool }

func Current() *Input { return current }

var current = &Input{}

func (i *Input) Update()    { i.held = ebiten.IsKeyPressed(0) } // want reads a device
func (i *Input) Clear()     { i.held = false }
func (i *Input) Held() bool { return i.held }
