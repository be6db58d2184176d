"""Translates the C++ expressions that Inductor prints into the dump language.

The result means what a C++ compiler makes of the text: its precedence, truncating `/` and `%`,
and its conversions. 64-bit arithmetic is taken not to overflow, and an integer that passes through
a double on its way to `min`, `max` or `//` to fit in it.
"""

import re
from typing import NamedTuple

from ..claims.terms import Term, UnsupportedTermError, apply
from ..patching import versions

_TOKEN = re.compile(
    r"\s*(\d+\.?\d*(?:e[+-]?\d+)?L*|[A-Za-z_][\w:]*(?:(?<=cast|:min|:max)<\w+>)?|<<|>>|[<>=!]=|&&|\|\||\S)"
)
_LEVELS = (
    ("||",),
    ("&&",),
    ("|",),
    ("^",),
    ("&",),
    ("==", "!="),
    ("<", "<=", ">", ">="),
    ("<<", ">>"),
    ("+", "-"),
    ("*", "/", "%"),
)
_PRECEDENCE = {operator: level for level, row in enumerate(_LEVELS) for operator in row}
_TRUTH_OPERATORS = {"||": "or", "&&": "and", **{name: name for name in (*_LEVELS[5], *_LEVELS[6])}}
_ON_INTEGERS = {"/": "cdiv", "%": "cmod"}
# Functions whose result has the type of their operands.
_FUNCTIONS = {
    "c10::div_floor_integer": "//",
    "c10::div_floor_floating": "//",
    "c10::div_mod": "%",
    "std::min": "min",
    "std::max": "max",
    "std::abs": "abs",
}
_ROUNDINGS = {
    "std::floor": "math.floor",
    "std::ceil": "math.ceil",
    "std::trunc": "math.trunc",
    "std::nearbyint": "round",
}
_LIBM = ("sqrt", "log2", "sin", "cos", "tan", "sinh", "cosh", "tanh", "asin", "acos", "atan")
_INT, _LONG, _DOUBLE = range(3)  # in the order of C's arithmetic conversions


class _Value(NamedTuple):
    term: Term
    type: int
    # The integer that a double from `std::floor` and its kin holds exactly.
    integer: Term = None
    # For a cast to double, the integer that was cast.
    cast_from: Term = None


def translate(code: str, variables: dict[str, tuple[Term, bool]]) -> Term:
    """`variables` gives the term of each name, and whether it is a double."""
    for number, name in enumerate([name for name in variables if not name.isidentifier()]):
        code = code.replace(name, f"_element{number}")
        variables = {**variables, f"_element{number}": variables[name]}
    parser = _Parser(_TOKEN.findall(code), variables)
    value = parser.expression()
    parser.expect("")
    return value.term


class _Parser:
    def __init__(self, tokens: list[str], variables: dict[str, tuple[Term, bool]]) -> None:
        self._tokens = ["", *reversed(tokens)]
        self._variables = variables

    def expect(self, token: str) -> None:
        if not self._accept(token):
            raise _unreadable(self._tokens[-1])

    def _accept(self, token: str) -> bool:
        if self._tokens[-1] != token:
            return False
        self._tokens.pop()
        return True

    def expression(self) -> _Value:
        condition = self._binary(0)
        if not self._accept("?"):
            return condition
        then = self.expression()
        self.expect(":")
        terms, common = _converted([then, self.expression()])
        return _Value(apply("if", condition.term, *terms), common)

    def _binary(self, lowest: int) -> _Value:
        left = self._unary()
        while _PRECEDENCE.get(self._tokens[-1], -1) >= lowest:
            operator = self._tokens.pop()
            left = _combine(operator, left, self._binary(_PRECEDENCE[operator] + 1))
        return left

    def _unary(self) -> _Value:
        if not self._tokens[-1]:
            raise _unreadable("an early end")
        token = self._tokens.pop()
        if token == "-":
            operand = self._unary()
            return _Value(apply("negative", operand.term), operand.type)
        if token in ("!", "not"):
            return _Value(apply("not", self._unary().term), _INT)
        if token == "(":
            value = self.expression()
            self.expect(")")
            return value
        if token[0].isdigit():
            return _literal(token)
        if token in ("true", "false"):
            return _Value(token == "true", _INT)
        if token in self._variables:
            term, is_double = self._variables[token]
            return _Value(term, _DOUBLE if is_double else _LONG)
        if self._accept("("):
            return _call(token, self._arguments())
        raise _unreadable(token)

    def _arguments(self) -> list[_Value]:
        is_list = self._accept("{")
        arguments = [self.expression()]
        while self._accept(","):
            arguments.append(self.expression())
        if is_list:
            self.expect("}")
        self.expect(")")
        return arguments


