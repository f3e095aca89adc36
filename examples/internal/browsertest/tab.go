//go:build slow && !js

package browsertest

import (
	"context"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"
)

// patience bounds each wait. It is long because a busy machine may take that long to compile the wasm.
const patience = 3 * time.Minute

// Tab is one open page, in a window of its own.
type Tab struct {
	t       *testing.T
	browser *Browser
	ctx     context.Context
	close   func()
}

// Open opens a tab of a desktop's size.
func (b *Browser) Open(url string) *Tab {
	ctx, cancel := chromedp.NewContext(b.ctx)
	messages, heard := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(heard)
		for message, err := range messages {
			if err != nil {
				return
			}
			// The browser reports each request that a stopped server fails.
			if message.Type == chromedp.ConsoleError && !b.stopped.Load() || message.IsException() {
				b.t.Errorf("on the console: %v", message)
			} else {
				b.t.Logf("on the console: %v", message)
			}
		}
	}()
	tab := &Tab{t: b.t, browser: b, ctx: ctx, close: func() { cancel(); <-heard }}
	b.t.Cleanup(tab.Close)
	tab.Do(desktop, chromedp.Navigate(url))
	tab.instrument()
	b.tabs = append(b.tabs, tab)
	return tab
}

// Reload loads the page again, as F5 does.
func (tab *Tab) Reload() {
	tab.t.Helper()
	tab.Do(chromedp.Reload())
	tab.instrument()
}

// Wander takes the tab to another page, and returns the function that opens its address again.
func (tab *Tab) Wander() (comeBack func()) {
	tab.t.Helper()
	address := Eval[string](tab, "location.href")
	tab.Do(chromedp.Navigate("about:blank"))
	return func() {
		tab.Do(chromedp.Navigate(address))
		tab.instrument()
	}
}

// instrument lets a test stop the page's clock, and read what its main.js exports as page.NAME.
func (tab *Tab) instrument() {
	tab.t.Helper()
	Eval[int](tab, stoppableClock)
	Eval[bool](tab, `import("/main.js").then((module) => Boolean(window.page = module))`)
}

// Cut loses all that the page sends on its data channels, old and new, and returns the function that
// mends them. The signaling server stays in reach.
func (tab *Tab) Cut() (mend func()) {
	tab.t.Helper()
	Eval[int](tab, `{
		const real = RTCDataChannel.prototype.send;
		RTCDataChannel.prototype.send = () => {};
		window.mend = () => (RTCDataChannel.prototype.send = real, 0);
		0;
	}`)
	return func() { Eval[int](tab, "mend()") }
}

// Close closes the tab, as a player who walks off does.
func (tab *Tab) Close() { tab.close() }

// Do runs any of chromedp's actions.
func (tab *Tab) Do(steps ...chromedp.Action[chromedp.Void]) {
	tab.t.Helper()
	run(tab, chromedp.Steps(steps...))
}

