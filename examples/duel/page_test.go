//go:build slow && !js

package main

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/examples/duel/fight"
	"github.com/framelock-go/framelock/examples/internal/browsertest"
	"github.com/framelock-go/framelock/replay"
)

const fighting = `page.report.Picture.Phase === "fighting" && document.getElementById("notice").hidden`

func TestPageLetsTwoTabsFightToOneHash(t *testing.T) {
	browser := browsertest.Start(t, page)
	host := browser.Open(browser.URL)
	host.Wait("page.report.Picture")
	host.Shoot("duel-menu")
	host.Click("Invite a friend")
	host.WaitText("Waiting for an opponent")
	host.Wait("page.report.Picture.Frame > 5")
	host.Shoot("duel-waiting")
	link := browsertest.Eval[string](host, `document.getElementById("link").value`)
	guest := browser.Open(link)
	host.Wait(fighting)
	guest.Wait(fighting)
	show := guest.Hide() // as it is when the link was opened in the same window

	player := browsertest.Eval[int](host, "page.report.Player")
	seen := fmt.Sprintf("page.report.Picture.Fighters[%d]", player)
	assert.Equal(t, 160, browsertest.Eval[int](guest, "Math.abs("+seen+".At.X)"))
	release := host.Hold([]rune("da")[player])
	guest.Wait("Math.abs(" + seen + ".At.X) !== 160")
	const over, inReach = `page.report.Status.Kind !== "playing"`, `Math.abs(page.report.Picture.Fighters[0].At.X - page.report.Picture.Fighters[1].At.X) < 120`
	for !browsertest.Eval[bool](host, over) { // it walks on, and kicks until it has won two rounds
		host.Wait(fmt.Sprintf(`%s || %s && %s && %s.Action === "walk"`, over, fighting, inReach, seen))
		host.Hold('k')()
	}
	release()
	host.WaitText("You win")
	assert.False(t, browsertest.Eval[bool](host, "!!page.report.Again"), "the result covers the last kill-cam")
	guest.WaitText("You lose")
	agreed := browsertest.Eval[string](host, "page.report.Status.Detail")
	assert.Regexp(t, `^agreed: frame \d+ hash [0-9a-f]{64}$`, agreed)
	guest.WaitText(agreed)
	show()
	host.Shoot("duel-finished")
	assert.Equal(t, agreed, duel(t, "-replay", guest.Download("Save replay")).Agreed(), "the browser's replay, in the native program")

	host.Mouse(`document.getElementById("invite")`, 1)
	assert.Equal(t, link, browsertest.Eval[string](host, `document.getElementById("link").value`))
	host.Click("Close")
	host.Click("Watch the replay")
	host.WaitText("· verified")
	host.Click("Close")
	host.WaitText("You win")

	host.Click("Rematch")
	guest.WaitText("Player 1 wants a rematch")
	guest.Reload() // on the result card
	guest.WaitText("Player 1: ready")
	guest.WaitText("Player 2 (you): not ready")
	guest.Shoot("duel-lobby")
	guest.Set("mode", "lockstep")
	guest.Click("Ready")
	host.Wait(fighting + ` && page.report.Mode === "lockstep"`)

	host.Click("Plant a desync")
	guest.WaitText("Desync caught")
	host.WaitText("Desync caught")
	guest.Close()
	host.WaitText("Player 2 left")
	host.Click("To the lobby")
	host.WaitText("Waiting for an opponent")
	browser.StopServer()
	host.WaitText("The server does not answer")
	host.Shoot("duel-no-server")
}

