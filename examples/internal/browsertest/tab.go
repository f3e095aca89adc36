//go:build slow && !js

package browsertest

import (
	"context"
	"fmt"
	"os"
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
const patience = time.Minute

// Tab is one open page, in a window of its own.
type Tab struct {
	t     *testing.T
	ctx   context.Context
	close func()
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
			if message.Type == chromedp.ConsoleError || message.IsException() {
				b.t.Errorf("on the console: %v", message)
			} else {
				b.t.Logf("on the console: %v", message)
			}
		}
	}()
	tab := &Tab{t: b.t, ctx: ctx, close: func() { cancel(); <-heard }}
	b.t.Cleanup(tab.Close)
	tab.Do(desktop, chromedp.Navigate(url))
	return tab
}

var (
	desktop = chromedp.EmulateViewport(1280, 800)
	phone   = chromedp.EmulateViewport(390, 844, chromedp.EmulateScale(2), chromedp.EmulateMobile, chromedp.EmulateTouch)
)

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

// Click presses the visible, enabled button that has this label, once there is one.
func (tab *Tab) Click(label string) {
	tab.t.Helper()
	button := fmt.Sprintf("[...document.querySelectorAll('button')].find(b => b.textContent === %q && b.offsetParent && !b.disabled)", label)
	// A page may replace or move a button under the pointer, and then a player presses again.
	for range 20 {
		tab.Wait(button)
		at := Eval[[]float64](tab, `{
			const button = `+button+`;
			window.pressed = false;
			addEventListener("click", (event) => (window.pressed = event.target.textContent === button?.textContent), {capture: true, once: true});
			button?.scrollIntoView({block: "nearest"});
			const box = button?.getBoundingClientRect();
			box ? [box.x + box.width / 2, box.y + box.height / 2] : [];
		}`)
		if len(at) == 0 {
			continue
		}
		tab.Do(chromedp.MouseEvent("mousePressed", at[0], at[1], chromedp.ButtonLeft, chromedp.ClickCount(1)),
			chromedp.MouseEvent("mouseReleased", at[0], at[1], chromedp.ButtonLeft, chromedp.ClickCount(1)))
		if Eval[bool](tab, "window.pressed !== false") {
			return
		}
		tab.Drawn()
	}
	tab.t.Fatalf("the button %q cannot be pressed", label)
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
		_, err := chromedp.Call(tab.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: kind, Code: k.Code, Key: k.Key, WindowsVirtualKeyCode: k.Windows})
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

// Shoot checks that the page fits a phone's width. With -shots it saves NAME-desktop.png and NAME-phone.png.
func (tab *Tab) Shoot(name string) {
	tab.t.Helper()
	tab.save(name + "-desktop.png")
	tab.Do(phone)
	require.LessOrEqual(tab.t, Eval[int](tab, "document.documentElement.scrollWidth"), 390, "%s is wider than a phone", name)
	tab.save(name + "-phone.png")
	tab.Do(desktop)
	tab.Drawn() // until then, the page and the browser's hit test may still have the phone's layout
}

// Drawn returns once the page has drawn a whole frame.
func (tab *Tab) Drawn() {
	tab.t.Helper()
	Eval[bool](tab, "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(() => done(true))))")
}

func (tab *Tab) save(name string) {
	if *shots == "" {
		return
	}
	tab.Drawn()
	require.NoError(tab.t, os.MkdirAll(*shots, 0o755))
	require.NoError(tab.t, os.WriteFile(filepath.Join(*shots, name), run(tab, chromedp.CaptureScreenshot()), 0o644))
}
