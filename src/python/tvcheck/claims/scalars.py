"""Terms for PyTorch's symbolic scalars, and for the FX nodes that compute with them."""

import math
import operator
from collections.abc import Sequence
from typing import Any

import sympy
import torch

from .terms import Operation, Term, apply

SYMBOLIC = (torch.SymInt, torch.SymFloat, torch.SymBool)
SCALARS = (*SYMBOLIC, int, float)

# The dump language's name for each function that a graph or a SymNode applies to scalars.
OPERATIONS: dict[Any, str] = {
    **{
        getattr(operator, prefix + name): symbol
        for name, symbol in {
            "add": "+",
            "sub": "-",
            "mul": "*",
            "truediv": "/",
            "floordiv": "//",
            "mod": "%",
            "pow": "**",
            "lshift": "<<",
            "rshift": ">>",
            "xor": "^",
        }.items()
        for prefix in ("", "i")
    },
    operator.and_: "&",
    operator.iand: "&",
    operator.or_: "|",
    operator.ior: "|",
    operator.eq: "==",
    operator.ne: "!=",
    operator.lt: "<",
    operator.le: "<=",
    operator.gt: ">",
    operator.ge: ">=",
    operator.neg: "negative",
    operator.pos: "+",
    operator.invert: "~",
    operator.not_: "not",
    operator.abs: "abs",
    abs: "abs",
    "__abs__": "abs",
    pow: "**",
    round: "round",
    "__round__": "round",
    math.floor: "math.floor",
    math.ceil: "math.ceil",
    math.trunc: "math.trunc",
    torch.sym_not: "not",
    torch.sym_int: "int",
    torch.sym_float: "float",
    torch.sym_min: "min",
    torch.sym_max: "max",
    torch.sym_ite: "if",
    torch.sym_sum: "+",
    **{
        function: f"math.{name}"
        for name in (
            "sqrt",
            "log2",
            "sin",
            "cos",
            "tan",
            "sinh",
            "cosh",
            "tanh",
            "asin",
            "acos",
            "atan",
        )
        for function in (getattr(math, name), getattr(torch, f"_sym_{name}"))
    },
}
_ON_BOOLS = {"&": "and", "|": "or", "^": "!="}


def of_node(node: Any) -> Term:
    """A SymNode's expression from before any replacement of its symbols."""
    # sympy turns some floats into integers, and PyTorch turns them back by the node's type.
    return apply("float", node._expr) if node.pytype is float else node._expr


def of_value(value: Any) -> Term:
    if isinstance(value, SYMBOLIC):
        return of_node(value.node)
    # As keys of a set, Python's 1, 1.0 and True would be one term.
    return sympy.Float(value) if isinstance(value, float) else sympy.sympify(value)


def is_plain(value: Any) -> bool:
    """False for all but scalars, and for the ragged size of a jagged tensor, which is no number."""
    return (
        hasattr(value.node, "_expr") if isinstance(value, SYMBOLIC) else isinstance(value, SCALARS)
    )


def operation(name: str, operands: Sequence[Term], result_type: type) -> Operation:
    if result_type is bool:
        name = _ON_BOOLS.get(name, name)
    term = apply(name, *operands)
    # sym_min and sym_max return a float if either operand is one.
    return apply("float", term) if result_type is float and name in ("min", "max") else term


def python_type(value: Any) -> type:
    return value.node.pytype if isinstance(value, SYMBOLIC) else type(value)


def example_value(node: Any) -> Any:
    return node.meta.get("example_value", node.meta.get("val"))


def operands(function: Any, arguments: Sequence[Any]) -> Sequence[Any]:
    """The operands of a call, which `sym_sum` may get as one list."""
    is_list = function is torch.sym_sum and isinstance(arguments[0], (list, tuple))
    return arguments[0] if is_list else arguments
