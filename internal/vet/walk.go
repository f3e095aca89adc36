package vet

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"

	"golang.org/x/tools/go/types/typeutil"
)

// scope is the code of one node: a function, or with no signature what gives a variable its value.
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
		s.noteSites(s.at, pos, keys)
	}
}

func (s *scanner) noteSites(from *node, pos token.Pos, keys []string) {
	for i := 0; i < len(keys) && s.own; i++ {
		from.Sites = append(from.Sites, site{s.position(pos), keys[i]})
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
			s.noteGame(n)
		case *ast.CompositeLit:
			s.fields(n)
			s.noteGame(n)
		case *ast.BinaryExpr:
			s.arithmetic(n.OpPos, n.Op, n.X, n.Y, s.Types[n].Value != nil)
		case *ast.UnaryExpr:
			if n.Op == token.ARROW && !inSelect(stack) {
				s.report(n.Pos(), concurrency, "receiving from a channel")
			}
		case *ast.ValueSpec:
			s.assign(expressions(n.Names), n.Values)
			for _, name := range n.Names {
				s.write(name)
			}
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
	s.compound(stmt)
	s.assign(stmt.Lhs, stmt.Rhs)
	for _, target := range stmt.Lhs {
		s.write(target)
	}
}

func (s scope) loop(stmt *ast.RangeStmt) {
	switch core(s.TypeOf(stmt.X)).(type) {
	case *types.Map:
		s.mapLoop(stmt)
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
	switch obj := s.Uses[name].(type) {
	case *types.Func:
		if s.runs(name, stack) {
			s.useFunc(name, obj, stack)
		}
	case *types.Var:
		if pathOf(obj) == "crypto/rand" {
			s.report(name.Pos(), randomness, "rand."+obj.Name())
		}
		if holdsFuncs(obj.Type()) && s.runs(name, stack) && !isFieldKey(name, stack) {
			s.reach(name.Pos(), s.sources(withSelector(name, stack))...)
		}
		s.read(name, obj, stack)
	case *types.Const:
		s.read(name, obj, stack)
	}
}

func (s scope) useFunc(name *ast.Ident, fn *types.Func, stack []ast.Node) {
	if k, found := knownHazard(fn); found {
		if k != mapOrder || !s.isSorted(stack) {
			s.report(name.Pos(), k, fn.Pkg().Name()+"."+shortName(fn))
		}
		return
	}
	if makesImage(fn) {
		return
	}
	s.reach(name.Pos(), s.funcNode(fn))
	s.instance(name, fn)
	// Silence covers what a dependency does, but not the game's own code that it calls back.
	if s.own && s.silenced(name.Pos()) && !s.owns(fn) && !s.isStandard(fn) {
		s.link(s.at.Key, s.funcNode(fn))
	}
}

// withSelector returns x.name if that is what the name is part of, and else the name.
func withSelector(name *ast.Ident, stack []ast.Node) ast.Expr {
	if len(stack) > 0 {
		if selector, ok := stack[len(stack)-1].(*ast.SelectorExpr); ok && selector.Sel == name {
			return selector
		}
	}
	return name
}

func isFieldKey(name *ast.Ident, stack []ast.Node) bool {
	if len(stack) == 0 {
		return false
	}
	pair, ok := stack[len(stack)-1].(*ast.KeyValueExpr)
	return ok && pair.Key == name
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
