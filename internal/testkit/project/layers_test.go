package project

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"golang.org/x/tools/go/packages"
)

// layers is the table of docs/architecture.md, from the top. A folder is in the layer of its longest
// prefix here, and may import its own layer and those below.
var layers = [][]string{
	{"examples", "cmd"},
	{"p2p"},
	{"internal/testkit/rig"},
	{"lockstep"},
	{"rollback"},
	{"replay"},
	{"internal"},
	{"p2p/simnet"},
	{"match"},
	{"smooth"},
	{"snapshot"},
	{"internal/state/plan", "internal/state/digest", "internal/tick"},
	{"fixedpoint"},
}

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
	foreign := linked(t, "lockstep", "rollback", "replay", "match", "snapshot", "smooth", "fixedpoint", "fixedpoint/pool", "p2p/simnet")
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
