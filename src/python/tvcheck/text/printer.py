"""Prints terms in the dump language. PyTorch's own printers are under test, so none is used."""

import functools
import math
import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import sympy

from ..claims.terms import (
    Code,
    Operation,
    Substituted,
    Term,
    Unsupported,
    UnsupportedTermError,
    apply,
)
from . import density

# Python's precedences, but for quotients: they get a level of their own, and so more brackets.
(_CHOICE, _OR, _AND, _NOT, _COMPARE, _BIT_OR, _BIT_XOR, _BIT_AND, _SHIFT, _SUM, _QUOTIENT,
 _PRODUCT, _SIGN, _POWER, _ATOM) = range(15)  # fmt: skip

_INFIX = {
    "or": _OR,
    "and": _AND,
    **dict.fromkeys(("==", "!=", "<", "<=", ">", ">="), _COMPARE),
    "|": _BIT_OR,
    "^": _BIT_XOR,
    "&": _BIT_AND,
    **dict.fromkeys(("<<", ">>"), _SHIFT),
    **dict.fromkeys(("+", "-"), _SUM),
    **dict.fromkeys(("/", "//", "%"), _QUOTIENT),
    "*": _PRODUCT,
    "**": _POWER,
}
_PREFIX = {"not": ("not ", _NOT), "negative": ("-", _SIGN), "~": ("~", _SIGN)}
_NEVER_FLOAT = ("not", "int", "math.floor", "math.ceil", "math.trunc", "Fraction")

# The sympy classes that are one operation on their arguments.
_CLASSES = {
    "And": "and",
    "Or": "or",
    "Not": "not",
    "Equality": "==",
    "Unequality": "!=",
    "StrictLessThan": "<",
    "LessThan": "<=",
    "StrictGreaterThan": ">",
    "GreaterThan": ">=",
    "FloorDiv": "//",
    "CleanDiv": "//",
    "Mod": "%",
    "PythonMod": "%",
    "IntTrueDiv": "/",
    "FloatTrueDiv": "/",
    "PowByNatural": "**",
    "FloatPow": "**",
    "LShift": "<<",
    "RShift": ">>",
    "BitwiseFn_bitwise_and": "&",
    "BitwiseFn_bitwise_or": "|",
    "BitwiseFn_bitwise_xor": "^",
    "Min": "min",
    "Max": "max",
    "Abs": "abs",
    "floor": "math.floor",
    "FloorToInt": "math.floor",
    "ceiling": "math.ceil",
    "CeilToInt": "math.ceil",
    "TruncToInt": "math.trunc",
    "RoundToInt": "round",
    "RoundDecimal": "round",
    "ToFloat": "float",
    "Where": "if",
    "ITE": "if",
    "Identity": "+",
    density.FUNCTION: density.FUNCTION,
}
_CONSTANTS = {
    "BooleanTrue": True,
    "BooleanFalse": False,
    "Infinity": math.inf,
    "NegativeInfinity": -math.inf,
    "IntInfinity": math.inf,
    "NegativeIntInfinity": -math.inf,
    "NaN": math.nan,
}
# Longer operands get a name, which keeps a dump linear in the number of distinct subterms.
_LONGEST_OPERAND = 100
_DEFINED = re.compile(r"\b_t\d+")
IDENTIFIER = re.compile(r"(?<![\w.])[A-Za-z_]\w*(?![\w.(])")


class Text(NamedTuple):
    code: str
    precedence: int = _ATOM
    is_float: bool = False
    symbols: frozenset[Any] = frozenset()


def symbol_name(symbol: Any) -> str:
    """Inductor names some symbols by a piece of C, such as `tmpbuf[x0_inner]`."""
    name: str = symbol.name
    return name if name.isalnum() else re.sub(r"\W", "_", name)


def is_float_symbol(symbol: Any) -> bool:
    return bool(symbol.name.startswith(("zf", "zuf")))


