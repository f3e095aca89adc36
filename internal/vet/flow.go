package vet

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"
)

// This file finds what a call through a value may run. A variable, a field or a result gets an edge
// to every function that is ever stored in it, and an interface's method one to every method that fits.

// holdsFuncs does not look into structs, whose fields are nodes of their own. A snapshot.Rule counts as
// a function, since it has to be traced in the same way.
func holdsFuncs(t types.Type) bool {
	for range 8 { // type T []T has no end
		if isNamed(t, library+"snapshot", "Rule") {
			return true
		}
		switch u := t.Underlying().(type) {
		case *types.Signature:
			return true
		case *types.Tuple:
			return slices.ContainsFunc(slices.Collect(u.Variables()), func(v *types.Var) bool { return holdsFuncs(v.Type()) })
		case interface{ Elem() types.Type }:
			t = u.Elem()
		default:
			return false
		}
	}
	return false
}

func (s *scanner) link(from string, to ...string) {
	s.node(from).Edges = append(s.node(from).Edges, to...)
}

func (s scope) flow(into string, value ast.Expr) {
	if t := s.TypeOf(value); t != nil && holdsFuncs(t) && !s.silenced(value.Pos()) {
		keys := s.sources(value)
		s.link(into, keys...)
		if isRoot(into) {
			s.noteSites(s.node(into), value.Pos(), keys)
		}
	}
}

func (s scope) assign(targets, values []ast.Expr) {
	if len(values) == 0 {
		return
	}
	for i, target := range targets {
		value := values[min(i, len(values)-1)]
		if t := s.TypeOf(target); t != nil && holdsFuncs(t) {
			for _, holder := range s.sources(target) {
				s.flow(holder, value)
			}
		}
		s.alias(target, value)
	}
}

func (s scope) fields(literal *ast.CompositeLit) {
	fields, ok := pointee(s.TypeOf(literal)).Underlying().(*types.Struct)
	if !ok {
		return
	}
	for i, value := range literal.Elts {
		field := fields.Field(i)
		if pair, keyed := value.(*ast.KeyValueExpr); keyed {
			field, value = s.Uses[pair.Key.(*ast.Ident)].(*types.Var), pair.Value
		}
		if holdsFuncs(field.Type()) {
			s.flow(s.fieldKey(s.TypeOf(literal), field, literal.Pos()), value)
		}
	}
}

// sources returns the nodes that the functions in a value may come from.
func (s scope) sources(e ast.Expr) (keys []string) {
	switch e := ast.Unparen(e).(type) {
	case *ast.FuncLit:
		return []string{s.literalKey(e)}
	case *ast.Ident:
		switch obj := s.ObjectOf(e).(type) {
		case *types.Func:
			return []string{s.storedFunc(e, obj)}
		case *types.Var:
			return []string{s.varKey(obj)}
		}
	case *ast.SelectorExpr:
		if selection := s.Selections[e]; selection != nil && selection.Kind() == types.MethodVal {
			return []string{s.boundMethod(e, selection.Obj().(*types.Func))}
		}
		if field, ok := s.Uses[e.Sel].(*types.Var); ok && field.IsField() {
			return []string{s.fieldKey(s.holderOf(e), field, e.Pos())}
		}
		return s.sources(e.Sel)
	case *ast.CompositeLit:
		return s.allSources(e.Elts)
	case *ast.CallExpr:
		fn := typeutil.StaticCallee(s.Info, e)
		if fn != nil && makesRule(fn) {
			return []string{s.ruleNode(e, fn)}
		}
		if fn != nil {
			keys = append(keys, resultKey(funcKey(fn)))
		}
		return append(keys, s.allSources(e.Args)...) // for append, conversions and wrappers
	case *ast.KeyValueExpr:
		return s.sources(e.Value)
	case *ast.IndexListExpr:
		return s.sources(e.X)
	default:
		if inner := operand(e); inner != nil {
			return s.sources(inner)
		}
	}
	return nil
}

func (s scope) allSources(values []ast.Expr) (keys []string) {
	for _, value := range values {
		if pair, ok := value.(*ast.KeyValueExpr); ok {
			value = pair.Value
		}
		if t := s.TypeOf(value); t != nil && holdsFuncs(t) {
			keys = append(keys, s.sources(value)...)
		}
	}
	return keys
}

