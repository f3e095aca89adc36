package main

import (
	"fmt"
	"image/color"
	"strings"
	"time"

	"github.com/ByteArena/box2d"
	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/ebitenutil"
	"github.com/hajimehoshi/ebiten/v2/vector"

	"github.com/framelock-go/framelock/examples/crates/yard"
	"github.com/framelock-go/framelock/match"
)

const (
	screenWidth, screenHeight = 960, 540
	pixelsPerMetre            = 36
	pierTop                   = 390
	waterTop                  = 480

	glyphWidth, glyphHeight = 6, 16 // of Ebitengine's built-in font
	splashFrames            = 45
)

var (
	names   = [2]string{"Red", "Blue"}
	colours = [2]color.RGBA{{0xe8, 0x55, 0x4e, 0xff}, {0x4e, 0xa1, 0xf0, 0xff}}
	paints  = map[string]color.RGBA{"wood": {0xb9, 0x82, 0x4a, 0xff}, "gold": {0xf2, 0xc2, 0x30, 0xff}, "steel": {0x92, 0x9f, 0xad, 0xff}}

	sky   = color.RGBA{0x22, 0x2f, 0x4a, 0xff}
	water = color.RGBA{0x14, 0x4d, 0x6b, 0xff}
	stone = color.RGBA{0x4b, 0x4f, 0x5c, 0xff}
	shade = color.RGBA{0, 0, 0, 0x70}
)

// painter draws a world, and only reads it. What it keeps for itself is no part of the state.
type painter struct {
	sprites  map[*yard.Kind]*ebiten.Image
	line     *ebiten.Image // text is written here, to be scaled up
	splashes [2]struct {
		points int
		until  int64
	}
}

func newPainter() *painter {
	p := &painter{sprites: map[*yard.Kind]*ebiten.Image{}, line: ebiten.NewImage(screenWidth, glyphHeight)}
	for _, kind := range yard.Kinds {
		size := float32(kind.Size * pixelsPerMetre)
		sprite := ebiten.NewImage(int(size), int(size))
		sprite.Fill(paints[kind.Name])
		vector.StrokeRect(sprite, 0, 0, size, size, 8, shade, false)
		ebitenutil.DebugPrintAt(sprite, fmt.Sprint(kind.Points), int(size)/2-glyphWidth/2-1, int(size)/2-glyphHeight/2)
		p.sprites[kind] = sprite
	}
	return p
}

func onScreen(at box2d.B2Vec2) (x, y float32) {
	return float32(screenWidth/2 + at.X*pixelsPerMetre), float32(pierTop - at.Y*pixelsPerMetre)
}

func (p *painter) scenery(screen *ebiten.Image) {
	const shore = screenWidth/2 - yard.PierHalfWidth*pixelsPerMetre
	screen.Fill(sky)
	vector.DrawFilledRect(screen, 0, waterTop, screenWidth, screenHeight, water, false)
	vector.DrawFilledRect(screen, shore, pierTop, screenWidth-2*shore, screenHeight, stone, false)
	for player, left := range [2]float32{6, screenWidth - shore + 6} {
		vector.DrawFilledRect(screen, left, waterTop-20, shore-12, 36, colours[player], false)
	}
}

func (p *painter) world(screen *ebiten.Image, w *yard.World, frame int64) {
	for _, d := range w.Dockers {
		if d.Hooked != nil {
			x, y := onScreen(d.Body.GetPosition())
			toX, toY := onScreen(d.Hooked.Body.GetPosition())
			vector.StrokeLine(screen, x, y, toX, toY, 2, color.White, false)
		}
	}
	for _, c := range w.Crates {
		p.crate(screen, c)
	}
	for player, d := range w.Dockers {
		x, y := onScreen(d.Body.GetPosition())
		look := float32(d.Body.GetLinearVelocity().X)
		vector.DrawFilledCircle(screen, x, y, yard.DockerRadius*pixelsPerMetre, colours[player], false)
		vector.DrawFilledCircle(screen, x+look-7, y-6, 4, color.White, false)
		vector.DrawFilledCircle(screen, x+look+7, y-6, 4, color.White, false)

		barge := screenWidth/2 + d.Side*400
		p.text(screen, fmt.Sprint(names[player], " ", d.Score), barge, waterTop-18, 2)
		if splash := p.splashes[player]; frame < splash.until {
			p.text(screen, fmt.Sprint("+", splash.points), barge, float64(waterTop-110+splash.until-frame), 2)
		}
	}
	p.text(screen, fmt.Sprint((w.FramesLeft+yard.TickRate-1)/yard.TickRate), screenWidth/2, 10, 3)
}

func (p *painter) crate(screen *ebiten.Image, c *yard.Crate) {
	sprite := p.sprites[c.Kind]
	x, y := onScreen(c.Body.GetPosition())
	half := float64(sprite.Bounds().Dx()) / 2
	options := ebiten.DrawImageOptions{Filter: ebiten.FilterLinear}
	options.GeoM.Translate(-half, -half)
	options.GeoM.Rotate(-c.Body.GetAngle())
	options.GeoM.Translate(float64(x), float64(y))
	screen.DrawImage(sprite, &options)
}

func (p *painter) splash(s yard.Splash, frame int64) {
	p.splashes[s.Player].points, p.splashes[s.Player].until = s.Points, frame+splashFrames
}

func (p *painter) footer(screen *ebiten.Image, help string, stats match.Stats) {
	p.text(screen, help, screenWidth/2, waterTop, 1)
	for _, peer := range stats.Peers {
		link := fmt.Sprintf("round trip %v, delay %d frames, %d rollbacks", peer.RoundTrip.Round(time.Millisecond), stats.Delay, stats.Rollbacks)
		p.text(screen, link, screenWidth/2, waterTop+20, 1)
	}
}

// notice writes large text in the sky, broken at spaces to fit the screen.
func (p *painter) notice(screen *ebiten.Image, text string) {
	const scale, columns = 2, screenWidth/(2*glyphWidth) - 4
	y := 90.0
	for paragraph := range strings.Lines(text) {
		for words := strings.Fields(paragraph); len(words) > 0; y += scale * glyphHeight {
			fit := 1
			for fit < len(words) && len(strings.Join(words[:fit+1], " ")) <= columns {
				fit++
			}
			p.text(screen, strings.Join(words[:fit], " "), screenWidth/2, y, scale)
			words = words[fit:]
		}
	}
}

// text writes one line, centred on x.
func (p *painter) text(screen *ebiten.Image, text string, x, y, scale float64) {
	p.line.Clear()
	ebitenutil.DebugPrint(p.line, text)
	var options ebiten.DrawImageOptions
	options.GeoM.Scale(scale, scale)
	options.GeoM.Translate(x-float64(len(text)*glyphWidth)*scale/2, y)
	screen.DrawImage(p.line, &options)
}