class Printer:
    def __init__(self, renamings: dict[Any, Any]) -> None:
        """`renamings` leads from a retrace's data-dependent symbols to the first trace's."""
        self.definitions: dict[str, str] = {}  # name by code, in order of dependency
        self._renamings = renamings
        self._values: dict[str, Text] = {}
        self._known: dict[Any, Text] = {}
        self._known_under: dict[Any, dict[Any, Text]] = {}

    def text(self, term: Term) -> Text:
        if isinstance(term, (int, float)):
            return _number(term)
        text = self._known.get(term)
        if text is None:
            text = self._known[term] = self._print(term)
        return text

    def definitions_in(self, codes: Iterable[str]) -> list[tuple[str, str]]:
        """Those that the codes need. The others may be of terms that turned out to be no claims."""
        if not self.definitions:
            return []
        needed = set(_DEFINED.findall(" ".join(codes)))
        for code, name in reversed(self.definitions.items()):
            if name in needed:
                needed.update(_DEFINED.findall(code))
        return [(code, name) for code, name in self.definitions.items() if name in needed]

    def _print(self, term: Term) -> Text:
        if isinstance(term, Operation):
            return self._operation(term.name, [self._operand(each) for each in term.operands])
        if isinstance(term, Substituted):
            return self._substituted(term)
        if isinstance(term, Code):
            return self._code(term)
        if isinstance(term, Unsupported):
            raise UnsupportedTermError(term.reason)
        if isinstance(term, sympy.Symbol):
            return self._symbol(term)
        return self.text(_from_sympy(term))

    def _symbol(self, symbol: Any) -> Text:
        if symbol.name in self._values:
            return self._values[symbol.name]
        if symbol in self._renamings:
            return self.text(self._renamings[symbol])
        return Text(symbol_name(symbol), _ATOM, is_float_symbol(symbol), frozenset([symbol]))

    def _substituted(self, term: Substituted) -> Text:
        values = {**self._values, **{name: self._operand(value) for name, value in term.values}}
        outer = self._values, self._known
        self._values = values
        self._known = self._known_under.setdefault(tuple(values.items()), {})
        try:
            return self.text(term.term)
        finally:
            self._values, self._known = outer

    def _code(self, term: Code) -> Text:
        if term.text in term.names:
            return self.text(term.names[term.text])
        used = []

        def replace(match: re.Match[str]) -> str:
            if match[0] not in term.names:
                return match[0]
            used.append(self._operand(term.names[match[0]]))
            return _enclosed(used[-1], _ATOM)

        return Text(IDENTIFIER.sub(replace, term.text), _CHOICE, False, symbols_of(used))

    def _operand(self, term: Term) -> Text:
        text = self.text(term)
        if len(text.code) <= _LONGEST_OPERAND:
            return text
        name = self.definitions.setdefault(text.code, f"_t{len(self.definitions)}")
        return Text(name, _ATOM, text.is_float, text.symbols)

    def _operation(self, name: str, operands: list[Text]) -> Text:
        first = operands[0]
        if len(operands) == 1 and (name in _INFIX or (name == "float" and first.is_float)):
            return first
        is_float = any(operand.is_float for operand in operands)
        if name in _INFIX:
            precedence = _INFIX[name]
            # Comparisons would chain, and `**` groups to the right.
            right = _SIGN if precedence == _QUOTIENT else precedence + 1
            left = right if precedence in (_COMPARE, _QUOTIENT, _POWER) else precedence
            rest = (_enclosed(operand, right) for operand in operands[1:])
            code = f" {name} ".join([_enclosed(first, left), *rest])
            is_float = name == "/" or (is_float and precedence >= _SUM)
        elif name in _PREFIX:
            prefix, precedence = _PREFIX[name]
            code = prefix + _enclosed(first, precedence + 1)
        elif name == "if":
            condition, then, otherwise = (_enclosed(operand, _OR) for operand in operands)
            code, precedence = f"{then} if {condition} else {otherwise}", _CHOICE
            is_float = operands[1].is_float and operands[2].is_float
        elif name == density.FUNCTION:
            code, precedence = density.indicator([_enclosed(x, _ATOM) for x in operands]), _ATOM
        else:
            code, precedence = f"{name}({', '.join(each.code for each in operands)})", _ATOM
            if name in ("min", "max"):
                is_float = all(operand.is_float for operand in operands)
            elif name == "float" or name.startswith("math."):
                is_float = True
        if name in _NEVER_FLOAT or (name == "round" and len(operands) == 1):
            is_float = False
        return Text(code, precedence, is_float, symbols_of(operands))


