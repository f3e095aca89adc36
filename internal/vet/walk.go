package vet

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

// scope is the code of one node: a function, or with no signature a variable's initialiser.
type scope struct {
	*scanner
	at        *node
	signature *types.Signature
}

func (s scope) report(pos token.Pos, k kind, detail string) {
	s.flag(s.at, pos, hazard{Kind: k, Detail: detail})
}

// reach adds edges. A silenced line is not followed, so one comment covers a call to a logger.
func (s scope) reach(pos token.Pos, keys ...string) {
	if !s.silenced(pos) {
		s.at.Edges = append(s.at.Edges, keys...)
	}
}

func (s scope) walk(root ast.Node) {
	ast.PreorderStack(root, nil, func(n ast.Node, stack []ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncLit:
			s.literal(n, stack)
			return false
		case *ast.Ident:
			s.use(n, stack)
		case *ast.CallExpr:
			s.call(n)
		case *ast.CompositeLit:
			s.fields(n)
		case *ast.BinaryExpr:
			s.arithmetic(n.OpPos, n.Op, n.X, n.Y, s.Types[n].Value != nil)
		case *ast.UnaryExpr:
			if n.Op == token.ARROW && !inSelect(stack) {
				s.report(n.Pos(), concurrency, "receiving from a channel")
			}
		case *ast.ValueSpec:
			s.assign(expressions(n.Names), n.Values)
		case ast.Stmt:
			s.statement(n, stack)
		}
		return true
	})
}

func inSelect(stack []ast.Node) bool {
	for i, n := range stack {
		if clause, ok := n.(*ast.CommClause); ok && (i+1 == len(stack) || stack[i+1] == clause.Comm) {
			return true
		}
	}
	return false
}

func (s scope) statement(stmt ast.Stmt, stack []ast.Node) {
	switch stmt := stmt.(type) {
	case *ast.GoStmt:
		s.report(stmt.Pos(), concurrency, "a goroutine")
	case *ast.SelectStmt:
		s.report(stmt.Pos(), concurrency, "select")
	case *ast.SendStmt:
		if !inSelect(stack) {
			s.report(stmt.Pos(), concurrency, "sending on a channel")
		}
	case *ast.RangeStmt:
		s.loop(stmt)
	case *ast.IncDecStmt:
		s.arithmetic(stmt.TokPos, token.ADD, stmt.X, stmt.X, false)
		s.write(stmt.X)
	case *ast.AssignStmt:
		s.assignment(stmt)
	case *ast.ReturnStmt:
		for _, result := range stmt.Results {
			s.flow(resultKey(s.at.Key), result)
		}
		for result := range s.signature.Results().Variables() {
			if result.Name() != "" && holdsFuncs(result.Type()) {
				s.link(resultKey(s.at.Key), s.varKey(result))
			}
		}
	}
}

func (s scope) assignment(stmt *ast.AssignStmt) {
	if token.ADD_ASSIGN <= stmt.Tok && stmt.Tok <= token.QUO_ASSIGN {
		s.arithmetic(stmt.TokPos, stmt.Tok-token.ADD_ASSIGN+token.ADD, stmt.Lhs[0], stmt.Rhs[0], false)
	}
	s.assign(stmt.Lhs, stmt.Rhs)
	for i, target := range stmt.Lhs {
		s.write(target)
		// A table that func init fills is computed there as much as by an initialiser.
		if v, _ := s.base(target); v != nil && isGlobal(v) && s.at.Key == s.pass.Pkg.Path()+".init" {
			s.initialiser(v).walk(stmt.Rhs[min(i, len(stmt.Rhs)-1)])
		}
	}
}

func (s scope) loop(stmt *ast.RangeStmt) {
	switch core(s.TypeOf(stmt.X)).(type) {
	case *types.Map:
		if stmt.Key != nil { // with no variables the order cannot be seen
			s.report(stmt.Pos(), mapOrder, "ranging over a map")
		}
	case *types.Chan:
		s.report(stmt.Pos(), concurrency, "receiving from a channel")
	}
	for _, target := range []ast.Expr{stmt.Key, stmt.Value} {
		if target != nil {
			s.assign([]ast.Expr{target}, []ast.Expr{stmt.X})
			s.write(target)
		}
	}
}

