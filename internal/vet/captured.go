package vet

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"
)

// This file finds writes that a snapshot cannot see although a step made the variable: a closure that
// the state keeps writes to a variable that it captured, and nothing else leads to that variable.

func (s *scanner) capturedWrite(w write, v *types.Var, declarer string) {
	var declaring ast.Node
	h := hazard{Kind: capturedWrite, Detail: v.Name(), Declarer: declarer}
	for _, b := range s.bodies {
		if b.key == declarer {
			declaring = b.Node
		} else if b.Pos() > v.Pos() && b.Pos() <= w.target.Pos() && w.target.Pos() < b.End() {
			h.Closures = append(h.Closures, b.key)
		}
	}
	if len(h.Closures) > 0 && s.isPrivate(v, declaring, w.indirect) {
		s.flag(w.in, w.target.Pos(), h)
	}
}

// isPrivate reports whether a function hands nobody a way to its variable, or with indirect to what the
// variable refers to. A captured pointer to a part of the state is harmless.
func (s *scanner) isPrivate(v *types.Var, function ast.Node, indirect bool) bool {
	private := !indirect || s.params[v] == ""
	ast.PreorderStack(function, nil, func(n ast.Node, stack []ast.Node) bool {
		if name, ok := n.(*ast.Ident); ok && s.ObjectOf(name) == v && s.shares(name, stack, indirect) {
			private = false
		}
		return private
	})
	return private
}

// shares reports whether this mention of a variable may give others a way to it.
func (s *source) shares(name *ast.Ident, stack []ast.Node, indirect bool) bool {
	whole, outer := ast.Expr(name), len(stack)-1
	for ; selectsFrom(stack[outer], whole); outer-- {
		whole = stack[outer].(ast.Expr)
	}
	if address, ok := stack[outer].(*ast.UnaryExpr); ok && address.Op == token.AND {
		return true
	}
	if !indirect {
		return false
	}
	switch parent := stack[outer].(type) {
	case *ast.AssignStmt:
		if i := slices.Index(parent.Lhs, whole); i >= 0 {
			return whole == name && !s.isFresh(parent.Rhs[min(i, len(parent.Rhs)-1)])
		}
	case *ast.ValueSpec:
		if i := slices.Index(parent.Names, name); i >= 0 {
			return len(parent.Values) > 0 && !s.isFresh(parent.Values[min(i, len(parent.Values)-1)])
		}
	case *ast.RangeStmt:
		return parent.X != whole
	case *ast.CallExpr:
		if parent.Fun == whole {
			return s.passesReferences(parent)
		}
		if s.isBuiltin(parent, "len cap delete clear") {
			return false
		}
	}
	return !isBasicType(s.TypeOf(whole))
}

// selectsFrom reports whether outer is inner.x or inner[i].
func selectsFrom(outer ast.Node, inner ast.Expr) bool {
	switch outer := outer.(type) {
	case *ast.SelectorExpr:
		return outer.X == inner
	case *ast.IndexExpr:
		return outer.X == inner
	}
	return false
}

// isFresh reports whether nothing else can refer to the value yet.
func (s *source) isFresh(value ast.Expr) bool {
	switch value := ast.Unparen(value).(type) {
	case *ast.CompositeLit:
		return true
	case *ast.UnaryExpr:
		return s.isFresh(value.X)
	case *ast.CallExpr:
		fn := typeutil.StaticCallee(s.Info, value)
		return s.isBuiltin(value, "make new") || fn != nil && fn.Signature().Recv() == nil && !s.passesReferences(value)
	}
	return false
}

func (s *source) passesReferences(call *ast.CallExpr) bool {
	return slices.ContainsFunc(call.Args, func(argument ast.Expr) bool { return !isBasicType(s.TypeOf(argument)) && !s.isFresh(argument) })
}

func isBasicType(t types.Type) bool {
	if t == nil {
		return false
	}
	_, ok := t.Underlying().(*types.Basic)
	return ok
}
