package project

import (
	"flag"
	"fmt"
	"go/types"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"
)

var record = flag.Bool("record", false, "add new exported names to api.txt, and write the modes' methods again")

const apiFile = root + "/api.txt"

func TestTheRecordedAPIStays(t *testing.T) {
	content, err := os.ReadFile(apiFile)
	require.NoError(t, err)
	recorded := strings.FieldsFunc(string(content), func(r rune) bool { return r == '\n' || r == '\r' })
	present := exported(t)
	for _, line := range recorded {
		if !slices.Contains(present, line) {
			t.Errorf("this breaks released programs, which may use: %s", line)
		}
	}
	added := slices.DeleteFunc(slices.Clone(present), func(line string) bool { return slices.Contains(recorded, line) })
	if *record && !t.Failed() {
		require.NoError(t, os.WriteFile(apiFile, []byte(strings.Join(present, "\n")+"\n"), 0o644))
		return
	}
	assert.Empty(t, added, "an exported name is for ever; if these are meant to be, run: go test ./internal/testkit/project -record")
}

// exported returns a line for each thing that a program outside the module can depend on.
func exported(t *testing.T) (lines []string) {
	var public []string
	for _, p := range all(t) {
		if p.Name != "main" && !strings.Contains(p.PkgPath, "/internal") && !strings.Contains(p.PkgPath, "/examples") {
			public = append(public, p.PkgPath)
		}
	}
	typed, err := packages.Load(&packages.Config{Dir: root, Mode: packages.NeedName | packages.NeedTypes}, public...)
	require.NoError(t, err)
	for _, p := range typed {
		require.Empty(t, p.Errors)
		name, _ := folder(p.PkgPath)
		for _, member := range p.Types.Scope().Names() {
			if object := p.Types.Scope().Lookup(member); object.Exported() {
				for _, line := range describe(object) {
					lines = append(lines, name+": "+line)
				}
			}
		}
	}
	slices.Sort(lines)
	return lines
}

func spell(t types.Type) string { return types.TypeString(t, (*types.Package).Name) }

func describe(object types.Object) []string {
	switch o := object.(type) {
	case *types.Const:
		return []string{fmt.Sprintf("const %s %s = %s", o.Name(), spell(o.Type()), o.Val().ExactString())}
	case *types.Func:
		return []string{"func " + o.Name() + signature(o)}
	case *types.TypeName:
		return describeType(o)
	}
	return []string{fmt.Sprintf("var %s %s", object.Name(), spell(object.Type()))}
}

// signature leaves out the parameters' names, which may change.
func signature(f *types.Func) string {
	s := f.Signature()
	list := func(tuple *types.Tuple) string {
		var parts []string
		for v := range tuple.Variables() {
			parts = append(parts, spell(v.Type()))
		}
		return strings.Join(parts, ", ")
	}
	text := ""
	for parameter := range s.TypeParams().TypeParams() {
		text += fmt.Sprintf("[%s %s]", parameter, spell(parameter.Constraint()))
	}
	if text += "(" + list(s.Params()); s.Variadic() {
		text += "..."
	}
	return strings.TrimSuffix(text+") ("+list(s.Results())+")", " ()")
}

func describeType(o *types.TypeName) (lines []string) {
	_, name, _ := strings.Cut(spell(o.Type()), ".")
	switch u := o.Type().Underlying().(type) {
	case *types.Struct:
		lines = append(lines, "type "+name+" struct")
		for field := range u.Fields() {
			if field.Exported() {
				lines = append(lines, fmt.Sprintf("field %s.%s %s", o.Name(), field.Name(), spell(field.Type())))
			}
		}
	case *types.Interface:
		line := "type " + name + " interface"
		if o.Name() != "Session" { // users implement the others, so one more method is a break
			line += fmt.Sprintf(" of %d methods", u.NumMethods())
		}
		lines = append(lines, line)
	case *types.Signature:
		lines = append(lines, "type "+name+" func")
	default:
		lines = append(lines, "type "+name+" "+spell(u))
	}
	if types.Comparable(o.Type()) && !types.IsInterface(o.Type()) && usedByValue(o) {
		lines = append(lines, "type "+o.Name()+" is comparable")
	}
	return append(lines, methods(o)...)
}

// usedByValue reports whether a type's methods, those that decode into it aside, take it by value.
func usedByValue(o *types.TypeName) bool {
	byValue := types.NewMethodSet(o.Type())
	for method := range types.NewMethodSet(types.NewPointer(o.Type())).Methods() {
		if f := method.Obj(); byValue.Lookup(f.Pkg(), f.Name()) == nil && !strings.HasPrefix(f.Name(), "Unmarshal") {
			return false
		}
	}
	return true
}

func methods(o *types.TypeName) (lines []string) {
	byValue := types.NewMethodSet(o.Type())
	set := types.NewMethodSet(types.NewPointer(o.Type()))
	if types.IsInterface(o.Type()) {
		set = byValue
	}
	for method := range set.Methods() {
		f, receiver := method.Obj().(*types.Func), "*"+o.Name()
		if byValue.Lookup(f.Pkg(), f.Name()) != nil {
			receiver = o.Name()
		}
		if f.Exported() {
			lines = append(lines, fmt.Sprintf("method (%s) %s%s", receiver, f.Name(), signature(f)))
		}
	}
	return lines
}
