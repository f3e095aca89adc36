package vet

import (
	"fmt"
	"go/token"
	"path/filepath"
	"slices"
	"strings"
)

// This file reports what lies in a dependency at the game's own line that leads there, once for each
// such line. A user can change that line or silence it, and can do neither in the dependency.

// beyond is what one node leads to, without coming back to the game's own code.
type beyond struct {
	entry    string // the first function on the way
	findings []Finding
	topics   []string
}

func (s *search) dependencyFindings() (found []Finding) {
	known := map[string]beyond{}
	reported := map[token.Position]bool{}
	for _, v := range s.reached {
		if isRoot(v.Key) && len(v.Sites) == 0 { // the game itself is a dependency's
			found = append(found, s.beyond(v.Key).findings...)
		}
		for _, from := range v.Sites {
			there, ok := known[from.To]
			if !ok {
				there = s.beyond(from.To)
				known[from.To] = there
			}
			line := token.Position{Filename: from.At.Filename, Line: from.At.Line}
			if len(there.findings) > 0 && !reported[line] {
				reported[line] = true
				found = append(found, Finding{
					At: from.At, Problem: there.summary(), Path: "reached by " + strings.Join(v.path, " > "),
					Inside: there.findings, id: "dependency",
				})
			}
		}
	}
	return found
}

func (s *search) beyond(key string) (b beyond) {
	seen := map[string]bool{}
	for queue := []string{key}; len(queue) > 0; queue = queue[1:] {
		v := s.visits[queue[0]]
		if seen[queue[0]] || v == nil || v.Own && v.Name != "" {
			continue
		}
		seen[v.Key] = true
		if b.entry == "" {
			b.entry = v.Name
		}
		for _, h := range v.live {
			if h.Foreign {
				b.findings = append(b.findings, v.finding(h))
				b.topics = append(b.topics, topics[h.Kind])
			}
		}
		queue = append(queue, v.next...)
	}
	slices.Sort(b.topics)
	b.findings, b.topics = distinct(b.findings), slices.Compact(b.topics)
	return b
}

func (b beyond) summary() string {
	if len(b.findings) == 1 {
		f := b.findings[0]
		return fmt.Sprintf("%s leads into a dependency, to %s:%d: %s", b.entry, filepath.Base(f.At.Filename), f.At.Line, f.Problem)
	}
	return fmt.Sprintf("%s leads into a dependency, to %d findings on %s; keep the call out of the step, or silence it if none that \"framelock vet -v\" lists can change the state",
		b.entry, len(b.findings), strings.Join(b.topics, ", "))
}
