package vet

import (
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/astutil"
	"golang.org/x/tools/go/types/typeutil"
)

// source answers questions about one package's text and types. It knows nothing of the graph.
type source struct {
	*types.Info
	pass     *analysis.Pass
	comments map[line]comment
}

type line struct {
	file   string
	number int
}

func newSource(pass *analysis.Pass) *source {
	return &source{Info: pass.TypesInfo, pass: pass, comments: map[line]comment{}}
}

func (s *source) isBuiltin(call *ast.CallExpr, names string) bool {
	builtin, ok := typeutil.Callee(s.Info, call).(*types.Builtin)
	return ok && among(builtin.Name(), names)
}

func (s *source) position(pos token.Pos) token.Position { return s.pass.Fset.Position(pos) }

func (s *source) lineOf(pos token.Pos) line {
	at := s.position(pos)
	return line{at.Filename, at.Line}
}

// enclosing returns a node and those around it, the innermost first.
func (s *source) enclosing(n ast.Node) []ast.Node {
	for _, file := range s.pass.Files {
		if file.FileStart <= n.Pos() && n.Pos() < file.FileEnd {
			path, _ := astutil.PathEnclosingInterval(file, n.Pos(), n.End())
			return path
		}
	}
	return nil
}

// objectOf returns what x or pkg.X names, and nil for any other expression.
func (s *source) objectOf(e ast.Expr) types.Object {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return s.ObjectOf(e)
	case *ast.SelectorExpr:
		if s.Selections[e] == nil {
			return s.Uses[e.Sel]
		}
	}
	return nil
}
