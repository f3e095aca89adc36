package project

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"
)

// layers is the table of docs/architecture.md, from the top. A folder is in the layer of its longest
// prefix here, and may import its own layer and those below.
var layers = [][]string{
	{"examples", "cmd", "internal/vet"},
	{"p2p"},
	{"internal/testkit"},
	{"training", "replica"},
	{"lockstep"},
	{"rollback"},
	{"replay", "save"},
	{"internal/engine"},
	roles,
	{"internal/engine/role"},
	{"internal/engine/diagnosis"},
	{"internal/engine/feed", "internal/engine/recording", "internal/engine/resume", "internal/engine/recent", "internal/engine/talk", "internal/engine/stalls"},
	{"internal/engine/game"},
	{"internal/engine/peers"},
	{"internal/engine/pace", "internal/engine/setup", "internal/engine/announce"},
	{"internal/record"},
	{"internal/network/link"},
	{"internal/network/wire"},
	{"internal/state"},
	{"internal/ledger"},
	{"p2p/simnet"},
	{"match"},
	{"smooth"},
	{"snapshot"},
	{"internal/state/codec", "internal/state/graph", "internal/state/shape"},
	{"internal/state/plan", "internal/state/digest", "internal/ring", "internal/tick", "internal/testkit/need"},
	{"fixedpoint"},
}

var roles = []string{"internal/engine/lobby", "internal/engine/mesh", "internal/engine/authority", "internal/engine/follower"}

func layerOf(folder string) (layer int) {
	longest := 0
	for i, prefixes := range layers {
		for _, prefix := range prefixes {
			if strings.HasPrefix(folder+"/", prefix+"/") && len(prefix) > longest {
				layer, longest = i, len(prefix)
			}
		}
	}
	return layer
}

func TestImportsPointDown(t *testing.T) {
	for _, p := range all(t) {
		from, _ := folder(p.PkgPath)
		for path := range p.Imports {
			if to, ours := folder(path); ours {
				assert.GreaterOrEqual(t, layerOf(to), layerOf(from), "%s imports %s", from, to)
			}
		}
	}
}

func TestNoRoleImportsAnother(t *testing.T) {
	seen := 0
	for _, p := range all(t) {
		if from, _ := folder(p.PkgPath); slices.Contains(roles, from) {
			seen++
			for path := range p.Imports {
				to, _ := folder(path)
				assert.NotContains(t, roles, to, "%s imports it", from)
			}
		}
	}
	assert.Len(t, roles, seen)
}

func TestInternalHasNineFoldersAtMost(t *testing.T) {
	entries, err := os.ReadDir(root + "/internal")
	require.NoError(t, err)
	assert.LessOrEqual(t, len(entries), 9)
}

// A type with more methods than this has more than one job.
func TestNoTypeHasMoreThanFortyMethods(t *testing.T) {
	counts := map[string]int{}
	receiver := regexp.MustCompile(`(?m)^func \((?:\w+ )?\*?(\w+)`)
	for _, p := range all(t) {
		name, _ := folder(p.PkgPath)
		for _, file := range p.GoFiles {
			for _, method := range receiver.FindAllStringSubmatch(read(t, file), -1) {
				counts[name+"."+method[1]]++
			}
		}
	}
	require.NotZero(t, counts["internal/engine.Session"])
	for name, count := range counts {
		assert.LessOrEqual(t, count, 40, name)
	}
}

// linked returns the packages of other modules that a program links by importing these.
func linked(t *testing.T, folders ...string) (foreign []string) {
	roots := slices.DeleteFunc(slices.Clone(all(t)), func(p *packages.Package) bool {
		name, _ := folder(p.PkgPath)
		return !slices.Contains(folders, name)
	})
	assert.Len(t, roots, len(folders))
	for p := range packages.Postorder(roots) {
		host, _, _ := strings.Cut(p.PkgPath, "/")
		if _, ours := folder(p.PkgPath); !ours && strings.Contains(host, ".") {
			foreign = append(foreign, p.PkgPath)
		}
	}
	return foreign
}

func TestAGameOnItsOwnTransportLinksOnlyBLAKE3(t *testing.T) {
	foreign := linked(t, "lockstep", "rollback", "replay", "save", "training", "replica", "match", "snapshot", "smooth", "fixedpoint", "fixedpoint/pool", "fixedpoint/mover", "fixedpoint/nav", "p2p/simnet")
	assert.Contains(t, foreign, "lukechampine.com/blake3")
	for _, path := range foreign {
		assert.Regexp(t, `^lukechampine.com/blake3|^github.com/klauspost/cpuid`, path) // BLAKE3 asks cpuid for its vector path
	}
}

func TestAGameThatEmbedsTheServerLinksNeitherRedisNorPrometheus(t *testing.T) {
	for _, path := range linked(t, "p2p", "p2p/signaling", "p2p/signaling/relay") {
		assert.NotRegexp(t, `redis|prometheus`, path)
	}
}
