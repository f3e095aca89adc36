package vet

import (
	"fmt"
	"go/ast"
	"go/token"
	"path/filepath"
	"slices"
	"strings"
)

const directive = "framelock:ignore"

// comment is a directive that applies to a line.
type comment struct {
	pos       token.Pos
	hasReason bool
}

func (s *source) readComments(file *ast.File) {
	var code map[int]bool
	for _, group := range file.Comments {
		for _, c := range group.List {
			words := strings.Fields(strings.TrimSuffix(c.Text[2:], "*/"))
			if len(words) == 0 || words[0] != directive {
				continue
			}
			if code == nil {
				code = s.linesOfCode(file)
			}
			target := s.lineOf(c.Pos())
			if !code[target.number] {
				target.number = s.lineOf(group.End()).number + 1
			}
			s.comments[target] = comment{c.Pos(), len(words) > 1}
		}
	}
}

func (s *source) linesOfCode(file *ast.File) map[int]bool {
	lines := map[int]bool{}
	ast.Inspect(file, func(n ast.Node) bool {
		if _, isComment := n.(*ast.CommentGroup); n == nil || isComment {
			return false
		}
		lines[s.lineOf(n.Pos()).number], lines[s.lineOf(n.End()).number] = true, true
		return true
	})
	return lines
}

func (s *source) silenced(pos token.Pos) bool { return s.comments[s.lineOf(pos)].hasReason }

// String is the same whether a package is read from its source or from the compiler's export data.
func (l line) String() string { return fmt.Sprint(filepath.Base(l.file), ":", l.number) }

func (s *source) silencedLines() (lines []string) {
	for at, c := range s.comments {
		if c.hasReason {
			lines = append(lines, at.String())
		}
	}
	slices.Sort(lines)
	return lines
}

// flag records a hazard, but only the first of its kind on a line.
func (s *scanner) flag(in *node, pos token.Pos, h hazard) {
	key := report{s.lineOf(pos), in.Key + h.Declarer, h.Kind}
	if s.silenced(pos) || s.reported[key] {
		return
	}
	s.reported[key] = true
	h.At, h.Foreign = s.position(pos), !s.own
	in.Hazards = append(in.Hazards, h)
	if c, found := s.comments[key.line]; found {
		h.At, h.Kind, h.Detail = s.position(c.pos), noReason, "//"+directive
		in.Hazards = append(in.Hazards, h)
	}
}
