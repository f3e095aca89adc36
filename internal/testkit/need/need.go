// Package need is for tests that depend on something outside the checkout.
package need

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Lacking skips the test. In CI it fails it, since there a skip would pass for a check.
func Lacking(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("this test needs %s", what)
	}
	t.Skipf("this test needs %s", what)
}

// Program returns the path of a program on PATH.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Lacking(t, name+" on PATH")
	}
	return path
}

// Chromium returns the path of a Chromium or a Chrome.
func Chromium(t testing.TB) string {
	t.Helper()
	for _, name := range []string{os.Getenv("CHROMIUM"), "chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	Lacking(t, "Chromium: put it on PATH, or name it in $CHROMIUM")
	return ""
}

// Data returns the path of a file in shared/data beside the checkout, such as a recording of real pads.
func Data(t testing.TB, name string) string {
	t.Helper()
	_, thisFile, _, _ := runtime.Caller(0)
	path := filepath.Join(filepath.Dir(thisFile), "..", "..", "..", "..", "shared", "data", name)
	if _, err := os.Stat(path); err != nil {
		Lacking(t, "../shared/data/"+name+" beside the checkout")
	}
	return path
}
