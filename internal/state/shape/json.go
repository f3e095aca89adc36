package shape

import (
	"bufio"
	"encoding/hex"
	"strconv"
	"strings"

	"github.com/framelock-go/framelock/internal/state/plan"
)

// deepest is how many objects deep the JSON nests. What lies deeper starts again at the top.
const deepest = 32

// printer writes each object where its home is, and a {"$ref": path} for other references to it. It
// leaves a failed write for its owner's Flush to report, and stops there.
type printer struct {
	out      *bufio.Writer
	indented bool
	failed   bool
	depth    int
}

func (d *Document) writeJSON(out *bufio.Writer, indented bool) {
	d.findHomes()
	var deeper []int
	for number := 2; number <= d.Len(); number++ {
		if d.homes[number].depth%deepest == 0 {
			deeper = append(deeper, number)
		}
	}
	p := printer{out: out, indented: indented}
	if deeper == nil {
		p.value(d.Root())
		return
	}
	p.list("{", "}", 1+len(deeper), true, func(i int) {
		if i == 0 {
			p.write(`"$state": `)
			p.value(d.Root())
			return
		}
		p.write(`"#` + strconv.Itoa(deeper[i-1]) + `": `)
		p.contents(d.homes[deeper[i-1]].from)
	})
}

func (p *printer) write(text string) {
	_, err := p.out.WriteString(text)
	p.failed = err != nil
}

func (p *printer) value(v Value) {
	switch kind := v.Type.Kind; kind {
	case Struct:
		fields := v.Type.Fields
		p.list("{", "}", len(fields), len(fields) > 4 || len(v.Type.slots) > 0 || v.Type.Depth > 1, func(i int) {
			p.write(`"` + fields[i].Name + `": `)
			p.value(v.Field(i))
		})
	case Array:
		p.elements(v)
	case String:
		p.write(plan.QuoteJSON(string(v.Text())))
	case Custom:
		p.write(`{"$custom": "` + hex.EncodeToString(v.Text()) + `"}`)
	case Address, Opaque:
		p.write("null")
	case Func, Asset:
		p.label(v)
	case Interface:
		p.held(v)
	case Pointer, Slice, Map, Unhashed:
		p.reference(v)
	default:
		p.write(plan.NumberJSON(v.Format()))
	}
}

func (p *printer) label(v Value) {
	if v.IsNil() || v.doc.Labels[v.Label()] == "" {
		p.write("null")
		return
	}
	label := v.doc.Labels[v.Label()]
	p.write(`{"$` + v.Type.Kind.String() + `": ` + plan.QuoteJSON(label[1:min(len(label), 256)]) + "}")
}

func (p *printer) held(v Value) {
	if v.IsNil() {
		p.write("null")
		return
	}
	p.write(`{"$type": ` + plan.QuoteJSON(ShortName(v.doc.Names[v.Dynamic()])) + `, "$value": `)
	p.reference(v)
	p.write("}")
}

func (p *printer) reference(v Value) {
	target := v.Target()
	h := &v.doc.homes[target.Object]
	switch {
	case target.Object == 0:
		p.contents(v)
	case h.from != v && target.Object != 1 && target.whole():
		p.write(`{"$ref": ` + plan.QuoteJSON(h.from.Path()) + "}")
	case h.from != v && v.Type.Kind == Slice:
		p.write(`{"$ref": ` + plan.QuoteJSON(target.Path()) + `, "$len": ` + strconv.Itoa(v.Len()) + "}")
	case h.from != v:
		p.write(`{"$ref": ` + plan.QuoteJSON(target.Path()) + "}")
	case h.depth%deepest == 0:
		p.write(`{"$ref": "#` + strconv.Itoa(target.Object) + `"}`)
	default:
		p.contents(v)
	}
}

// contents writes what a reference leads to, and all of its object if that is more.
func (p *printer) contents(v Value) {
	if target := v.Target(); target.Object != 0 && !target.whole() {
		all := v.doc.Whole(target.Object)
		p.write(`{"$at": ` + strconv.Itoa(target.At) + `, "$around": `)
		p.list("[", "]", all.Count, !all.Type.Kind.Scalar(), func(i int) { p.value(all.Index(i)) })
		p.write("}")
		return
	}
	if v.Type.Kind == Interface {
		v = v.Held()
		if v.Type.Kind != Pointer {
			p.value(v)
			return
		}
	}
	switch {
	case v.Type.Kind == Slice:
		p.elements(v)
	case v.IsNil():
		p.write("null")
	case v.Type.Kind == Map:
		p.entries(v)
	default:
		p.value(v.Elem(0))
	}
}

func (p *printer) elements(v Value) {
	if v.Type.Elem.Head == 0 {
		p.write(strconv.Itoa(v.Len()))
		return
	}
	p.list("[", "]", v.Len(), !v.Type.Elem.Kind.Scalar(), func(i int) { p.value(v.Elem(i)) })
}

// entries writes a map as an object if its keys are strings or scalars, and else as a list.
func (p *printer) entries(v Value) {
	fields := v.Type.Elem.Fields
	if len(fields) < 2 || fields[0].Type.Kind > String {
		p.list("[", "]", v.Len(), true, func(i int) { p.value(v.Elem(i)) })
		return
	}
	p.list("{", "}", v.Len(), true, func(i int) {
		if key := v.Elem(i).Field(0); key.Type.Kind == String {
			p.value(key)
		} else {
			p.write(`"` + key.Format() + `"`)
		}
		p.write(": ")
		p.value(v.Elem(i).Field(1))
	})
}

func (p *printer) list(opening, closing string, count int, spread bool, item func(i int)) {
	spread = spread && p.indented && count > 0
	p.write(opening)
	p.depth++
	for i := 0; i < count && !p.failed; i++ {
		if i > 0 {
			p.write(",")
		}
		if spread {
			p.newLine()
		} else if i > 0 {
			p.write(" ")
		}
		item(i)
	}
	p.depth--
	if spread {
		p.newLine()
	}
	p.write(closing)
}

func (p *printer) newLine() { p.write("\n" + strings.Repeat("  ", min(p.depth, deepest))) }
