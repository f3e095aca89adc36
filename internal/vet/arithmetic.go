package vet

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

func isBasic(t types.Type, info types.BasicInfo) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&info != 0
}

func isFloat(t types.Type) bool { return isBasic(t, types.IsFloat|types.IsComplex) }

func (s scope) arithmetic(pos token.Pos, op token.Token, x, y ast.Expr, constant bool) {
	if op < token.ADD || op > token.QUO {
		return
	}
	t := s.TypeOf(x)
	if (op == token.MUL || op == token.QUO) && (s.isPlain(x) && op == token.MUL || s.isPlain(y)) {
		op = token.ADD // scaling is as harmless to a Fixed as adding
	}
	if param, ok := types.Unalias(t).(*types.TypeParam); ok && !s.silenced(pos) {
		n := s.node(s.typeParamKey(param))
		n.Operators = append(n.Operators, op)
	}
	if k, found := operatorHazard(t, op); found && (k != floats || !constant) {
		detail := "float arithmetic"
		if k != floats {
			detail = types.ExprString(&ast.BinaryExpr{X: x, Op: op, Y: y})
		}
		s.report(pos, k, detail)
	}
}

// compound judges the arithmetic in x *= y and its kin.
func (s scope) compound(stmt *ast.AssignStmt) {
	if token.ADD_ASSIGN <= stmt.Tok && stmt.Tok <= token.QUO_ASSIGN {
		s.arithmetic(stmt.TokPos, stmt.Tok-token.ADD_ASSIGN+token.ADD, stmt.Lhs[0], stmt.Rhs[0], false)
	}
}

func operatorHazard(t types.Type, op token.Token) (k kind, found bool) {
	switch {
	case isFixed(t) && op == token.MUL:
		return fixedProduct, true
	case isFixed(t) && op == token.QUO:
		return fixedQuotient, true
	}
	return floats, isFloat(t)
}

// isPlain reports whether an operand is a count and not a quantity: an untyped constant, or an
// integer converted on the spot, as in speed * fixedpoint.Fixed(frames).
func (s *source) isPlain(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.BasicLit:
		return true
	case *ast.Ident:
		c, ok := s.Uses[e].(*types.Const)
		return ok && !isFixed(c.Type())
	case *ast.SelectorExpr:
		return s.isPlain(e.Sel)
	case *ast.UnaryExpr:
		return s.isPlain(e.X)
	case *ast.BinaryExpr:
		return s.isPlain(e.X) && s.isPlain(e.Y) && (e.Op != token.SHL || s.Types[e].Value != nil)
	case *ast.CallExpr:
		if !s.Types[e.Fun].IsType() {
			return false
		}
		return s.isPlain(e.Args[0]) || !isFixed(s.TypeOf(e.Args[0])) && isBasic(s.TypeOf(e.Args[0]), types.IsInteger)
	}
	return false
}

func (s scope) conversion(call *ast.CallExpr) {
	if s.Types[call].Value == nil && isFloat(s.TypeOf(call.Args[0])) && isBasic(s.TypeOf(call), types.IsInteger) {
		s.report(call.Pos(), floats, "converting a float to an integer")
	}
}

func (s *source) typeParamKey(param *types.TypeParam) string {
	return fmt.Sprint(s.placeKey(param.Obj()), "#type", param.Index())
}

// instance judges a generic function's arithmetic where its types are known: at the call.
func (s scope) instance(name *ast.Ident, fn *types.Func) {
	arguments, params := s.Instances[name].TypeArgs, fn.Origin().Signature().TypeParams()
	if recv := fn.Signature().Recv(); recv != nil {
		if named, ok := types.Unalias(pointee(recv.Type())).(*types.Named); ok {
			arguments, params = named.TypeArgs(), fn.Origin().Signature().RecvTypeParams()
		}
	}
	for i := range min(arguments.Len(), params.Len()) {
		s.later = append(s.later, func() {
			for _, op := range slices.Compact(s.known(s.typeParamKey(params.At(i))).Operators) {
				if k, found := operatorHazard(arguments.At(i), op); found && k == floats {
					s.report(name.Pos(), k, "float arithmetic in "+fn.Name())
				} else if found {
					s.report(name.Pos(), k, fn.Name())
				}
			}
		})
	}
}
