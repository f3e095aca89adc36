package project

import (
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"
)

const (
	module = "github.com/framelock-go/framelock"
	root   = "../../.."
)

var loaded = sync.OnceValues(func() ([]*packages.Package, error) {
	return packages.Load(&packages.Config{Dir: root, Mode: packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps}, "./...")
})

// all returns the module's packages, with their imports.
func all(t *testing.T) []*packages.Package {
	t.Helper()
	list, err := loaded()
	require.NoError(t, err)
	require.NotEmpty(t, list)
	return list
}

// folder returns a package's path within the module, or false for one outside it.
func folder(path string) (string, bool) { return strings.CutPrefix(path, module+"/") }
