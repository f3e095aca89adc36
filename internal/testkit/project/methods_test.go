package project

import (
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// go doc lists only the methods that a package declares itself, so each mode declares those of
// match.Session again, with their comments.
func TestEachModeDeclaresTheMethodsOfASession(t *testing.T) {
	for _, mode := range []string{"lockstep", "rollback"} {
		path, want := root+"/"+mode+"/methods.go", methodsFile(t, mode)
		if *record {
			require.NoError(t, os.WriteFile(path, []byte(want), 0o644))
		}
		assert.Equal(t, want, read(t, path), "run: go test ./internal/testkit/project -record")
	}
}

// nameInMatch finds the names in a signature that package match declares.
var nameInMatch = regexp.MustCompile(`(^|[^.\w])([A-Z]\w+)`)

func methodsFile(t *testing.T, mode string) string {
	text := read(t, root+"/match/session.go")
	file, err := parser.ParseFile(token.NewFileSet(), "", text, parser.ParseComments)
	require.NoError(t, err)
	source := func(node ast.Node) string { return text[node.Pos()-1 : node.End()-1] }

	var out strings.Builder
	fmt.Fprintf(&out, "// Code generated from match/session.go by go test ./internal/testkit/project -record. DO NOT EDIT.\n\n")
	fmt.Fprintf(&out, "package %s\n\nimport (\n", mode)
	for _, imported := range file.Imports {
		fmt.Fprintln(&out, source(imported))
	}
	fmt.Fprintf(&out, "\n%q\n)\n", module+"/match")
	for node := range ast.Preorder(file) {
		spec, ok := node.(*ast.TypeSpec)
		if !ok || spec.Name.Name != "Session" {
			continue
		}
		for _, method := range spec.Type.(*ast.InterfaceType).Methods.List {
			name, signature := method.Names[0].Name, method.Type.(*ast.FuncType)
			var arguments []string
			for _, parameter := range signature.Params.List {
				for _, argument := range parameter.Names {
					arguments = append(arguments, argument.Name)
				}
			}
			call := fmt.Sprintf("s.session.%s(%s)", name, strings.Join(arguments, ", "))
			if signature.Results != nil {
				call = "return " + call
			}
			qualified := nameInMatch.ReplaceAllString(source(signature), "${1}match.$2")
			fmt.Fprintf(&out, "\n%s\nfunc (s Session[S, I]) %s%s {\n%s\n}\n", source(method.Doc), name, qualified, call)
		}
	}
	formatted, err := format.Source([]byte(out.String()))
	require.NoError(t, err)
	return string(formatted)
}
