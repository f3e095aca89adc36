package vet

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var vettool = flag.String("vettool", "", "the path of a framelock binary, to test it under go vet")

// userModule copies testdata into a module of its own, which uses this checkout. Its folders that begin
// with an underscore become its dependencies.
func userModule(t *testing.T) (dir string) {
	if runtime.GOOS == "js" {
		t.Skip("needs the go command")
	}
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata")))
	checkout, err := filepath.Abs("../..")
	require.NoError(t, err)
	module := strings.TrimSuffix(library, "/")
	for _, name := range []string{"go.mod", "go.sum"} {
		data, err := os.ReadFile(filepath.Join(checkout, name))
		require.NoError(t, err)
		text := strings.Replace(string(data), "module "+module,
			fmt.Sprintf("module game\nrequire %[1]s v0.0.0\nreplace %[1]s => %[2]q", module, checkout), 1)
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	for folder, path := range map[string]string{"_physics": "example.com/physics/v2", "_engine": ebitengine + "/v2"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, folder, "go.mod"), []byte("module "+path+"\ngo 1.26"), 0o600))
		edit := exec.Command("go", "mod", "edit", "-require", path+"@v2.0.0", "-replace", path+"=./"+folder)
		edit.Dir = dir
		require.NoError(t, edit.Run())
	}
	return dir
}

// matchWants holds the output against the comments "want TEXT; TEXT" in testdata.
func matchWants(t *testing.T, output []string) {
	got := map[string][]string{}
	for _, line := range output {
		parts := regexp.MustCompile(`(\w+\.go:\d+):\d+: (.*)`).FindStringSubmatch(line)
		require.NotNil(t, parts, line)
		got[parts[1]] = append(got[parts[1]], parts[2])
	}
	require.NoError(t, filepath.WalkDir("testdata", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		source, err := os.ReadFile(path)
		for i, line := range strings.Split(string(source), "\n") {
			if want := regexp.MustCompile(`/[/*] want (.*?)( \*/.*|\r)?$`).FindStringSubmatch(line); want != nil {
				place, texts := fmt.Sprint(entry.Name(), ":", i+1), strings.Split(want[1], "; ")
				assert.Len(t, got[place], len(texts), place)
				for _, text := range texts {
					assert.Contains(t, strings.Join(got[place], "\n"), text, place)
				}
				delete(got, place)
			}
		}
		return err
	}))
	assert.Empty(t, got, "false alarms")
}

func TestEveryHazardThatAGameReachesIsReportedAndNothingElse(t *testing.T) {
	findings, err := Check(userModule(t), "", "./...")
	require.NoError(t, err)
	var lines []string
	for _, f := range findings {
		lines = append(lines, f.String())
	}
	matchWants(t, lines)
	all := strings.Join(lines, "\n")
	assert.Contains(t, all, "Game.Step > bad.step > bad.indirect > rules.Tired > rules.tired > deep.Late")
	assert.Contains(t, all, "Game.Step > tables.step > the value of tables.given > the value of list > main.inMapOrder")

	call := slices.IndexFunc(findings, func(f Finding) bool { return strings.HasPrefix(f.Problem, "physics.Space.Step") })
	require.Len(t, findings[call].Inside, 3)
	assert.Regexp(t, `physics.go:\d+:\d+: write to steps.* > physics.Space.Step`, findings[call].Inside[0].String())
}

// The checker reads types from the source and a session by reflection, so each has its own list.
func TestASessionRefusesTheFieldsThatTheCheckerReports(t *testing.T) {
	dir := userModule(t)
	command := exec.Command("go", "run", "./state/refusals")
	command.Dir = dir
	output, err := command.CombinedOutput()
	require.NoError(t, err, "%s", output)
	findings, err := Check(dir, "", "./state")
	require.NoError(t, err)

	// Both name a field of the game's own, or the first of a dependency's, in a path's first two steps.
	field := regexp.MustCompile(`Refused\.\w+`)
	refused := field.FindAllString(string(output), -1)
	reported := field.FindAllString(fmt.Sprint(findings), -1)
	require.NotEmpty(t, reported)
	assert.Equal(t, slices.Compact(slices.Sorted(slices.Values(refused))), slices.Compact(slices.Sorted(slices.Values(reported))))
}

func TestGoVetReportsTheSame(t *testing.T) {
	if *vettool == "" {
		t.Skip("needs -vettool; .ci/steps/vet.sh passes it")
	}
	command := exec.Command("go", "vet", "-vettool="+*vettool, "./...")
	command.Dir = userModule(t)
	output, err := command.CombinedOutput()
	require.Error(t, err, "findings must fail the command")
	matchWants(t, regexp.MustCompile(`(?m)^[^#\n].*$`).FindAllString(string(output), -1))
}

func TestPackagesThatCannotBeCheckedAreAnError(t *testing.T) {
	dir := userModule(t)
	_, err := Check(dir, "", "./nowhere")
	require.ErrorContains(t, err, "nowhere")

	require.NoError(t, os.Mkdir(filepath.Join(dir, "broken"), 0o700))
	_, err = Check(dir, "", "./broken/...")
	require.ErrorContains(t, err, "no Go package matches")

	source := "//go:build extra\n\npackage broken\n\nvar x = y\n"
	require.NoError(t, os.WriteFile(filepath.Join(dir, "broken", "broken.go"), []byte(source), 0o600))
	_, err = Check(dir, "extra", "./broken")
	require.ErrorContains(t, err, "undefined: y")
}
