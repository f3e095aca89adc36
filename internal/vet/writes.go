package vet

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"
)

// This file finds writes to variables outside the state: those of a package, those that a closure
// took from a function that is no part of the step, and the receiver of a method that is the step.
// It sees through pointers held in local variables, through calls that change an argument, and
// through functions that return a package variable.

type writes struct {
	all      []write
	aliases  map[*types.Var][]*types.Var // what a local pointer, slice or map may refer into
	standIns map[string]*types.Var       // for other packages' variables, which may have no name outside them
}

func newWrites() writes {
	return writes{aliases: map[*types.Var][]*types.Var{}, standIns: map[string]*types.Var{}}
}

type write struct {
	in       *node
	target   ast.Expr
	base     *types.Var
	indirect bool   // to what base refers to, and not to base itself
	ifParam  string // it happens only if the callee writes through this parameter
}

// base returns the variable that an expression starts from, and whether a pointer, a slice or a map
// lies on the way from it.
func (s *scanner) base(e ast.Expr) (v *types.Var, indirect bool) {
	var inner ast.Expr
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		v, _ = s.ObjectOf(e).(*types.Var)
		return v, false
	case *ast.SelectorExpr:
		selection := s.Selections[e]
		if selection == nil {
			return s.base(e.Sel)
		}
		v, indirect = s.base(e.X)
		return v, indirect || selection.Indirect()
	case *ast.CallExpr:
		if !s.Types[e.Fun].IsType() {
			return s.accessed(e), false
		}
		return s.base(e.Args[0])
	default:
		if inner = operand(e); inner == nil {
			return nil, false
		}
	}
	v, indirect = s.base(inner)
	_, address := ast.Unparen(e).(*ast.UnaryExpr)
	return v, indirect || !address && isReference(s.TypeOf(inner))
}

// noteAccessors finds the functions that return a way to a variable of their package, such as input.Current.
func (s *scanner) noteAccessors(file *ast.File) {
	for _, decl := range file.Decls {
		function, ok := decl.(*ast.FuncDecl)
		if !ok || function.Body == nil || len(function.Body.List) == 0 {
			continue
		}
		last, ok := function.Body.List[len(function.Body.List)-1].(*ast.ReturnStmt)
		if !ok || len(last.Results) != 1 || !isReference(s.TypeOf(last.Results[0])) {
			continue
		}
		if v, _ := s.base(last.Results[0]); v != nil && isGlobal(v) && v.Pkg() == s.pass.Pkg {
			s.node(funcKey(s.Defs[function.Name].(*types.Func))).Returns = v.Name()
		}
	}
}

// accessed returns the package variable that a call gives a way to, or nil.
func (s *scanner) accessed(call *ast.CallExpr) *types.Var {
	fn := typeutil.StaticCallee(s.Info, call)
	if fn == nil || !isReference(s.TypeOf(call)) {
		return nil
	}
	if fn.Pkg() == s.pass.Pkg {
		v, _ := fn.Pkg().Scope().Lookup(s.node(funcKey(fn)).Returns).(*types.Var)
		return v
	}
	name := s.imported.lookup(funcKey(fn)).Returns
	if name == "" {
		return nil
	}
	key := pathOf(fn) + "." + name
	if s.writes.standIns[key] == nil {
		s.writes.standIns[key] = types.NewVar(token.NoPos, fn.Pkg(), name, s.TypeOf(call))
	}
	return s.writes.standIns[key]
}

func isReference(t types.Type) bool {
	switch core(t).(type) {
	case *types.Pointer, *types.Slice, *types.Map:
		return true
	}
	return false
}

// referent is base for what a value refers to, or for the value if it has to be addressed first.
func (s *scanner) referent(e ast.Expr) (v *types.Var, indirect bool) {
	v, indirect = s.base(e)
	switch ast.Unparen(e).(type) {
	case *ast.UnaryExpr, *ast.SliceExpr:
		return v, indirect
	}
	return v, indirect || isReference(s.TypeOf(e)) || types.IsInterface(s.TypeOf(e))
}

func (s scope) record(target ast.Expr, v *types.Var, indirect bool, ifParam string) {
	if v != nil && v.Name() != "_" && !s.silenced(target.Pos()) {
		s.writes.all = append(s.writes.all, write{s.at, target, v, indirect, ifParam})
	}
}

func (s scope) write(target ast.Expr) {
	v, indirect := s.base(target)
	s.record(target, v, indirect, "")
}