// operand returns the x of x[i], x[i:j], *x, &x or x.(T).
func operand(e ast.Expr) ast.Expr {
	switch e := e.(type) {
	case *ast.IndexExpr:
		return e.X
	case *ast.SliceExpr:
		return e.X
	case *ast.StarExpr:
		return e.X
	case *ast.UnaryExpr:
		return e.X
	case *ast.TypeAssertExpr:
		return e.X
	}
	return nil
}

// storedFunc gives a known hazard a node of its own, for var now = time.Now.
func (s scope) storedFunc(name *ast.Ident, fn *types.Func) string {
	k, found := knownHazard(fn)
	if !found {
		return s.funcNode(fn)
	}
	n := s.node(s.position(name.Pos()).String() + "#stored")
	s.flag(n, name.Pos(), hazard{Kind: k, Detail: fn.Pkg().Name() + "." + shortName(fn)})
	return n.Key
}

// funcNode returns the key of a function. For an interface's method it makes a node that dispatches.
func (s scope) funcNode(fn *types.Func) string {
	key, recv := funcKey(fn), fn.Signature().Recv()
	if recv == nil || !types.IsInterface(recv.Type()) {
		return key
	}
	module := ""
	if s.isStandard(fn) { // every package has an Error or a String, and the game will not meet most
		module = s.module
		key += " in " + module
	}
	if n := s.node(key); len(n.Calls) == 0 {
		n.Calls = []dispatch{{fn.Name(), signatureOf(fn.Origin()), methodNames(recv.Type()), module}}
	}
	return key
}

// signatureOf spells out the types of a method, or gives "" if they depend on type parameters.
func signatureOf(fn *types.Func) (text string) {
	if named, ok := types.Unalias(pointee(fn.Signature().Recv().Type())).(*types.Named); ok && named.TypeParams().Len() > 0 {
		return ""
	}
	for _, list := range []*types.Tuple{fn.Signature().Params(), fn.Signature().Results()} {
		for v := range list.Variables() {
			text += spelling(v.Type()) + ","
		}
		text += ";"
	}
	return text
}

// spelling is equal for identical types. Aliases give one type many names, so it goes into no detail
// beyond a named type and the pointers, slices and the like around it.
func spelling(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		return t.Obj().Name()
	case *types.Basic:
		return types.Typ[t.Kind()].Name()
	case interface{ Elem() types.Type }:
		return "*" + spelling(t.Elem())
	}
	return "?"
}

func methodNames(t types.Type) (names []string) {
	for _, selection := range typeutil.IntuitiveMethodSet(t, nil) {
		names = append(names, selection.Obj().Name())
	}
	return names
}

// methods lists those of the package's concrete types, with the ones that they embed.
func (s *scanner) methods() (all []method) {
	scope := s.pass.Pkg.Scope()
	for _, name := range scope.Names() {
		declared, ok := scope.Lookup(name).(*types.TypeName)
		if !ok || types.IsInterface(declared.Type()) {
			continue
		}
		siblings := methodNames(declared.Type())
		for _, selection := range typeutil.IntuitiveMethodSet(declared.Type(), nil) {
			fn := selection.Obj().(*types.Func).Origin()
			all = append(all, method{funcKey(fn), fn.Name(), signatureOf(fn), siblings})
		}
	}
	return all
}

// arguments lets functions flow into the callee's parameters. The standard library's source is not
// searched, so the methods that it may call back are reached from here.
func (s scope) arguments(call *ast.CallExpr, fn *types.Func) {
	params := fn.Signature().Params()
	standard := s.isStandard(fn)
	for i, argument := range call.Args {
		if params.Len() == 0 {
			return
		}
		i = min(i, params.Len()-1)
		if !standard {
			s.values.pass(paramKey(funcKey(fn), i), argument)
			s.flow(paramKey(funcKey(fn), i), argument)
			continue
		}
		var wanted []string
		if pathOf(fn) == "fmt" {
			wanted = []string{"Error", "Format", "String"}
		} else if t := params.At(i).Type(); types.IsInterface(t) {
			wanted = methodNames(t)
		}
		if t := s.TypeOf(argument); len(wanted) > 0 && !types.IsInterface(t) {
			for selection := range types.NewMethodSet(t).Methods() {
				if slices.Contains(wanted, selection.Obj().Name()) {
					s.reach(argument.Pos(), funcKey(selection.Obj().(*types.Func)))
				}
			}
		}
	}
}

func (s *scanner) isStandard(fn *types.Func) bool {
	return s.summaryOf(fn) == nil && fn.Pkg() != s.pass.Pkg
}
