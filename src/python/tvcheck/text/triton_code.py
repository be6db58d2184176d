"""Translates the Triton expressions that Inductor prints into the dump language.

Integers are unbounded here, and `//` and `%` floor. That they fit their types and have no negative
operand is claimed of the kernel's own text, where its masks are known.
"""

import ast
from typing import NamedTuple

from ..claims.terms import Term, UnsupportedTermError, apply

_OPERATORS: dict[type[ast.AST], str] = {
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%"},
    **{ast.LShift: "<<", ast.RShift: ">>", ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^"},
    **{ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="},
    **{ast.USub: "negative", ast.Not: "not", ast.And: "and", ast.Or: "or"},
}
# Functions whose result has the type of their last operand.
_FUNCTIONS = {
    "triton_helpers.div_floor_integer": "//",
    "triton_helpers.remainder_integer": "%",
    "tl_math.abs": "abs",
    "tl.where": "if",
    "libdevice.pow": "**",
}
_ROUNDINGS = {
    "libdevice.floor": "math.floor",
    "libdevice.ceil": "math.ceil",
    "libdevice.trunc": "math.trunc",
    "libdevice.llrint": "round",
    "libdevice.nearbyint": "round",
}
_IN_SINGLE_PRECISION = "a size that Triton computes in float32"


class _Value(NamedTuple):
    term: Term
    is_double: bool = False
    integer: Term = None  # what a rounded double holds exactly


def translate(code: str, variables: dict[str, tuple[Term, bool]]) -> Term:
    """`variables` gives the term of each name, and whether it is a float."""
    try:
        return _value(ast.parse(code, mode="eval").body, variables).term
    except SyntaxError:
        raise UnsupportedTermError("Triton code that is no expression") from None


def _value(node: ast.expr, variables: dict[str, tuple[Term, bool]]) -> _Value:
    def operate(operator: ast.AST, *operands: ast.expr) -> _Value:
        return _operate(operator, [_value(each, variables) for each in operands])

    match node:
        case ast.Constant(int() | float() as number):
            return _Value(number, isinstance(number, float))
        case ast.Name(name) if name in variables:
            return _Value(*variables[name])
        case ast.BinOp(left, ast.Add(), ast.Call(ast.Attribute(_, "zeros_like"))):
            return _value(left, variables)
        case ast.BinOp(left, operator, right) | ast.Compare(left, [operator], [right]):
            return _extremum(node, variables) or operate(operator, left, right)
        case ast.UnaryOp(unary, operand):
            return operate(unary, operand)
        case ast.BoolOp(connective, operands):
            return operate(connective, *operands)
        case ast.Call(ast.Attribute(operand, "to"), [dtype]):
            return _cast(_value(operand, variables), ast.unparse(dtype))
        case ast.Call(function, [_, operand, dtype]) if ast.unparse(function) == "tl.full":
            return _cast(_value(operand, variables), ast.unparse(dtype))
        case ast.Call(function, operands):
            return _call(ast.unparse(function), [_value(each, variables) for each in operands])
    raise UnsupportedTermError(f"Triton code with {ast.unparse(node)}")


def _extremum(node: ast.expr, variables: dict[str, tuple[Term, bool]]) -> _Value | None:
    """`a * (a >= b) + b * (b > a)` is `max(a, b)`, and much easier to reason about as that."""
    if not isinstance(node, ast.BinOp):
        return None
    match node.left, node.right:
        case ast.BinOp(a, ast.Mult(), ast.Compare()), ast.BinOp(b, ast.Mult(), ast.Compare()):
            x, y = ast.unparse(a), ast.unparse(b)
            for name, sign in (("max", ">"), ("min", "<")):
                form = f"({x}) * (({x}) {sign}= ({y})) + ({y}) * (({y}) {sign} ({x}))"
                if ast.dump(ast.parse(form, mode="eval").body) == ast.dump(node):
                    first, second = _value(a, variables), _value(b, variables)
                    if not first.is_double and not second.is_double:
                        return _Value(apply(name, first.term, second.term))
    return None


def _operate(operator: ast.AST, operands: list[_Value]) -> _Value:
    if (name := _OPERATORS.get(type(operator))) is None:
        raise UnsupportedTermError(f"Triton code with the operator {type(operator).__name__}")
    is_double = any(each.is_double for each in operands)
    is_mixed = is_double and not all(each.is_double for each in operands)
    has_literal = any(isinstance(each.term, float) for each in operands)
    if (name == "/" and not is_double) or (is_mixed and has_literal):
        raise UnsupportedTermError(_IN_SINGLE_PRECISION)
    is_arithmetic = isinstance(operator, (ast.operator, ast.USub))
    return _Value(apply(name, *(each.term for each in operands)), is_double and is_arithmetic)


def _cast(value: _Value, dtype: str) -> _Value:
    if dtype == "tl.float64":
        return _Value(apply("float", value.term), True)
    if dtype not in ("tl.int32", "tl.int64"):
        raise UnsupportedTermError(_IN_SINGLE_PRECISION)
    if not value.is_double:
        return value
    return _Value(apply("math.trunc", value.term) if value.integer is None else value.integer)


def _call(function: str, operands: list[_Value]) -> _Value:
    terms = [each.term for each in operands]
    if function in _ROUNDINGS and len(operands) == 1:
        integer = apply(_ROUNDINGS[function], *terms)
        return _Value(apply("float", integer), True, integer)
    if function in _FUNCTIONS and operands:
        return _Value(apply(_FUNCTIONS[function], *terms), operands[-1].is_double)
    raise UnsupportedTermError(f"Triton code with {function}")