// core is Underlying, but sees through a constraint such as ~map[K]V.
func core(t types.Type) types.Type {
	if param, ok := types.Unalias(t).(*types.TypeParam); ok {
		for embedded := range param.Underlying().(*types.Interface).EmbeddedTypes() {
			if union, ok := embedded.(*types.Union); ok {
				embedded = union.Term(0).Type()
			}
			return embedded.Underlying()
		}
	}
	return t.Underlying()
}

func (s scope) literal(literal *ast.FuncLit, stack []ast.Node) {
	key, at := s.literalKey(literal), s.position(literal.Pos())
	if s.nodes[key] == nil || s.nodes[key].Name == "" {
		name := fmt.Sprintf("func at %s:%d", filepath.Base(at.Filename), at.Line)
		s.function(key, name, literal, s.TypeOf(literal).(*types.Signature), literal.Body)
	}
	if s.runs(literal, stack) {
		s.reach(literal.Pos(), key)
	}
}

// runs reports whether a function that the code mentions is taken to run. In a function's body it
// is, which covers every callback. An initialiser may just store it beside the numbers a step reads.
func (s scope) runs(mention ast.Node, stack []ast.Node) bool {
	if s.signature != nil {
		return true
	}
	for i := len(stack) - 1; i >= 0; i-- {
		switch outer := stack[i].(type) {
		case *ast.CallExpr:
			return outer.Fun.Pos() <= mention.Pos() && mention.End() <= outer.Fun.End()
		case *ast.CompositeLit:
			return false
		}
	}
	return false
}

// use follows a name.
func (s scope) use(name *ast.Ident, stack []ast.Node) {
	obj := s.Uses[name]
	switch obj := obj.(type) {
	case *types.Func:
		if !s.runs(name, stack) {
			return
		}
		if k, found := knownHazard(obj); found && (k != mapOrder || !s.isSorted(stack)) {
			s.report(name.Pos(), k, obj.Pkg().Name()+"."+shortName(obj))
		}
		s.reach(name.Pos(), s.funcNode(obj))
		s.instance(name, obj)
	case *types.Var:
		if pathOf(obj) == "crypto/rand" {
			s.report(name.Pos(), randomness, "rand."+obj.Name())
		}
		if holdsFuncs(obj.Type()) && s.runs(name, stack) && !isFieldKey(name, stack) {
			s.reach(name.Pos(), s.varKey(obj))
		}
	}
	switch obj.(type) {
	case *types.Var, *types.Const:
		if isGlobal(obj) && !s.silenced(name.Pos()) {
			s.at.Setup = append(s.at.Setup, setupKey(obj))
		}
	}
}

func isFieldKey(name *ast.Ident, stack []ast.Node) bool {
	if len(stack) == 0 {
		return false
	}
	pair, ok := stack[len(stack)-1].(*ast.KeyValueExpr)
	return ok && pair.Key == name
}

// isSorted reports whether the innermost call is the argument of slices.Sorted or its kin.
func (s scope) isSorted(stack []ast.Node) bool {
	for i := len(stack) - 1; i > 0; i-- {
		if _, ok := stack[i].(*ast.CallExpr); ok {
			outer, ok := stack[i-1].(*ast.CallExpr)
			if !ok {
				return false
			}
			fn := typeutil.StaticCallee(s.Info, outer)
			return fn != nil && pathOf(fn) == "slices" && strings.HasPrefix(fn.Name(), "Sorted")
		}
	}
	return false
}

func (s scope) call(call *ast.CallExpr) {
	if s.Types[call.Fun].IsType() {
		s.conversion(call)
		return
	}
	switch fn := typeutil.Callee(s.Info, call).(type) {
	case *types.Builtin:
		if among(fn.Name(), "clear copy delete") {
			s.writeThrough(call.Args[0], "")
		}
	case *types.Func:
		s.arguments(call, fn)
		s.changedArguments(call, fn)
	}
}
