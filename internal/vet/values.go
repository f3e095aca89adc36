package vet

import (
	"go/ast"
	"go/types"
	"maps"
	"slices"
)

// This file finds what fills the tables that a step reads, in whichever function. The value of a variable
// is a node, whose code is each statement that writes to it and the loops and conditions around that. It
// leads on to the values of the variables there, and from a parameter to the arguments. The rest of a
// loader, which may well look at the clock, is no part of it. A variable's fields have a value each.

type values struct {
	writes    map[*types.Var][]write
	arguments map[string][]ast.Expr // by the key of their parameter

	// Each package variable's value is worked out, but a local one's only once something reads it.
	wanted map[*types.Var]bool
	queue  []*types.Var
}

func newValues() values {
	return values{writes: map[*types.Var][]write{}, arguments: map[string][]ast.Expr{}, wanted: map[*types.Var]bool{}}
}

func (vs *values) noteWrite(v *types.Var, w write) {
	vs.writes[v] = append(vs.writes[v], w)
	if isGlobal(v) {
		vs.want(v)
	}
}

func (vs *values) pass(param string, argument ast.Expr) {
	vs.arguments[param] = append(vs.arguments[param], argument)
}

func (vs *values) want(v *types.Var) {
	if !vs.wanted[v] {
		vs.wanted[v] = true
		vs.queue = append(vs.queue, v)
	}
}

const (
	valueSuffix = "#value"
	everyField  = ".*"
)

// valueKey returns the node for writes to the whole of a variable, or with a field such as ".X" to that.
func (s *scanner) valueKey(obj types.Object, field string) string {
	if v, ok := obj.(*types.Var); ok {
		return s.varKey(v) + valueSuffix + field
	}
	return pathOf(obj) + "." + obj.Name() + valueSuffix
}

// valueKeys returns the nodes that a read of a variable depends on, or of one field of it.
func (s *scanner) valueKeys(obj types.Object, field string) []string {
	v, isVariable := obj.(*types.Var)
	if isVariable && !isGlobal(v) {
		s.values.want(v)
	}
	if _, hasFields := pointee(obj.Type()).Underlying().(*types.Struct); !isVariable || !hasFields {
		return []string{s.valueKey(obj, "")}
	}
	if field == "" {
		field = everyField
	}
	return []string{s.valueKey(obj, ""), s.valueKey(obj, field)}
}

func (s *scanner) valueScope(obj types.Object, field string) tracer {
	n := s.node(s.valueKey(obj, field))
	n.Name, n.Own = "the value of "+obj.Name()+field, s.own
	if isGlobal(obj) {
		n.Name = "the value of " + obj.Pkg().Name() + "." + obj.Name() + field
	} else if v, ok := obj.(*types.Var); ok {
		n.Owner = s.declarer(v)
	}
	if field != "" {
		all := s.node(s.valueKey(obj, everyField))
		all.Setup = append(all.Setup, n.Key)
	}
	return tracer{scope{scanner: s, at: n}}
}

var errorType = types.Universe.Lookup("error").Type()

// read follows a variable or a constant whose value comes from outside the code at hand.
func (s scope) read(name *ast.Ident, obj types.Object, stack []ast.Node) {
	v, isVariable := obj.(*types.Var)
	if isVariable && v.Kind() == types.RecvVar && !s.silenced(name.Pos()) { // also from a closure in the method
		method := s.node(s.declarer(v))
		method.Reads = append(method.Reads, s.fieldAt(name, stack))
	}
	outside := isGlobal(obj) || isVariable && !v.IsField() && s.declarer(v) != s.at.Key
	if !outside || s.silenced(name.Pos()) || obj.Pkg() != s.pass.Pkg && s.summaryOf(obj) == nil {
		return
	}
	if types.Identical(obj.Type(), errorType) { // a loader that fails fills nothing
		return
	}
	keys := s.valueKeys(obj, s.fieldAt(name, stack))
	s.at.Setup = append(s.at.Setup, keys...)
	s.noteSites(s.at, name.Pos(), keys)
}

// fieldAt returns ".X" if this mention of a variable is only of its field X, and else "".
func (s *source) fieldAt(name *ast.Ident, stack []ast.Node) string {
	for _, outer := range slices.Backward(stack) {
		selector, ok := outer.(*ast.SelectorExpr)
		if !ok {
			break
		}
		if selector.Sel != name { // which it is in pkg.name
			return s.firstField(selector, s.Uses[name])
		}
	}
	return ""
}

// firstField returns ".X" for an expression such as obj.X[i].Y, or "" if it is not of one field of obj.
func (s *source) firstField(e ast.Expr, obj types.Object) string {
	for e != nil {
		selector, ok := ast.Unparen(e).(*ast.SelectorExpr)
		if !ok {
			e = operand(ast.Unparen(e))
			continue
		}
		selection := s.Selections[selector]
		if selection == nil {
			return ""
		}
		fields, isStruct := pointee(obj.Type()).Underlying().(*types.Struct)
		if isStruct && s.objectOf(selector.X) == obj && selection.Kind() == types.FieldVal {
			return "." + fields.Field(selection.Index()[0]).Name()
		}
		e = selector.X
	}
	return ""
}

