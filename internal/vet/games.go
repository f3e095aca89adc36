package vet

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

// This file finds the games, and the rules in their Game.Snapshot. Games are told apart by the type of
// their state, so one with snapshot.Floats excuses no other.

// game is the first mention of a match.Game in a package.
type game struct {
	State string // the key of its state's shape, or generic
	Name  string // of that type
	At    token.Position
}

// generic stands for every state whose type depends on a type parameter.
const generic = "?"

// roots are the fields of match.Game that every peer must run alike. The checks of an authority are not
// among them, as it alone runs those.
var roots = []string{"Step", "Init", "Predict", "Restored", "Snapshot"}

func rootKey(state, field string) string { return "Game[" + state + "]." + field }

func isRoot(key string) bool { return strings.HasPrefix(key, "Game[") }

// gameOf notes a game, if that is what the type is, and returns the key of its state.
func (s *scanner) gameOf(t types.Type, pos token.Pos) (state string, isGame bool) {
	if t == nil || !isNamed(pointee(t), library+"match", "Game") {
		return "", false
	}
	arguments := types.Unalias(pointee(t)).(*types.Named).TypeArgs()
	g := game{State: generic, At: s.position(pos)}
	if arguments.Len() > 0 && !strings.Contains(s.typeKey(arguments.At(0)), generic) {
		g.State, g.Name = s.describe(arguments.At(0)), typeName(arguments.At(0))
	}
	if !slices.ContainsFunc(s.games, func(other game) bool { return other.State == g.State }) {
		s.games = append(s.games, g)
	}
	return g.State, true
}

func (s *scanner) noteGame(e ast.Expr) { s.gameOf(s.TypeOf(e), e.Pos()) }

// fieldKey is varKey for a field of a struct that may be a game.
func (s *scanner) fieldKey(holder types.Type, field *types.Var, pos token.Pos) string {
	if slices.Contains(roots, field.Name()) {
		if state, isGame := s.gameOf(holder, pos); isGame {
			return rootKey(state, field.Name())
		}
	}
	return s.varKey(field)
}

// holderOf returns the struct that declares the field in x.field, which x may embed.
func (s *source) holderOf(e *ast.SelectorExpr) types.Type {
	selection := s.Selections[e]
	t, way := selection.Recv(), selection.Index()
	for _, i := range way[:len(way)-1] {
		t = pointee(t).Underlying().(*types.Struct).Field(i).Type()
	}
	return t
}

// rule is a snapshot.Rule: the function that made it, and one type that it names.
type rule struct {
	Maker      string
	Type, Name string // the key of its shape, and its name
	At         token.Position
}

func makesRule(fn *types.Func) bool {
	return pathOf(fn) == library+"snapshot" && among(shortName(fn), "Floats Unhashed Types Asset Custom")
}

func (s scope) ruleNode(call *ast.CallExpr, fn *types.Func) string {
	n := s.node(fmt.Sprint(s.position(call.Lparen), "#rule"))
	n.Rules = nil
	made := rule{Maker: fn.Name(), At: s.position(call.Pos())}
	switch fn.Name() {
	case "Floats":
		n.Rules = append(n.Rules, made)
	case "Types":
		for _, value := range call.Args {
			made.Type, made.Name = s.describe(types.Default(s.TypeOf(value))), typeName(s.TypeOf(value))
			n.Rules = append(n.Rules, made)
		}
	default:
		made.Type = s.typeKey(s.typeArgument(call))
		n.Rules = append(n.Rules, made)
	}
	if fn.Name() == "Custom" && len(call.Args) > 0 { // what it saves is hashed
		s.flow(n.Key, call.Args[0])
	}
	return n.Key
}

// typeArgument returns the first one of a call of a generic function, written or inferred.
func (s *source) typeArgument(call *ast.CallExpr) (argument types.Type) {
	callee := typeutil.Callee(s.Info, call)
	ast.Inspect(call.Fun, func(n ast.Node) bool {
		if name, ok := n.(*ast.Ident); ok && s.Uses[name] == callee {
			argument = s.Instances[name].TypeArgs.At(0)
		}
		return argument == nil
	})
	return argument
}

// games returns each game once, at its first mention in the package that the others import.
func (g *graph) games() (all []game) {
	packages := slices.Clone(g.Packages)
	slices.SortStableFunc(packages, func(a, b *summary) int { return a.Depth - b.Depth })
	for _, s := range packages {
		for _, found := range s.Games {
			if !slices.ContainsFunc(all, func(other game) bool { return other.State == found.State }) {
				all = append(all, found)
			}
		}
	}
	return all
}

// rules returns those of a game. A generic function may have made any game, and given it any rule.
func (g *graph) rules(of game, all []game) (rules []rule) {
	var places []string
	for _, other := range all {
		if other.State == of.State || other.State == generic || of.State == generic {
			places = append(places, rootKey(other.State, "Snapshot"))
		}
	}
	stored := g.stored(places...)
	for _, key := range slices.Sorted(maps.Keys(stored)) {
		rules = append(rules, stored[key].Rules...)
	}
	return rules
}

func hasRule(rules []rule, maker, shape string) bool {
	return slices.ContainsFunc(rules, func(r rule) bool { return r.Maker == maker && r.Type == shape })
}