func (s scope) writeThrough(value ast.Expr, ifParam string) {
	v, indirect := s.referent(value)
	s.record(value, v, indirect, ifParam)
}

func (s scope) alias(target, value ast.Expr) {
	name, ok := target.(*ast.Ident)
	if !ok {
		return
	}
	local, ok := s.ObjectOf(name).(*types.Var)
	if !ok || isGlobal(local) || !isReference(local.Type()) {
		return
	}
	// The address of a part of a parameter that was passed by value leads nowhere outside.
	if v, indirect := s.referent(value); v != nil && (indirect || s.params[v] == "") {
		s.writes.aliases[local] = append(s.writes.aliases[local], v)
	}
}

func (s scope) changedArguments(call *ast.CallExpr, fn *types.Func) {
	first, arguments := 0, call.Args
	if selector, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok && fn.Signature().Recv() != nil {
		if first = receiver; s.Selections[selector].Kind() == types.MethodVal {
			arguments = append([]ast.Expr{selector.X}, arguments...)
		}
	}
	if first == receiver && len(arguments) > 0 && !s.isStandard(fn) {
		s.values.pass(paramKey(funcKey(fn), receiver), arguments[0])
	}
	if knownWriter(fn) && len(arguments) > 0 {
		s.writeThrough(arguments[0], "")
	}
	if s.isStandard(fn) {
		return
	}
	for i, argument := range arguments {
		// A struct that is passed by value is often given fresh slices before they are written.
		if first+i == receiver || isReference(s.TypeOf(argument)) {
			s.writeThrough(argument, paramKey(funcKey(fn), first+i))
		}
	}
}

// boundMethod returns a node for x.method as a value. What the method writes to x outlives the
// step, unless the step itself bound it.
func (s scope) boundMethod(selector *ast.SelectorExpr, fn *types.Func) string {
	n := s.node(s.position(selector.Sel.Pos()).String() + "#bound")
	n.Edges = append(n.Edges, s.funcNode(fn))
	if v, _ := s.base(selector.X); v != nil && !v.IsField() {
		s.values.want(v)
		s.later = append(s.later, func() { n.Setup = append(n.Setup, s.receiverValues(selector, fn, v)...) })
	}
	binder := ""
	if s.at != nil {
		binder = s.at.Key
	}
	s.later = append(s.later, func() {
		for _, at := range s.known(paramKey(funcKey(fn), receiver)).Writes {
			n.Hazards = append(n.Hazards, hazard{
				At: at, Kind: outsideWrite, Detail: types.ExprString(selector.X), Foreign: !s.owns(fn), Declarer: binder,
			})
		}
	})
	return n.Key
}

// receiverValues returns the values of v that a method reads, if it is bound to v or to a part of it.
func (s *scanner) receiverValues(selector *ast.SelectorExpr, fn *types.Func, v *types.Var) (keys []string) {
	if s.objectOf(selector.X) != v || len(s.Selections[selector].Index()) > 1 || types.IsInterface(v.Type()) {
		return s.valueKeys(v, s.firstField(selector.X, v))
	}
	for _, field := range s.known(funcKey(fn)).Reads {
		keys = append(keys, s.valueKeys(v, field)...)
	}
	return keys
}

// settleWrites repeats until no call is newly found to change an argument.
func (s *scanner) settleWrites() {
	for before := -1; before != len(s.writes.all); {
		before = len(s.writes.all)
		s.writes.all = slices.DeleteFunc(s.writes.all, func(w write) bool {
			happens := w.ifParam == "" || len(s.known(w.ifParam).Writes) > 0
			if happens {
				s.blame(w, w.base, map[*types.Var]bool{})
			}
			return happens
		})
	}
}

func (s *scanner) blame(w write, v *types.Var, seen map[*types.Var]bool) {
	if seen[v] {
		return
	}
	seen[v] = true
	s.values.noteWrite(v, w)
	if declarer := s.declarer(v); declarer != w.in.Key {
		s.flag(w.in, w.target.Pos(), hazard{Kind: outsideWrite, Detail: v.Name(), Declarer: declarer})
		if declarer != "" {
			s.capturedWrite(w, v, declarer)
		}
	}
	if !w.indirect {
		return
	}
	if key := s.params[v]; key != "" {
		s.node(key).Writes = append(s.node(key).Writes, s.position(w.target.Pos()))
	}
	for _, other := range s.writes.aliases[v] {
		s.blame(w, other, seen)
	}
}
