package shape

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/framelock-go/framelock/internal/state/plan"
)

// Diff returns the first places, up to limit, where two states differ; all of them if limit is 0 or
// less. Those nearest the root come first, and what the hash leaves out is left out.
func Diff(a, b *Document, limit int) []plan.Difference {
	if bytes.Equal(a.hashed, b.hashed) {
		return nil
	}
	var found []plan.Difference
	p := Pairing{Differ: func(a, b Value, how Mismatch) bool {
		found = append(found, difference(a, b, how))
		return len(found) != limit
	}}
	p.Walk(a, b)
	if len(found) == 0 {
		return []plan.Difference{{Path: "value", A: "in one order", B: "in another"}}
	}
	return found
}

func difference(a, b Value, how Mismatch) plan.Difference {
	switch how {
	case OnlyInA:
		return plan.Difference{Path: a.Path(), A: a.entryText(), B: "absent"}
	case OnlyInB:
		return plan.Difference{Path: b.Path(), A: "absent", B: b.entryText()}
	case Length:
		return plan.Difference{Path: "len(" + a.Path() + ")", A: strconv.Itoa(a.Len()), B: strconv.Itoa(b.Len())}
	case Dynamic:
		return plan.Difference{Path: a.Path(), A: a.typeText(), B: b.typeText()}
	case Sharing:
		return plan.Difference{Path: a.Path(), A: a.targetText(), B: b.targetText()}
	}
	switch a.Type.Kind {
	case String:
		return plan.Difference{Path: a.Path(), A: plan.Excerpt(a.Text(), b.Text()), B: plan.Excerpt(b.Text(), a.Text())}
	case Custom:
		return plan.Difference{Path: a.Path(), A: bytesText(a.Text(), b.Text()), B: bytesText(b.Text(), a.Text())}
	}
	return plan.Difference{Path: a.Path(), A: a.summary(false), B: b.summary(false)}
}

func (v Value) entryText() string {
	value, found := v.Named("Value")
	if !found {
		return "present"
	}
	return value.summary(false)
}

func (v Value) typeText() string {
	switch {
	case v.Type.Kind != Interface:
		return "a " + v.Type.Kind.String()
	case v.IsNil():
		return "nil"
	}
	return "of type " + ShortName(v.doc.Names[v.Dynamic()])
}

// majorVersion ends an import path such as math/rand/v2, and is no part of the package's name.
var majorVersion = regexp.MustCompile(`/v[0-9]+\.`)

// ShortName returns one of Names as Go code spells it, and safe to print: "*game.Sword".
func ShortName(name string) string {
	name = majorVersion.ReplaceAllString(name[:min(len(name), 256)], ".")
	end := strings.IndexByte(name+"[", '[')
	stars := len(name) - len(strings.TrimLeft(name, "*"))
	if slash := strings.LastIndexByte(name[:end], '/'); slash >= 0 {
		name = name[:stars] + name[slash+1:]
	}
	quoted := strconv.Quote(name)
	return quoted[1 : len(quoted)-1]
}

// targetText says where a reference leads: to what has no other name, or to a named place.
func (v Value) targetText() string {
	target, path := v.Target(), v.Path()
	from := v.doc.homes[target.Object].from
	switch {
	case from.Object == v.Object && from.Path() == path:
		if target.whole() {
			return "its own"
		}
		return fmt.Sprintf("its own, from byte %d of what lies around it", target.At)
	case target.Object != 1 && target.whole():
		return "the same as " + from.Path()
	}
	return "&" + target.Path()
}

// bytesText shows what a Custom saved, from where it first differs from the other.
func bytesText(text, other []byte) string {
	from := 0
	for from < min(len(text), len(other)) && text[from] == other[from] {
		from++
	}
	return fmt.Sprintf("%d bytes with [% x] from byte %d", len(text), text[from:min(len(text), from+8)], from)
}
