// Package need is for tests that depend on something outside the checkout.
package need

import (
	"os"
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
