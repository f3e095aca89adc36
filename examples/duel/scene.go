package main

import (
	"fmt"
	"math"
	"strings"

	"github.com/framelock-go/framelock/examples/duel/view"
)

const (
	sceneRows  = 8
	stageWidth = 960 // in the game's pixels, as is rowHeight
	rowHeight  = 45
)

// figure is a fighter who faces right, with the head in the third column.
type figure [3]string

var figures = map[string]figure{
	"stand":    {`  O`, ` /|v`, ` / \`},
	"walk":     {`  O`, ` /|v`, `  |\`},
	"crouch":   {``, `  Ov`, ` _/>`},
	"jump":     {` \O/`, `  |`, `  >>`},
	"guard":    {`  O]`, `  |]`, ` / \`},
	"parry":    {`  O]*`, `  |]`, ` / \`},
	"punch":    {`  O`, ` /|--o`, ` / \`},
	"kick":     {` O`, ` <\___,`, `  |`},
	"sweep":    {``, ` O`, ` /\___,`},
	"jumpkick": {` O/`, ` /\`, `  <\_,`},
	"cast":     {`  O`, `  |==`, ` / \`},
	"hurt":     {` O *`, ` /\`, `  /\`},
	"down":     {``, ``, `O--<`},
	"cheer":    {` \O/`, `  |`, ` / \`},
}

var (
	mirror = strings.NewReplacer(`/`, `\`, `\`, `/`, `<`, `>`, `>`, `<`, `]`, `[`, `)`, `(`)
	inks   = [2]string{"\x1b[1;36m", "\x1b[1;31m"}
)

// scene draws a picture as lines of text.
func scene(p *view.Picture, width int, colour bool) []string {
	ink := func(player int, text string) string {
		if colour {
			return inks[player] + text + "\x1b[m"
		}
		return text
	}
	var cells [sceneRows][]string
	for row := range cells {
		cells[row] = strings.Split(strings.Repeat(" ", width), "")
	}
	stamp := func(player int, art figure, x, y float64, facing int8) {
		for line, text := range art {
			for i, char := range text {
				row := sceneRows - len(art) + line - int(math.Round(y/rowHeight))
				column := int((x/stageWidth+0.5)*float64(width)) + (i-2)*int(facing)
				cell := string(char)
				if facing < 0 {
					cell = mirror.Replace(cell)
				}
				if char != ' ' && row >= 0 && column >= 0 && column < width {
					cells[row][column] = ink(player, cell)
				}
			}
		}
	}
	for player, f := range p.Fighters {
		stamp(player, figureOf(f), f.At.X, f.At.Y, f.Facing)
		if shot := p.Shots[player]; shot.Heading != 0 {
			stamp(player, figure{``, `~=@)`, ``}, shot.At.X, 0, shot.Heading)
		}
	}
	lines := header(p, width, ink)
	for _, row := range cells {
		lines = append(lines, strings.Join(row, ""))
	}
	return append(lines, strings.Repeat("▔", width))
}

func figureOf(f view.Fighter) figure {
	switch {
	case f.Action == "stand" && f.Low:
		return figures["crouch"]
	case f.Action == "walk" && f.Age/6%2 == 0, f.Action == "punch" && f.Reach < 0.5, f.Action == "kick" && f.Reach < 0.5:
		return figures["stand"]
	}
	return figures[f.Action]
}

func header(p *view.Picture, width int, ink func(player int, text string) string) []string {
	size := (width - 4) / 2
	var full, empty [2]string
	for player, f := range p.Fighters {
		n := int(math.Ceil(f.Health * float64(size)))
		full[player], empty[player] = ink(player, strings.Repeat("█", n)), strings.Repeat("░", size-n)
	}
	round := fmt.Sprintf("round %d", p.Round)
	left, right := fmt.Sprintf("player 0: %d won", p.Fighters[0].Wins), fmt.Sprintf("player 1: %d won", p.Fighters[1].Wins)
	margin := (2*size + 4 - len(round)) / 2
	return []string{
		fmt.Sprintf("%s%s %02d %s%s", empty[0], full[0], p.Seconds, full[1], empty[1]),
		fmt.Sprintf("%-*s%s%*s", margin, left, round, 2*size+4-margin-len(round), right),
	}
}
