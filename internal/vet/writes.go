package vet

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// This file finds writes to variables outside the state: those of a package, those that a closure
// took from a function that is no part of the step, and the receiver of a method that is the step.
// It sees through pointers held in local variables, and through calls that change an argument.

type writes struct {
	all     []write
	aliases map[*types.Var][]*types.Var // what a local pointer, slice or map may refer into
}

type write struct {
	in       *node
	pos      token.Pos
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
			return nil, false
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

func (s scope) record(pos token.Pos, v *types.Var, indirect bool, ifParam string) {
	if v != nil && v.Name() != "_" && !s.silenced(pos) {
		s.writes.all = append(s.writes.all, write{s.at, pos, v, indirect, ifParam})
	}
}

func (s scope) write(target ast.Expr) {
	v, indirect := s.base(target)
	s.record(target.Pos(), v, indirect, "")
}

func (s scope) writeThrough(value ast.Expr, ifParam string) {
	v, indirect := s.referent(value)
	s.record(value.Pos(), v, indirect, ifParam)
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
		if s.writes.aliases == nil {
			s.writes.aliases = map[*types.Var][]*types.Var{}
		}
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
	binder := ""
	if s.at != nil {
		binder = s.at.Key
	}
	s.later = append(s.later, func() {
		for _, at := range s.known(paramKey(funcKey(fn), receiver)).Writes {
			n.Hazards = append(n.Hazards, hazard{at, outsideWrite, types.ExprString(selector.X), binder})
		}
	})
	return n.Key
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
	if declarer := s.declarer(v); declarer != w.in.Key {
		s.flag(w.in, w.pos, hazard{Kind: outsideWrite, Detail: v.Name(), Unless: declarer})
	}
	if !w.indirect {
		return
	}
	if key := s.params[v]; key != "" {
		s.node(key).Writes = append(s.node(key).Writes, s.position(w.pos))
	}
	for _, other := range s.writes.aliases[v] {
		s.blame(w, other, seen)
	}
}
