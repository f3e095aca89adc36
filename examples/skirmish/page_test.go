//go:build slow && !js

package main

import (
	"context"
	"fmt"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/debugger"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/examples/internal/browsertest"
)

// player is a tab whose scripts can see what its page knows, as page.report and page.units().
type player struct{ *browsertest.Tab }

// place is a point of the field.
type place struct{ X, Y float64 }

func open(browser *browsertest.Browser, url string) player { return player{browser.Open(url)} }

func (p player) pixel(at place) place {
	return browsertest.Eval[place](p.Tab, fmt.Sprintf(`{
		const box = field.getBoundingClientRect(), scale = box.width / page.report.Scene.Field.Bounds.Max.X;
		({X: box.left + %v * scale, Y: box.top + %v * scale})
	}`, at.X, at.Y))
}

// mouse presses a button at one place, and lets go of it at another.
func (p player) mouse(button chromedp.MouseOption, from, to place) {
	from, to = p.pixel(from), p.pixel(to)
	p.Do(chromedp.MouseEvent("mousePressed", from.X, from.Y, button, chromedp.ClickCount(1)),
		chromedp.MouseEvent("mouseMoved", to.X, to.Y, button),
		chromedp.MouseEvent("mouseReleased", to.X, to.Y, button, chromedp.ClickCount(1)))
}

// touch draws a finger along a path.
func (p player) touch(path ...place) {
	event := input.DispatchTouchEventParams{Type: "touchStart"}
	for _, at := range path {
		at = p.pixel(at)
		event.TouchPoints = []*input.TouchPoint{{X: at.X, Y: at.Y}}
		p.Do(call(input.DispatchTouchEvent, event))
		event.Type = "touchMove"
	}
	event.Type = "touchEnd"
	p.Do(call(input.DispatchTouchEvent, event))
}

// freeze stops the page's scripts, which to the other peers is a lost connection.
func (p player) freeze() (thaw func()) {
	p.Do(call(debugger.Enable, debugger.EnableParams{}))
	browsertest.Eval[int](p.Tab, "setTimeout(() => { debugger; })")
	return func() { p.Do(call(debugger.Disable, struct{}{})) }
}

func call[P, R any](command cdp.Command[P, R], params P) chromedp.Action[chromedp.Void] {
	return chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, command, params)
		return err
	})
}

func start(players ...player) {
	for _, p := range players {
		p.Click("Ready")
	}
	underWay(players...)
}

func underWay(players ...player) {
	for _, p := range players {
		p.Wait("notice.hidden && !orders.disabled")
	}
}

func TestPageCarriesOutAMouseOrderAtTheOtherPeer(t *testing.T) {
	browser := browsertest.Start(t, page)
	ann := open(browser, browser.URL)
	ann.Set("army-count", "2")
	ann.Set("unit-count", "60")
	ann.Set("name", "<i>Ann</i>")
	ann.Click("Invite friends")
	ann.WaitText("Waiting for players")
	ann.Shoot("skirmish-waiting")
	link := browsertest.Eval[string](ann.Tab, "link.value")
	bo := open(browser, link)
	bo.WaitText("<i>Ann</i>: not ready")
	bo.Shoot("skirmish-lobby")

	// The card changes under a press, which must still count.
	ann.WaitText("Player 2: not ready")
	release := ann.Press("notice.querySelector('button')")
	bo.Click("Ready")
	ann.WaitText("Player 2: ready")
	release()
	underWay(ann, bo)

	// A box round the upper part of the army, whose edge runs between two units.
	ys := browsertest.Eval[[]float64](ann.Tab, "page.units().filter(u => u.owner === 0).map(u => u.y).sort((a, b) => a - b)")
	require.Len(t, ys, 30)
	chosen := 10
	for ys[chosen]-ys[chosen-1] < 0.2 {
		chosen++
	}
	ann.mouse(chromedp.ButtonLeft, place{1, 1}, place{20, (ys[chosen-1] + ys[chosen]) / 2})
	ann.WaitText(fmt.Sprint(chosen, " selected"))
	slots := browsertest.Eval[string](ann.Tab, "page.units().filter(u => u.selected).map(u => u.slot).join()")
	ann.mouse(chromedp.ButtonRight, place{12, 9}, place{12, 9})
	bo.Wait(fmt.Sprintf("page.units().filter(u => Math.hypot(u.x - 12, u.y - 9) < 4).map(u => u.slot).join() === %q", slots))
	assert.Equal(t, 30-chosen, browsertest.Eval[int](bo.Tab, "page.units().filter(u => u.owner === 0 && u.y > 20).length"), "the rest stay")

	bo.Hold('p')()
	bo.Hold('\r')()
	bo.Do(chromedp.KeyEvent("<b>a pause</b>" + kb.Enter))
	ann.WaitText("Paused by Player 2")
	ann.WaitText("<b>a pause</b>")
	assert.Zero(t, browsertest.Eval[int](bo.Tab, `document.querySelectorAll("#chat b, #armies i").length`), "names and chat stay text")
	ann.Shoot("skirmish-paused")
	ann.Click("Resume")
	bo.Wait("!banner.textContent")

	thaw := bo.freeze()
	ann.WaitText("more for Player 2")
	ann.Shoot("skirmish-disconnected")
	thaw()
	ann.Wait("notice.hidden")

	bo.Click("Plant a desync")
	for _, p := range []player{ann, bo} {
		p.WaitText("Desync caught")
		p.WaitText(".Pos.X is")
	}
	ann.Shoot("skirmish-desynced")

	ann.Click("Rematch")
	bo.Reload()
	bo.WaitText("<i>Ann</i>: ready")
	bo.Close() // in the lobby
	ann.WaitText("Player 2 left")
	ann.WaitText("Waiting for players")
	browser.StopServer()
	ann.WaitText("The server does not answer")
}

