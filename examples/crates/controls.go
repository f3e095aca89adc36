package main

import (
	"github.com/hajimehoshi/ebiten/v2"

	"github.com/framelock-go/framelock/examples/crates/yard"
)

type keys struct{ left, right, jump, hook ebiten.Key }

var keySets = []keys{
	{ebiten.KeyA, ebiten.KeyD, ebiten.KeyW, ebiten.KeyS},
	{ebiten.KeyArrowLeft, ebiten.KeyArrowRight, ebiten.KeyArrowUp, ebiten.KeyArrowDown},
}

// controls reads the keyboard and the pads. Only the session calls it, and never Step.
type controls struct {
	shared bool // two play in this window, each with one set of keys and one pad
	player int  // the last one that was read
}

func (c *controls) read(player int, _ int64) yard.Pad {
	c.player = player
	sets, pads := keySets, ebiten.AppendGamepadIDs(nil)
	if c.shared {
		sets, pads = sets[player:player+1], pads[min(player, len(pads)):min(player+1, len(pads))]
	}
	var pad yard.Pad
	for _, set := range sets {
		pad = either(pad, readKeys(set))
	}
	for _, id := range pads {
		pad = either(pad, readGamepad(id))
	}
	return pad
}

func readKeys(set keys) yard.Pad {
	held := ebiten.IsKeyPressed
	return yard.Pad{Left: held(set.left), Right: held(set.right), Jump: held(set.jump), Hook: held(set.hook)}
}

func readGamepad(id ebiten.GamepadID) yard.Pad {
	held := func(button ebiten.StandardGamepadButton) bool {
		return ebiten.IsStandardGamepadButtonPressed(id, button)
	}
	tilt := ebiten.StandardGamepadAxisValue(id, ebiten.StandardGamepadAxisLeftStickHorizontal)
	return yard.Pad{
		Left:  tilt < -0.4 || held(ebiten.StandardGamepadButtonLeftLeft),
		Right: tilt > 0.4 || held(ebiten.StandardGamepadButtonLeftRight),
		Jump:  held(ebiten.StandardGamepadButtonRightBottom),
		Hook:  held(ebiten.StandardGamepadButtonRightLeft),
	}
}

func either(a, b yard.Pad) yard.Pad {
	return yard.Pad{Left: a.Left || b.Left, Right: a.Right || b.Right, Jump: a.Jump || b.Jump, Hook: a.Hook || b.Hook}
}

func (c *controls) help() string {
	if c.shared {
		return names[0] + ": A D run, W jumps, S hooks.  " + names[1] + ": the arrows.  Or a pad each."
	}
	return "You are " + names[c.player] + ". A D run, W jumps, S hooks; or the arrows, or a pad."
}
