package vet

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

// This file tells whether the order of a loop over a map can be seen afterwards. It cannot if each round
// changes only its own entry, adds to an integer, or appends to a slice that is then sorted. Whatever
// else a loop does counts as showing its order.

func (s scope) mapLoop(loop *ast.RangeStmt) {
	if loop.Key == nil { // with no variables the order cannot be seen
		return
	}
	o := orderCheck{scope: s, loop: loop, changed: map[types.Object]bool{}, allowed: map[string]bool{}}
	switch {
	case loop.Tok != token.DEFINE || !o.hides(loop.Body) || o.readsChanges():
		s.report(loop.Pos(), mapOrder, "ranging over a map")
	case o.collides:
		s.report(loop.Pos(), mapCollision, "ranging over a map")
	}
}

type orderCheck struct {
	scope
	loop     *ast.RangeStmt
	changed  map[types.Object]bool // the variables and fields that outlive a round
	allowed  map[string]bool       // the expressions that name a round's own entry
	targets  []ast.Expr            // mentions of shared places that do not read them
	collides bool                  // two rounds may store in one place
}

// hides reports whether a statement is of a form that keeps the order to itself.
func (o *orderCheck) hides(stmt ast.Stmt) bool {
	switch stmt := stmt.(type) {
	case nil:
		return true
	case *ast.BlockStmt:
		return !slices.ContainsFunc(stmt.List, func(inner ast.Stmt) bool { return !o.hides(inner) })
	case *ast.IfStmt:
		return o.hides(stmt.Init) && o.isPure(stmt.Cond) && o.hides(stmt.Body) && o.hides(stmt.Else)
	case *ast.BranchStmt:
		return stmt.Tok == token.CONTINUE && stmt.Label == nil
	case *ast.IncDecStmt:
		return o.isPure(stmt.X) && o.stores(stmt.X, token.ADD_ASSIGN, nil)
	case *ast.AssignStmt:
		return o.isPure(stmt) && (stmt.Tok == token.DEFINE || len(stmt.Lhs) == 1 && o.stores(stmt.Lhs[0], stmt.Tok, stmt.Rhs[0]))
	case *ast.ExprStmt:
		call, ok := stmt.X.(*ast.CallExpr)
		return ok && o.isBuiltin(call, "delete") && o.isKey(call.Args[1]) && o.isPure(call.Args[0]) &&
			o.stores(&ast.IndexExpr{X: call.Args[0], Index: call.Args[1]}, token.ASSIGN, nil)
	}
	return false
}

func (o *orderCheck) stores(target ast.Expr, op token.Token, value ast.Expr) bool {
	element, isElement := target.(*ast.IndexExpr)
	place := o.placeOf(target)
	switch {
	case place == nil:
		return false
	case o.objectOf(target) != nil && o.loop.Pos() <= place.Pos() && place.Pos() < o.loop.End():
		return place != o.objectOf(o.loop.Key) // a variable of this round
	case isElement && o.isKey(element.Index), o.isOwnField(target):
		o.changed[place], o.allowed[types.ExprString(target)] = true, true
		return true
	case o.changed[place]: // x += a and x ^= b do not commute
		return false
	}
	o.changed[place], o.targets = true, append(o.targets, target)
	switch op {
	case token.ADD_ASSIGN, token.SUB_ASSIGN, token.OR_ASSIGN, token.AND_ASSIGN, token.XOR_ASSIGN:
		return isBasic(o.TypeOf(target), types.IsInteger)
	case token.ASSIGN:
		if o.Types[value].Value != nil {
			return true
		}
		if call, ok := value.(*ast.CallExpr); ok && o.isBuiltin(call, "append") {
			o.targets = append(o.targets, call.Args[0])
			return types.ExprString(call.Args[0]) == types.ExprString(target) && o.sortedAfter(target, o.loop)
		}
		o.collides = true
		return isElement
	}
	return false
}

// placeOf returns the variable or the field that x, x.f or x.f[i] stores in.
func (o *orderCheck) placeOf(e ast.Expr) types.Object {
	switch e := e.(type) {
	case *ast.Ident:
		return o.Uses[e]
	case *ast.SelectorExpr:
		return o.Uses[e.Sel]
	case *ast.IndexExpr:
		return o.placeOf(e.X)
	}
	return nil
}

