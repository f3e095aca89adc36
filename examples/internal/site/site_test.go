package site_test

import (
	"io"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/examples/internal/site"
)

func TestServingSaysWhatIsLacking(t *testing.T) {
	page := site.Page{Files: fstest.MapFS{}, Main: "examples/nothing"}
	serve := func(listen string) error { return page.Serve(t.Context(), listen, io.Discard, io.Discard) }
	require.ErrorContains(t, serve("127.0.0.1"), "-listen")

	t.Chdir(t.TempDir())
	require.ErrorContains(t, serve("127.0.0.1:0"), "examples/nothing", "the source is found from an empty folder")

	t.Setenv("PATH", t.TempDir())
	assert.ErrorContains(t, serve("127.0.0.1:0"), "needs Go")
}
