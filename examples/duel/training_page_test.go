//go:build slow && !js

package main

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/framelock-go/framelock/examples/internal/browsertest"
)

func TestPageTrainsAndShowsTheKnockOutAgain(t *testing.T) {
	browser := browsertest.Start(t, page)
	tab := browser.Open(browser.URL)
	tab.Click("Train")
	tab.Wait(fighting + " && page.report.Drill")
	frame := func() int { return browsertest.Eval[int](tab, "page.report.Meter.Frame") }
	const dummy = "page.report.Picture.Fighters[1]"

	tab.Click("Pause")
	tab.Wait("page.report.Drill.Paused")
	marked := frame()
	tab.Click("Mark")
	tab.Click("Frame on")
	tab.WaitText(fmt.Sprintf("frame %d · mark at %d", marked+1, marked))
	tab.Click("Rewind 1 s")
	tab.WaitText(fmt.Sprintf("frame %d ·", marked+1-60))
	tab.Click("Play")

	browsertest.Eval[bool](tab, `new MutationObserver(() => (window.shownAgain ||= !document.getElementById("again").hidden))
		.observe(document.getElementById("again"), { attributes: true }) ?? true`)
	release := tab.Hold('d')
	const down, inReach = "page.report.Picture.Fighters[0].Wins > 0", dummy + ".At.X - page.report.Picture.Fighters[0].At.X < 120"
	for !browsertest.Eval[bool](tab, down) {
		tab.Wait(down + " || " + inReach + ` && page.report.Picture.Fighters[0].Action === "walk"`)
		tab.Hold('k')()
	}
	release()
	tab.Wait("window.shownAgain")
	tab.Click("Pause")
	tab.Shoot("duel-training")

	tab.Click("To the mark")
	tab.WaitText(fmt.Sprintf("frame %d ·", marked))
	assert.True(t, browsertest.Eval[bool](tab, dummy+".Health === 1 && !page.report.Again"))
}