func (o *orderCheck) isKey(e ast.Expr) bool {
	return o.objectOf(e) != nil && o.objectOf(e) == o.objectOf(o.loop.Key)
}

// isOwnField reports whether an expression is a field of this round's entry, with no further pointer on the way.
func (o *orderCheck) isOwnField(e ast.Expr) bool {
	selector, ok := e.(*ast.SelectorExpr)
	if !ok || o.loop.Value == nil {
		return false
	}
	if entry := o.objectOf(selector.X); entry != nil {
		return entry == o.objectOf(o.loop.Value)
	}
	return !isReference(o.TypeOf(selector.X)) && o.isOwnField(selector.X)
}

// readsChanges reports whether a round looks at what an earlier one may have changed.
func (o *orderCheck) readsChanges() (reads bool) {
	var inspect func(n ast.Node) bool
	inspect = func(n ast.Node) bool {
		e, ok := n.(ast.Expr)
		if !ok {
			return true
		}
		if slices.Contains(o.targets, e) || o.allowed[types.ExprString(e)] || o.isOwnField(e) {
			for element, ok := e.(*ast.IndexExpr); ok; element, ok = element.X.(*ast.IndexExpr) {
				ast.Inspect(element.Index, inspect)
			}
			return false
		}
		if call, ok := e.(*ast.CallExpr); ok && o.isBuiltin(call, "delete") {
			return false
		}
		if name, ok := e.(*ast.Ident); ok && o.changed[o.Uses[name]] {
			reads = true
		}
		return true
	}
	ast.Inspect(o.loop.Body, inspect)
	return reads
}

// isPure reports whether the code calls nothing that could remember the call.
func (o *orderCheck) isPure(code ast.Node) bool {
	for n := range ast.Preorder(code) {
		call, ok := n.(*ast.CallExpr)
		if !ok || o.Types[call.Fun].IsType() || o.isBuiltin(call, "len cap min max make new append") {
			continue
		}
		fn := typeutil.StaticCallee(o.Info, call)
		if fn == nil || fn.Signature().Recv() != nil || !among(pathOf(fn), "math math/bits path strconv strings unicode") {
			return false
		}
	}
	return true
}

// sortedAfter reports whether the next statement that mentions a slice sorts it by its own values. A
// comparison of the game's own may leave ties in the order that they came in.
func (s *source) sortedAfter(slice ast.Expr, stmt ast.Stmt) bool {
	path := s.enclosing(stmt)
	block, ok := path[slices.Index(path, ast.Node(stmt))+1].(*ast.BlockStmt)
	if !ok {
		return false
	}
	text := types.ExprString(slice)
	for _, next := range block.List[slices.Index(block.List, stmt)+1:] {
		for n := range ast.Preorder(next) {
			if call, ok := n.(*ast.CallExpr); ok && s.sortsByValue(call) && types.ExprString(call.Args[0]) == text {
				return true
			}
			if e, ok := n.(ast.Expr); ok && types.ExprString(e) == text {
				return false
			}
		}
	}
	return false
}

func (s *source) sortsByValue(call *ast.CallExpr) bool {
	fn := typeutil.StaticCallee(s.Info, call)
	return fn != nil && among(fn.FullName(), "slices.Sort sort.Strings sort.Ints sort.Float64s")
}

// isSorted reports whether the innermost call is the argument of slices.Sorted or its kin, or is
// collected in a slice that is then sorted.
func (s *source) isSorted(stack []ast.Node) bool {
	for _, n := range slices.Backward(stack) {
		call, ok := n.(*ast.CallExpr)
		if !ok {
			continue
		}
		path := s.enclosing(call)
		outer, ok := path[1].(*ast.CallExpr)
		if !ok {
			return false
		}
		fn := typeutil.StaticCallee(s.Info, outer)
		if fn == nil || pathOf(fn) != "slices" {
			return false
		}
		if stmt, ok := path[2].(*ast.AssignStmt); ok && fn.Name() == "Collect" && len(stmt.Lhs) == 1 {
			return s.sortedAfter(stmt.Lhs[0], stmt)
		}
		return strings.HasPrefix(fn.Name(), "Sorted")
	}
	return false
}
