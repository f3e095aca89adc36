//go:build slow && linux && amd64

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/examples/internal/process"
	"github.com/framelock-go/framelock/internal/testkit/need"
)

func TestSlowAnARM64PeerIsRefusedBeforeFrame0(t *testing.T) {
	qemu, binary := need.Program(t, "qemu-aarch64"), filepath.Join(t.TempDir(), "bot")
	build := exec.Command("go", "build", "-o", binary, ".")
	build.Env = append(os.Environ(), "GOARCH=arm64", "CGO_ENABLED=0")
	output, err := build.CombinedOutput()
	require.NoError(t, err, "%s", output)

	url := serve(t)
	amd64 := process.Start(t, "-server", url)
	there, err := exec.CommandContext(t.Context(), qemu, binary, "-server", url).CombinedOutput()
	require.Error(t, err, "%s", there)
	stdout, stderr := amd64.End(1)
	for _, said := range []string{stdout + stderr, string(there)} {
		assert.Contains(t, said, "compute floats differently (fused multiply-add")
		assert.NotContains(t, said, "started")
	}
}