def symbols_of(texts: Sequence[Text]) -> frozenset[Any]:
    return frozenset().union(*[text.symbols for text in texts])


def _enclosed(text: Text, precedence: int) -> str:
    return text.code if text.precedence >= precedence else f"({text.code})"


def _number(value: int | float) -> Text:
    code = repr(value)
    if isinstance(value, float) and not math.isfinite(value):
        code = code.replace("inf", "math.inf").replace("nan", "math.nan")
    return Text(code, _SIGN if code.startswith("-") else _ATOM, isinstance(value, float))


def _from_sympy(expr: Any) -> Term:
    """The top of a sympy expression as one of our terms."""
    name = type(expr).__name__
    if name in _CLASSES:
        return apply(_CLASSES[name], *expr.args)
    if name in _CONSTANTS:
        return _CONSTANTS[name]
    if isinstance(expr, sympy.Integer):
        return int(expr)
    if isinstance(expr, sympy.Rational):
        return apply("Fraction", expr.p, expr.q)
    if isinstance(expr, sympy.Float):
        return float(expr)
    if name == "Add":
        return _sum(expr.args)
    if name == "Mul":
        if expr.args[0] is sympy.S.NegativeOne:
            return apply("negative", apply("*", *expr.args[1:]))
        return apply("*", *expr.args)
    if name == "Pow":
        return _power(*expr.args)
    if name == "ModularIndexing":
        base, divisor, modulus = expr.args
        return apply("%", base if divisor == 1 else apply("//", base, divisor), modulus)
    if name == "Xor":
        return functools.reduce(lambda left, right: apply("!=", left, right), expr.args)
    if name == "TruncToFloat":
        return apply("float", apply("math.trunc", *expr.args))
    if name == "Piecewise" and expr.args[-1].cond is sympy.true:
        term = expr.args[-1].expr
        for piece in reversed(expr.args[:-1]):
            term = apply("if", piece.cond, piece.expr, term)
        return term
    if name.startswith("OpaqueUnaryFn_"):
        return apply("math." + name.removeprefix("OpaqueUnaryFn_"), *expr.args)
    raise UnsupportedTermError(f"an expression with {name}")


def _sum(terms: Sequence[Any]) -> Term:
    # sympy puts the constant first. Floats are added in that order; integers read better with
    # the constant last.
    if terms[0].is_Integer and all(map(_is_integer, terms[1:])):
        constant, *rest = terms
        return apply("-" if constant < 0 else "+", apply("+", *rest), abs(constant))
    return apply("+", *terms)


@functools.lru_cache(maxsize=4096, typed=True)
def _is_integer(expr: Any) -> bool:
    """Looks at the operands first, since sympy is slow to deduce it of a new expression."""
    if type(expr).__name__ in ("Add", "Mul", "FloorDiv") and all(map(_is_integer, expr.args)):
        return True
    return expr.is_integer is True and not expr.has(sympy.Float)


def _power(base: Any, exponent: Any) -> Term:
    if not exponent.is_Integer:
        return apply("**", base, exponent)
    # PyTorch multiplies out, which for floats is not the same as `**`.
    product = (
        apply("*", *[base] * abs(int(exponent)))
        if abs(exponent) <= 8
        else apply("**", base, abs(exponent))
    )
    if exponent > 0:
        return product
    return apply("Fraction" if base.is_integer else "/", 1, product)
