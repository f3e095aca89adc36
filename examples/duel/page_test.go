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

// open opens the page, and lets the test's expressions read its last report as duel.report.
func open(browser *browsertest.Browser, url string) *browsertest.Tab {
	tab := browser.Open(url)
	browsertest.Eval[bool](tab, `import("/main.js").then((module) => Boolean(window.duel = module))`)
	return tab
}

const fighting = `duel.report?.Picture?.Phase === "fighting" && document.getElementById("notice").hidden`

func TestPageLetsTwoTabsFightToOneHash(t *testing.T) {
	browser := browsertest.Start(t, page)
	host := open(browser, browser.URL)
	host.Wait("duel.report?.Picture")
	host.Shoot("duel-menu")
	host.Click("Invite a friend")
	host.WaitText("Waiting for an opponent")
	host.Wait("duel.report?.Picture?.Frame > 5")
	host.Shoot("duel-waiting")
	guest := open(browser, browsertest.Eval[string](host, `document.getElementById("link").value`))
	host.Wait(fighting)
	guest.Wait(fighting)
	show := guest.Hide() // as it is when the link was opened in the same window

	player := browsertest.Eval[int](host, "duel.report.Player")
	seen := fmt.Sprintf("duel.report.Picture.Fighters[%d]", player)
	assert.Equal(t, 160, browsertest.Eval[int](guest, "Math.abs("+seen+".At.X)"))
	release := host.Hold([]rune("da")[player])
	guest.Wait("Math.abs(" + seen + ".At.X) !== 160")
	const over, inReach = `duel.report.Status.Kind !== "playing"`, `Math.abs(duel.report.Picture.Fighters[0].At.X - duel.report.Picture.Fighters[1].At.X) < 120`
	for !browsertest.Eval[bool](host, over) { // it walks on, and kicks until it has won two rounds
		host.Wait(fmt.Sprintf(`%s || %s && %s && %s.Action === "walk"`, over, fighting, inReach, seen))
		host.Hold('k')()
	}
	release()
	host.WaitText("You win")
	guest.WaitText("You lose")
	agreed := browsertest.Eval[string](host, "duel.report.Status.Detail")
	assert.Regexp(t, `^agreed: frame \d+ hash [0-9a-f]{64}$`, agreed)
	guest.WaitText(agreed)
	show()
	host.Shoot("duel-finished")
	assert.Equal(t, agreed, duel(t, "-replay", guest.Download("Save replay")).Agreed(), "the browser's replay, in the native program")

	guest.Set("mode", "lockstep")
	host.Click("Rematch")
	guest.Click("Rematch")
	host.Wait(fighting + ` && duel.report.Mode === "lockstep"`)
	guest.Set("loss", "100")
	host.WaitText("Connection lost")
	host.Shoot("duel-quiet")
	guest.Set("loss", "0")
	host.Wait(fighting)
	guest.Close()
	host.WaitText("Your opponent left")
	host.Shoot("duel-left")
}

func TestPageLabShowsRollbacksADesyncAndAReplay(t *testing.T) {
	browser := browsertest.Start(t, page)
	tab := open(browser, browser.URL)
	tab.Set("lag", "90")
	tab.Set("loss", "5")
	tab.Click("Fight the bot")
	tab.Wait(fighting + " && duel.report.Meter.RoundTripMs >= 180 && duel.report.Meter.Deepest >= 3")
	tab.Wait("duel.report.Picture.Fighters[0].Health < 1")
	tab.Shoot("duel-playing")

	tab.Click("Plant a desync")
	tab.WaitText("Fighters[1].Health is")
	tab.Shoot("duel-desync")
	report, err := replay.Open(fight.Game, tab.Download("Save the report"))
	require.NoError(t, err)
	require.NoError(t, report.Close())

	tab.Do(chromedp.SetUploadFiles(chromedp.CSS("#file"), []string{write(t, "my notes")}))
	tab.WaitText("That replay does not open")
	recorded := filepath.Join(t.TempDir(), "match.replay")
	duel(t, "-rate 2000 -frames 900 -record", recorded).Agreed()
	tab.Do(chromedp.SetUploadFiles(chromedp.CSS("#file"), []string{recorded}))
	tab.WaitText("of 900 · verified")
	for _, frame := range []string{"850", "170"} {
		tab.Set("scrub", frame)
		tab.WaitText("frame " + frame + " of 900")
	}
	tab.Shoot("duel-replay")
}