def _unreadable(what: str) -> UnsupportedTermError:
    return UnsupportedTermError(f"C++ code with {what}")


def _literal(token: str) -> _Value:
    digits = token.rstrip("L")
    if not digits.isdigit():
        return _Value(apply("float", float(digits)), _DOUBLE)
    return _Value(int(digits), _INT if digits == token and int(digits) < 2**31 else _LONG)


def _as_double(value: _Value) -> Term:
    return value.term if value.type == _DOUBLE else apply("float", value.term)


def _converted(values: list[_Value]) -> tuple[list[Term], int]:
    common = max(value.type for value in values)
    return [_as_double(value) if common == _DOUBLE else value.term for value in values], common


def _combine(operator: str, left: _Value, right: _Value) -> _Value:
    if operator in ("&&", "||"):
        truths = (apply("bool", left.term), apply("bool", right.term))
        return _Value(apply(_TRUTH_OPERATORS[operator], *truths), _INT)
    terms, common = _converted([left, right])
    if operator in _TRUTH_OPERATORS:
        return _Value(apply(operator, *terms), _INT)
    if operator == "<<" and left.type == _INT:
        return _Value(apply("int32", apply("<<", *terms)), _INT)
    name = operator if common == _DOUBLE else _ON_INTEGERS.get(operator, operator)
    return _Value(apply(name, *terms), common)


def _call(function: str, arguments: list[_Value]) -> _Value:
    first = arguments[0]
    if function in ("static_cast<int64_t>", "static_cast<long>"):
        if first.type != _DOUBLE:
            return _Value(first.term, _LONG)
        return _Value(first.integer or apply("math.trunc", first.term), _LONG)
    if function == "static_cast<double>":
        cast_from = None if first.type == _DOUBLE else first.term
        return _Value(_as_double(first), _DOUBLE, cast_from=cast_from)
    if function == "std::lrint":
        return _Value(apply("round", _as_double(first)), _LONG)
    if function == "std::pow":
        return _Value(apply("**", *map(_as_double, arguments)), _DOUBLE)
    if function in _ROUNDINGS:
        integer = apply(_ROUNDINGS[function], _as_double(first))
        return _Value(apply("float", integer), _DOUBLE, integer)
    if function.removeprefix("std::") in _LIBM:
        return _Value(apply(function.replace("std::", "math."), first.term), _DOUBLE)
    name = function.partition("<")[0]
    if name in _FUNCTIONS:
        # The printer goes through doubles where sympy cannot tell that these are integers.
        if all(each.cast_from is not None for each in arguments):
            return _Value(apply(_FUNCTIONS[name], *(each.cast_from for each in arguments)), _LONG)
        terms, common = _converted(arguments)
        term = apply(_FUNCTIONS[name], *terms)
        if name == "c10::div_mod" and common != _DOUBLE and versions.c_modulus_misses_zero():
            is_missed = apply("and", apply("<", terms[1], 0), apply("==", term, 0))
            term = apply("if", is_missed, terms[1], term)
        return _Value(term, common)
    raise _unreadable(function)