func TestPageKeepsABattleThroughReloadsAndALongCut(t *testing.T) {
	browser := browsertest.Start(t, page)
	ann := open(browser, browser.URL)
	ann.Click("Invite friends")
	ann.WaitText("Waiting for players")
	link := browsertest.Eval[string](ann.Tab, "link.value")
	bo := open(browser, link)
	bo.WaitText("Player 1: not ready")
	ann.Set("army-count", "3")
	ann.Set("unit-count", "60")
	ann.Reload() // in the lobby
	ann.WaitText("3 armies, 60 units")
	ann.WaitText("Player 1 (you): not ready")
	ann.Mouse("notice.querySelector('button')", 2)
	bo.WaitText("Player 1: ready")
	start(bo)
	bo.Click("Pause") // or the bot would win on a slow machine
	ann.WaitText("Paused by Player 2")

	const whole = `page.report.Status.Kind === "playing" && !page.report.Status.Absent && page.report.Room.Match === 1 &&
		page.report.Scene.Armies.length === 3 && page.report.Scene.Armies.every((army) => army.Alive > 0)`
	// talk shows that a player has its seat.
	talk := func(from, to player, text string) {
		from.Wait(whole + " && !orders.disabled")
		from.Set("text", text)
		from.Click("Send")
		to.WaitText(text)
		to.Wait(whole)
	}
	ann.Reload()
	ann.WaitText("Paused by Player 2")
	talk(ann, bo, "I am back")
	assert.Zero(t, browsertest.Eval[int](ann.Tab, "page.report.Player"))

	mendAnn, mendBo := ann.Cut(), bo.Cut()
	ann.WaitText("The connection was lost")
	bo.WaitText("The connection was lost")
	mendAnn()
	mendBo()
	talk(ann, bo, "Are you there?")
	talk(bo, ann, "I am")

	cy := open(browser, link)
	cy.WaitText("You are watching")
	for _, p := range []player{bo, ann} {
		p.Click("Resign")
		p.Click("Give up")
	}
	for _, p := range []player{ann, bo, cy} {
		p.WaitText("Bot 3 wins")
	}
	ann.Shoot("skirmish-finished")
	bo.Reload() // on the result card
	bo.WaitText("Player 2 (you): not ready")
	ann.Click("Rematch")
	cy.Click("Rematch")
	start(bo)
	underWay(ann, cy)

	cy.Close()
	ann.WaitText("Player 3 left, and can come back")
	ann.Shoot("skirmish-left")
	bo.Click("Play the bots")
	bo.WaitText("Leave the room?")
	bo.Click("Leave")
	ann.WaitText("Player 2 and Player 3 left")
}

func TestPageLetsAFingerLeadAnArmyAgainstBots(t *testing.T) {
	browser := browsertest.Start(t, page)
	p := open(browser, browser.URL)
	p.Set("army-count", "8")
	p.WaitText("Bot 8")
	p.Shoot("skirmish-menu")
	browsertest.Eval[bool](p.Tab, "new MutationObserver(() => (covered ||= !notice.hidden)).observe(orders, {attributes: true}), window.covered = false")
	p.Mouse("bots", 1)
	p.Wait("!orders.disabled")
	p.Hold(' ')()
	p.Hold('\r')()
	assert.True(t, browsertest.Eval[bool](p.Tab, `notice.hidden && document.activeElement.id === "text"`), "the keys went to the header's button")
	assert.False(t, browsertest.Eval[bool](p.Tab, "covered"), "the menu's card lay over a battle that took orders")
	p.Presented()
	p.touch(place{1, 1}, place{20, 49})
	p.WaitText("30 selected")
	// The army's edge is at first nearer to this tap than a finger is wide.
	edge := browsertest.Eval[place](p.Tab, `{
		const top = page.units().filter(u => u.selected).reduce((a, b) => (a.y < b.y ? a : b));
		({X: top.x, Y: top.y - 0.7})
	}`)
	p.touch(edge)
	p.Wait(fmt.Sprintf("page.units().filter(u => u.selected && u.y < %v).length > 5", edge.Y))
	p.Click("Attack-move")
	p.touch(browsertest.Eval[place](p.Tab, "page.report.Scene.Field.Hill.Center"))
	p.Wait("page.units().some(u => u.selected && u.struck < 5)")
	p.Shoot("skirmish-playing")
}
