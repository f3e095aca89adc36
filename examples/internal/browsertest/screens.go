//go:build slow && !js

package browsertest

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var desktop = chromedp.EmulateViewport(1280, 800)

func phone(width, height int64) chromedp.Action[chromedp.Void] {
	return chromedp.EmulateViewport(width, height, chromedp.EmulateScale(2), chromedp.EmulateMobile, chromedp.EmulateTouch)
}

// outOfSight is a function that names those of some elements that do not lie wholly on a screen of a
// size. A phone's own innerWidth grows with a page that is too wide.
const outOfSight = `((selector, width, height) => [...document.querySelectorAll(selector)].filter((e) => {
	const box = e.getBoundingClientRect();
	return e.offsetParent && (box.left < 0 || box.top < -1 || box.right > width || box.bottom > height + 1);
}).map((e) => e.id || e.className || e.textContent))`

// Shoot checks that the stage, its card and the controls fit a phone, upright and sideways. With -shots
// it saves NAME-SCREEN.png for those and for a desktop. Time stands still in every tab meanwhile, so no
// match moves on or times out however long it takes.
func (tab *Tab) Shoot(name string) {
	tab.t.Helper()
	tab.browser.setClocks("stopClock()")
	defer tab.browser.setClocks("startClock()")
	tab.save(name + "-desktop.png")
	tab.fit(name+"-phone-sideways", 844, 390)
	tab.fit(name+"-phone-upright", 390, 844)
	Eval[int](tab, "scrollTo(0, 9999), 0")
	assert.Empty(tab.t, Eval[[]string](tab, outOfSight+`(".stage", 390, 844)`), "%s, from the last panel", name)
	Eval[int](tab, "scrollTo(0, 0), 0")
	if *shots != "" {
		tab.Do(chromedp.EmulateViewport(1080, 1500))
		tab.save(name + "-desktop-upright.png")
	}
	tab.Do(desktop)
	tab.Presented() // until then, the browser's hit test may still have the phone's layout
}

func (tab *Tab) fit(name string, width, height int64) {
	tab.t.Helper()
	tab.Do(phone(width, height))
	Eval[int](tab, "scrollTo(0, 0), 0")
	tab.save(name + ".png")
	assert.LessOrEqual(tab.t, Eval[int64](tab, "document.documentElement.scrollWidth"), width, "%s is too wide", name)
	hidden := Eval[[]string](tab, fmt.Sprintf(`%s(".stage, .card, .controls :is(button, input, select)", %d, %d)`, outOfSight, width, height))
	assert.Empty(tab.t, hidden, "off the screen in %s", name)
}

// Presented returns once the page as it is now has reached the screen. The browser aims a touch by
// that picture, which a frame callback does not wait for, and a screenshot does.
func (tab *Tab) Presented() {
	tab.t.Helper()
	tab.screenshot()
}

func (tab *Tab) screenshot() []byte {
	tab.t.Helper()
	Eval[bool](tab, "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(() => done(true))))")
	return run(tab, chromedp.CaptureScreenshot())
}

func (tab *Tab) save(name string) {
	if *shots == "" {
		return
	}
	require.NoError(tab.t, os.MkdirAll(*shots, 0o755))
	require.NoError(tab.t, os.WriteFile(filepath.Join(*shots, name), tab.screenshot(), 0o644))
}