// settleValues works out the wanted values, which may want more.
func (s *scanner) settleValues() {
	if isLibrary(s.pass.Pkg.Path()) {
		return
	}
	arguments := s.values.arguments
	s.values.arguments = map[string][]ast.Expr{} // walking a statement again passes its arguments again
	for _, param := range slices.Sorted(maps.Keys(arguments)) {
		if imported := s.imported.lookup(param + valueSuffix); imported.Owner != "" {
			n := s.node(imported.Key)
			n.Name, n.Own = imported.Name, s.own
			tracer{scope{scanner: s, at: n}}.traceArguments(arguments[param])
		}
	}
	for ; len(s.values.queue) > 0; s.values.queue = s.values.queue[1:] {
		v := s.values.queue[0]
		for _, w := range s.values.writes[v] {
			if !s.traceLiteral(v, w.target) {
				s.valueScope(v, s.firstField(w.target, v)).traceWrite(w.target)
			}
		}
		if param := s.params[v]; param != "" {
			s.valueScope(v, "").traceArguments(arguments[param])
		}
	}
}

// traceLiteral takes in v = T{X: x} or *v = T{X: x} field by field, and reports whether that is what the write is.
func (s *scanner) traceLiteral(v *types.Var, target ast.Expr) bool {
	path := s.enclosing(target)
	stmt, ok := path[1].(*ast.AssignStmt)
	if !ok || len(stmt.Lhs) != 1 || stmt.Lhs[0] != target {
		return false
	}
	value := stmt.Rhs[0]
	if star, ok := target.(*ast.StarExpr); ok {
		target = star.X
	}
	if address, ok := value.(*ast.UnaryExpr); ok {
		value = address.X
	}
	literal, isLiteral := value.(*ast.CompositeLit)
	_, isStruct := pointee(v.Type()).Underlying().(*types.Struct)
	if !isLiteral || !isStruct || s.objectOf(target) != v {
		return false
	}
	whole := s.valueScope(v, "")
	whole.traceOrder(path)
	whole.traceConditions(path)
	for _, element := range literal.Elts {
		if pair, keyed := element.(*ast.KeyValueExpr); keyed {
			s.valueScope(v, "."+pair.Key.(*ast.Ident).Name).walk(pair.Value)
		} else {
			whole.walk(element)
		}
	}
	return true
}

// tracer is the scope of a value. It takes in single statements, where a function's scope takes all.
type tracer struct{ scope }

func (s tracer) traceArguments(arguments []ast.Expr) {
	for _, argument := range arguments {
		s.walk(argument)
		s.traceOrder(s.enclosing(argument))
	}
}

// traceWrite takes in the innermost call or statement around the target of a write.
func (s tracer) traceWrite(target ast.Expr) {
	path := s.enclosing(target)
	s.traceOrder(path)
	s.traceConditions(path)
	for _, n := range path {
		switch n := n.(type) {
		case *ast.CallExpr:
			if n != target {
				s.walk(n)
				return
			}
		case *ast.AssignStmt:
			s.compound(n)
			s.traceAssignment(target, n.Lhs, n.Rhs)
			return
		case *ast.ValueSpec:
			s.traceAssignment(target, expressions(n.Names), n.Values)
			return
		case ast.Stmt:
			return
		}
	}
}

func (s tracer) traceAssignment(target ast.Expr, targets, values []ast.Expr) {
	if i := slices.Index(targets, target); i >= 0 && len(values) == len(targets) {
		values = values[i : i+1]
	}
	s.walkAll(values...)
	ast.Inspect(target, func(n ast.Node) bool {
		if element, ok := n.(*ast.IndexExpr); ok {
			s.walk(element.Index)
		}
		return true
	})
}

// traceOrder takes in the loops over maps around a statement.
func (s tracer) traceOrder(path []ast.Node) {
	for _, n := range path {
		loop, ok := n.(*ast.RangeStmt)
		if !ok {
			continue
		}
		if _, isMap := core(s.TypeOf(loop.X)).(*types.Map); isMap {
			s.mapLoop(loop)
		}
	}
}

// traceConditions takes in what decides whether a statement runs, and how often.
func (s tracer) traceConditions(path []ast.Node) {
	for _, n := range path {
		switch n := n.(type) {
		case *ast.ForStmt:
			s.walkAll(n.Cond)
		case *ast.RangeStmt:
			s.walk(n.X)
		case *ast.IfStmt:
			s.walk(n.Cond)
		case *ast.SwitchStmt:
			s.walkAll(n.Tag)
		case *ast.CaseClause:
			s.walkAll(n.List...)
		}
	}
}

func (s tracer) walkAll(list ...ast.Expr) {
	for _, e := range list {
		if e != nil {
			s.walk(e)
		}
	}
}
