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
	outside := isGlobal(obj) || isVariable && !v.IsField() && s.declarer(v) != s.at.Key
	if !outside || s.silenced(name.Pos()) || obj.Pkg() != s.pass.Pkg && s.summaryOf(obj) == nil {
		return
	}
	if types.Identical(obj.Type(), errorType) { // a loader that fails fills nothing
		return
	}
	field := ""
	for _, outer := range slices.Backward(stack) {
		if selector, ok := outer.(*ast.SelectorExpr); ok {
			field = s.firstField(selector, obj)
		}
		if field != "" || outer != withSelector(name, stack) {
			break
		}
	}
	keys := s.valueKeys(obj, field)
	s.at.Setup = append(s.at.Setup, keys...)
	s.noteSites(s.at, name.Pos(), keys)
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
			s.valueScope(v, s.firstField(w.target, v)).traceWrite(w.target)
		}
		if param := s.params[v]; param != "" {
			s.valueScope(v, "").traceArguments(arguments[param])
		}
	}
}

// tracer is the scope of a value. It takes in single statements, where a function's scope takes all.
type tracer struct{ scope }

func (s tracer) traceArguments(arguments []ast.Expr) {
	for _, argument := range arguments {
		s.walk(argument)
		s.traceLoops(s.enclosing(argument))
	}
}

// traceWrite takes in the innermost call or statement around the target of a write.
func (s tracer) traceWrite(target ast.Expr) {
	path := s.enclosing(target)
	s.traceLoops(path)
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

// traceLoops takes in what decides how often a statement runs, and in which order.
func (s tracer) traceLoops(path []ast.Node) {
	for _, n := range path {
		switch n := n.(type) {
		case *ast.ForStmt:
			s.walkAll(n.Cond)
		case *ast.RangeStmt:
			s.walk(n.X)
			if _, isMap := core(s.TypeOf(n.X)).(*types.Map); isMap {
				s.mapLoop(n)
			}
		}
	}
}

// traceConditions takes in what decides whether a statement runs.
func (s tracer) traceConditions(path []ast.Node) {
	for _, n := range path {
		switch n := n.(type) {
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
