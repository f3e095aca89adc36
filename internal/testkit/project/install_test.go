//go:build slow

package project

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	modfile "golang.org/x/mod/module"
	"golang.org/x/mod/zip"
)

type shell struct {
	t   *testing.T
	env []string
}

func (s shell) run(dir, program string, args ...string) string {
	s.t.Helper()
	cmd := exec.CommandContext(s.t.Context(), program, args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), s.env...)
	var problems bytes.Buffer
	cmd.Stderr = &problems
	out, err := cmd.Output()
	require.NoError(s.t, err, "%s %v: %s", program, args, &problems)
	return strings.TrimSpace(string(out))
}

// release returns a new repository that holds the checkout's files, tagged with a version that no
// other run has put into the module cache.
func release(t *testing.T) (dir, version string) {
	sh := shell{t: t}
	dir, version = t.TempDir(), fmt.Sprintf("v0.0.1-trial%d", time.Now().UnixNano())
	checkout, err := filepath.Abs(root)
	require.NoError(t, err)
	sh.run(dir, "git", "init", "-q")
	sh.run(dir, "git", "--work-tree", checkout, "add", "-A")
	sh.run(dir, "git", "-c", "user.name=trial", "-c", "user.email=trial@localhost", "commit", "-qm", "Trial")
	sh.run(dir, "git", "reset", "-q", "--hard")
	sh.run(dir, "git", "tag", version)

	cache := sh.run(dir, "go", "env", "GOMODCACHE")
	t.Cleanup(func() {
		downloads, _ := filepath.Glob(filepath.Join(cache, "cache", "download", module, "@v", version+".*"))
		for _, path := range append(downloads, filepath.Join(cache, module+"@"+version)) {
			assert.NoError(t, os.RemoveAll(path))
		}
	})
	return dir, version
}

// useAsAStranger imports the module from a new one, installs its programs, and runs them all.
func useAsAStranger(t *testing.T, version string, env ...string) {
	game, bin, empty := t.TempDir(), t.TempDir(), t.TempDir()
	sh := shell{t, append(env, "GOFLAGS=-mod=mod -modcacherw -buildvcs=false", "GOBIN="+bin, "GOWORK=off", "GONOSUMDB=*")}
	require.NoError(t, os.WriteFile(filepath.Join(game, "main.go"), []byte(read(t, "testdata/stranger/main.go")), 0o644))
	sh.run(game, "go", "mod", "init", "stranger")
	sh.run(game, "go", "get", module+"@"+version)
	assert.Equal(t, "both finished at frame 120 with {Total:360}", sh.run(game, "go", "run", "."))

	sh.run(game, "go", "install", module+"/examples/duel", module+"/cmd/framelock")
	duel, tool := filepath.Join(bin, "duel"), filepath.Join(bin, "framelock")
	assert.Regexp(t, `agreed: frame 120 hash [0-9a-f]{64}$`, sh.run(empty, duel, "-frames", "120", "-rate", "600", "-record", "a.replay"))
	assert.Contains(t, sh.run(empty, tool, "replay", "info", "a.replay"), "duel/1")
	assert.Contains(t, sh.run(empty, tool, "--version"), version)
}

func TestSlowInstallFromAGitURL(t *testing.T) {
	repository, version := release(t)
	useAsAStranger(t, version, "GONOPROXY="+module, "GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://"+repository+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+module)
}

func TestSlowInstallFromAModuleZip(t *testing.T) {
	repository, version := release(t)
	var archive bytes.Buffer
	require.NoError(t, zip.CreateFromVCS(&archive, modfile.Version{Path: module, Version: version}, repository, version, ""))
	proxy := t.TempDir()
	versions := filepath.Join(proxy, module, "@v")
	require.NoError(t, os.MkdirAll(versions, 0o755))
	for name, content := range map[string]string{
		"list": version, version + ".info": fmt.Sprintf(`{"Version":%q}`, version), version + ".mod": read(t, root+"/go.mod"), version + ".zip": archive.String(),
	} {
		require.NoError(t, os.WriteFile(filepath.Join(versions, name), []byte(content), 0o644))
	}
	useAsAStranger(t, version, "GOPROXY=file://"+proxy+","+shell{t: t}.run(proxy, "go", "env", "GOPROXY"), "GIT_ALLOW_PROTOCOL=file")
}

func TestSlowTheModuleReplacesNothing(t *testing.T) {
	assert.NotRegexp(t, `(?m)^replace`, read(t, root+"/go.mod"))
}