func run[T any](tab *Tab, action chromedp.Action[T]) T {
	tab.t.Helper()
	ctx, cancel := context.WithTimeout(tab.ctx, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	require.NoError(tab.t, err)
	return result
}

// Eval returns the value of a JavaScript expression.
func Eval[T any](tab *Tab, expression string) T {
	tab.t.Helper()
	return run(tab, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}

// Wait returns once a JavaScript expression is true.
func (tab *Tab) Wait(expression string) {
	tab.t.Helper()
	_, err := chromedp.Run(tab.ctx, chromedp.Poll[bool]("Boolean("+expression+")",
		chromedp.WithPollingInterval(20*time.Millisecond), chromedp.WithPollingTimeout(patience)))
	if err != nil {
		tab.t.Fatalf("waiting for %s: %v; the page says:\n%s", expression, err, Eval[string](tab, "document.body.innerText"))
	}
}

// WaitText returns once the page shows a text.
func (tab *Tab) WaitText(text string) {
	tab.t.Helper()
	tab.Wait(fmt.Sprintf("document.body.innerText.includes(%q)", text))
}

// Click presses the button that has this label, once there is one that is enabled and that nothing
// covers. It finds and presses it in one turn of the page's own loop: a page may move a button at
// any time, so a place that is read here may be out of date before a mouse gets there.
func (tab *Tab) Click(label string) {
	tab.t.Helper()
	tab.Wait(fmt.Sprintf(`[...document.querySelectorAll("button")].some((button) => {
		if (button.textContent !== %q || !button.offsetParent || button.matches(":disabled")) return false;
		button.scrollIntoView({block: "nearest"});
		const box = button.getBoundingClientRect();
		if (document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2) !== button) return false;
		button.click();
		return true;
	})`, label))
}

// Press holds the mouse down on an element that stays where it is, and returns the function that lets go.
func (tab *Tab) Press(element string) (release func()) {
	tab.t.Helper()
	at := tab.middle(element)
	tab.Do(chromedp.MouseEvent("mousePressed", at[0], at[1], chromedp.ButtonLeft, chromedp.ClickCount(1)))
	return func() {
		tab.Do(chromedp.MouseEvent("mouseReleased", at[0], at[1], chromedp.ButtonLeft, chromedp.ClickCount(1)))
	}
}

// Mouse clicks an element that stays where it is with the real mouse, once or more in a row.
func (tab *Tab) Mouse(element string, clicks int) {
	tab.t.Helper()
	at := tab.middle(element)
	for n := range clicks {
		tab.Do(chromedp.MouseEvent("mousePressed", at[0], at[1], chromedp.ButtonLeft, chromedp.ClickCount(n+1)),
			chromedp.MouseEvent("mouseReleased", at[0], at[1], chromedp.ButtonLeft, chromedp.ClickCount(n+1)))
		tab.Presented()
	}
}

func (tab *Tab) middle(element string) [2]float64 {
	tab.t.Helper()
	return Eval[[2]float64](tab, "{ const box = "+element+".getBoundingClientRect(); [box.x + box.width / 2, box.y + box.height / 2] }")
}

// Download presses a button that saves a file, and returns the file's path once it is whole.
func (tab *Tab) Download(label string) string {
	tab.t.Helper()
	ctx, cancel := context.WithTimeout(tab.ctx, patience)
	defer cancel()
	dir, progress := tab.t.TempDir(), chromedp.Events(ctx, browser.DownloadProgress)
	_, err := chromedp.Call(ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{
		Behavior: browser.SetDownloadBehaviorBehaviorAllowAndName, DownloadPath: dir, EventsEnabled: new(true),
	})
	require.NoError(tab.t, err)
	tab.Click(label)
	for download, err := range progress {
		require.NoError(tab.t, err)
		if download.State == browser.DownloadProgressStateCompleted {
			return filepath.Join(dir, download.GUID)
		}
	}
	tab.t.Fatalf("%q saved no file", label)
	return ""
}

// Set gives a slider, a list or a text field a value, as a player's hand does.
func (tab *Tab) Set(id, value string) {
	tab.t.Helper()
	Eval[bool](tab, fmt.Sprintf(`Object.assign(document.getElementById(%q), {value: %q}).dispatchEvent(new Event("input", {bubbles: true}))`, id, value))
}

// Hold presses a key, and returns the function that lets go of it.
func (tab *Tab) Hold(key rune) (release func()) {
	tab.t.Helper()
	k := kb.Keys[key]
	event := func(kind input.DispatchKeyEventType) {
		tab.t.Helper()
		_, err := chromedp.Call(tab.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: kind, Code: k.Code, Key: k.Key, Text: k.Text, WindowsVirtualKeyCode: k.Windows})
		require.NoError(tab.t, err)
	}
	event(input.DispatchKeyEventTypeKeyDown)
	return func() { event(input.DispatchKeyEventTypeKeyUp) }
}

// Hide stops the page's frame callbacks, as a browser does for a hidden tab, and returns the
// function that starts them again. A headless browser hides nothing by itself.
func (tab *Tab) Hide() (show func()) {
	tab.t.Helper()
	Eval[int](tab, `{
		const real = requestAnimationFrame, held = [];
		window.requestAnimationFrame = (callback) => held.push(callback);
		window.showAgain = () => held.map((window.requestAnimationFrame = real)).length;
		0;
	}`)
	return func() { require.Positive(tab.t, Eval[int](tab, "showAgain()"), "the page asked for no frame") }
}