func TestPageKeepsAFightThroughReloadsAndALongCut(t *testing.T) {
	browser := browsertest.Start(t, page)
	host := browser.Open(browser.URL)
	host.Click("Invite a friend")
	host.WaitText("Waiting for an opponent")
	link := browsertest.Eval[string](host, "location.href")
	host.Reload() // in the lobby
	host.WaitText("Waiting for an opponent")
	guest := browser.Open(link)
	host.Wait(fighting)
	guest.Wait(fighting)

	// walk shows that the host's keys move its fighter at the guest.
	walk := func() {
		host.Wait(fighting + " && page.report.Player === 0")
		guest.Wait(fighting + ` && page.report.Picture.Fighters[0].Action === "stand"`)
		defer host.Hold('a')()
		guest.Wait(`page.report.Picture.Fighters[0].Action === "walk"`)
	}
	walk()
	before := browsertest.Eval[int](guest, "page.report.Meter.Confirmed")
	host.Reload()
	host.Wait(fighting)
	assert.Greater(t, browsertest.Eval[int](host, "page.report.Meter.Frame"), before)
	assert.Equal(t, 1, browsertest.Eval[int](guest, "page.report.Room.Match"))
	walk()

	guest.Cut() // so that its goodbye reaches the server alone
	comeBack := guest.Wander()
	host.WaitText("Your opponent left")
	comeBack()
	guest.Wait(fighting + " && page.report.Player === 1")
	walk()

	mendHost, mendGuest := host.Cut(), guest.Cut()
	for _, tab := range []*browsertest.Tab{host, guest} {
		tab.WaitText("The connection was lost")
		tab.WaitText("100 %")
	}
	host.Shoot("duel-cut")
	mendHost()
	mendGuest()
	walk()

	late := browser.Open(link)
	late.Wait(fighting + " && page.report.Player === -1")
	late.WaitText("You are watching")
	late.Shoot("duel-watching")

	guest.Close()
	host.WaitText("Your opponent left")
	host.Shoot("duel-left")
	host.Click("Stop waiting")
	for _, tab := range []*browsertest.Tab{host, late} {
		tab.Click("Ready")
	}
	late.Wait(fighting + " && page.report.Player === 1")

	host.Wait(fighting)
	host.Cut()
	late.Cut()
	late.Click("Stop waiting")
	host.WaitText("Player 3 stopped waiting")
}

func TestPageNamesNoWinnerWhenTheLabLosesEveryPacket(t *testing.T) {
	browser := browsertest.Start(t, page)
	tab := browser.Open(browser.URL)
	tab.Click("Fight the bot")
	tab.Wait(fighting)
	tab.Set("loss", "100")
	tab.WaitText("The match has no winner")
	tab.Wait(`document.getElementById("lost").textContent === "100 %"`)
	tab.Click("Rematch")
	tab.Wait(`page.report.Status.Kind === "starting"`)
	tab.WaitText("The network lab loses every packet")
	tab.Set("loss", "0")
	tab.Wait(fighting)
}

func TestPageLabShowsRollbacksADesyncAndAReplay(t *testing.T) {
	browser := browsertest.Start(t, page)
	tab := browser.Open(browser.URL)
	tab.Set("lag", "90")
	tab.Set("loss", "100")
	tab.Mouse(`document.getElementById("bot")`, 1)
	tab.WaitText("The network lab loses every packet")
	tab.Set("loss", "5")
	tab.Wait(fighting + " && page.report.Meter.RoundTripMs >= 180 && page.report.Meter.Deepest >= 3")
	tab.Wait("page.report.Picture.Fighters[0].Health < 1")
	tab.Shoot("duel-playing")

	// None of these may end the match.
	before := browsertest.Eval[int](tab, "page.report.Meter.Frame")
	tab.Hold('\r')()
	assert.True(t, browsertest.Eval[bool](tab, `document.getElementById("notice").hidden`), "Enter pressed the header's button")
	browsertest.Eval[int](tab, `document.getElementById("mode").focus(), 0`)
	tab.Hold('l')()
	assert.Equal(t, "rollback", browsertest.Eval[string](tab, `document.getElementById("mode").value`))
	tab.Set("mode", "lockstep")
	tab.WaitText("starts with the next match")
	tab.Click("Invite a friend")
	tab.WaitText("Leave the match?")
	tab.Click("Stay")
	tab.Do(chromedp.SetUploadFiles(chromedp.CSS("#file"), []string{write(t, "my notes")}))
	tab.WaitText("That replay does not open")
	tab.Click("Close")
	assert.True(t, browsertest.Eval[bool](tab, fmt.Sprintf(`page.report.Meter.Frame >= %d && page.report.Mode === "rollback"`, before)))

	tab.Click("Plant a desync")
	tab.WaitText("Fighters[1].Health is")
	tab.Shoot("duel-desync")
	report, err := replay.Open(fight.Game, tab.Download("Save the report"))
	require.NoError(t, err)
	require.NoError(t, report.Close())

	recorded := filepath.Join(t.TempDir(), "match.replay")
	agreed := duel(t, "-rate 2000 -frames 900 -record", recorded).Agreed()
	tab.Do(chromedp.SetUploadFiles(chromedp.CSS("#file"), []string{recorded}))
	tab.WaitText("of 900 · verified")
	for _, frame := range []string{"850", "170"} {
		tab.Set("scrub", frame)
		tab.WaitText("frame " + frame + " of 900")
	}
	tab.Shoot("duel-replay")
	assert.Equal(t, agreed, duel(t, "-replay", tab.Download("Save replay")).Agreed(), "the one that is showing")
}
