package vet

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
)

// scanner builds the summary of one package.
type scanner struct {
	*source
	imported *graph
	module   string
	own      bool // the package is of the module being checked
	nodes    map[string]*node
	reported map[report]bool

	params map[*types.Var]string // the key of each parameter
	bodies []body                // every function, outer before inner
	writes writes
	values values
	games  []game
	shapes map[string]shape
	later  []func() // what needs the whole package scanned first
}

// body is the extent of a function, with its parameters.
type body struct {
	key string
	ast.Node
}

type report struct {
	line
	key  string
	kind kind
}

func scan(pass *analysis.Pass, imported *graph) *summary {
	s := &scanner{
		source: newSource(pass), imported: imported, own: !isLibrary(pass.Pkg.Path()),
		nodes: map[string]*node{}, reported: map[report]bool{},
		params: map[*types.Var]string{}, writes: newWrites(), values: newValues(), shapes: map[string]shape{},
	}
	if pass.Module != nil {
		s.module = pass.Module.Path
		s.own = s.own && pass.Module.Version == ""
	}
	files := slices.DeleteFunc(slices.Clone(pass.Files), func(file *ast.File) bool {
		return strings.HasSuffix(s.position(file.Pos()).Filename, "_test.go")
	})
	for _, file := range files { // what one file needs to know of another
		s.readComments(file)
		s.noteAccessors(file)
	}
	for _, file := range files {
		s.file(file)
	}
	s.settleWrites()
	s.settleValues()
	for _, finish := range s.later {
		finish()
	}
	return s.summary()
}

func (s *scanner) summary() *summary {
	out := &summary{Path: s.pass.Pkg.Path(), Module: s.module, Own: s.own, Depth: len(s.imported.Packages)}
	trusted := isLibrary(out.Path)
	if !trusted {
		out.Methods, out.Games, out.Silenced = s.methods(), s.games, s.silencedLines()
		for _, key := range slices.Sorted(maps.Keys(s.shapes)) {
			out.Shapes = append(out.Shapes, s.shapes[key])
		}
	}
	for _, key := range slices.Sorted(maps.Keys(s.nodes)) {
		n := s.nodes[key]
		if trusted { // all that matters of it is which arguments it changes
			n = &node{Key: key, Writes: n.Writes}
		}
		slices.Sort(n.Edges)
		slices.Sort(n.Setup)
		slices.Sort(n.Reads)
		n.Edges, n.Setup, n.Reads = slices.Compact(n.Edges), slices.Compact(n.Setup), slices.Compact(n.Reads)
		if !n.isEmpty() {
			out.Nodes = append(out.Nodes, n)
		}
	}
	return out
}

// summaryOf returns what is known of an imported package, or nil for the standard library and this package.
func (s *scanner) summaryOf(obj types.Object) *summary {
	if i, found := s.imported.find(pathOf(obj)); found {
		return s.imported.Packages[i]
	}
	return nil
}

// owns reports whether the module being checked declares the object.
func (s *scanner) owns(obj types.Object) bool {
	if other := s.summaryOf(obj); other != nil {
		return other.Own
	}
	return s.own && obj.Pkg() == s.pass.Pkg
}

func (s *scanner) node(key string) *node {
	if s.nodes[key] == nil {
		s.nodes[key] = &node{Key: key}
	}
	return s.nodes[key]
}

// known returns a node that this package or an imported one declares.
func (s *scanner) known(key string) node {
	n := s.imported.lookup(key)
	if own := s.nodes[key]; own != nil {
		n.add(own)
	}
	return n
}

func (s *scanner) file(file *ast.File) {
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			fn := s.Defs[decl.Name].(*types.Func)
			s.function(funcKey(fn), fn.Pkg().Name()+"."+shortName(fn), decl, fn.Signature(), decl.Body)
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				if spec, ok := spec.(*ast.ValueSpec); ok {
					s.packageValues(spec)
				}
			}
		}
	}
}

func (s *scanner) function(key, name string, whole ast.Node, signature *types.Signature, block *ast.BlockStmt) {
	s.node(key).Name, s.node(key).Own = name, s.own
	s.bodies = append(s.bodies, body{key, whole})
	if recv := signature.Recv(); recv != nil {
		s.params[recv] = paramKey(key, receiver)
	}
	for i := range signature.Params().Len() {
		param := signature.Params().At(i)
		if s.params[param] = paramKey(key, i); holdsFuncs(param.Type()) {
			s.node(s.params[param]).Owner = key
		}
	}
	if block != nil {
		scope{s, s.node(key), signature}.walk(block)
	}
}

func (s *scanner) packageValues(spec *ast.ValueSpec) {
	scope{scanner: s}.assign(expressions(spec.Names), spec.Values)
	for i, name := range spec.Names {
		if len(spec.Values) > 0 && s.Defs[name] != nil {
			s.valueScope(s.Defs[name], "").walk(spec.Values[min(i, len(spec.Values)-1)])
		}
	}
}

func expressions(names []*ast.Ident) (list []ast.Expr) {
	for _, name := range names {
		list = append(list, name)
	}
	return list
}

// declarer returns the key of the function that declares a variable, or "" for a package's.
func (s *scanner) declarer(v *types.Var) string {
	if !isGlobal(v) {
		for _, b := range slices.Backward(s.bodies) {
			if b.Pos() <= v.Pos() && v.Pos() < b.End() {
				return b.key
			}
		}
	}
	return ""
}

// Keys are the same whether a package is read from its source or from the compiler's export data.

const receiver = -1

func funcKey(fn *types.Func) string          { return fn.Origin().FullName() }
func paramKey(function string, i int) string { return fmt.Sprint(function, "#", i) }
func resultKey(function string) string       { return function + "#result" }

func isGlobal(obj types.Object) bool {
	if v, ok := obj.(*types.Var); ok && v.Parent() == nil { // a field, or the stand-in for a package's variable
		return v.Kind() == types.PackageVar && v.Name() != "_"
	}
	return obj.Pkg() != nil && obj.Parent() == obj.Pkg().Scope()
}

func (s *source) literalKey(literal *ast.FuncLit) string { return s.position(literal.Pos()).String() }

func (s *scanner) varKey(v *types.Var) string {
	switch {
	case isGlobal(v):
		return pathOf(v) + "." + v.Name()
	case v.IsField():
		n := s.node(s.placeKey(v.Origin()))
		n.Field, n.Own = true, s.owns(v)
		return n.Key
	}
	return cmp.Or(s.params[v], s.position(v.Pos()).String())
}

func (s *source) placeKey(obj types.Object) string {
	at := s.position(obj.Pos())
	return fmt.Sprint(pathOf(obj), "/", filepath.Base(at.Filename), ":", at.Line, ".", obj.Name())
}
