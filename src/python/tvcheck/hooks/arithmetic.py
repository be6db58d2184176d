"""Records each operation on symbolic scalars against the expression that sympy made of it.

The hooks are on SymNode, above sympy's caches, which would hide a repeat in a later graph.
"""

import functools
from typing import Any

from torch.fx.experimental import sym_node

from ..claims import origins, scalars
from ..claims.terms import Term, apply
from ..claims.trace import Trace, of_operand
from ..patching.handlers import after

_KIND = "arithmetic"
_PLAIN = sym_node.SymNode, int


@functools.cache
def _name_of(method: str) -> str | None:
    function = sym_node.METHOD_TO_OPERATOR[method]
    return method if method == "is_integer" else scalars.OPERATIONS.get(function)


@after(of_operand)
def record_operation(trace: Trace, result: Any, node: Any, *others_and_method: Any) -> bool:
    *others, method = others_and_method
    if (name := _name_of(method)) is None:
        operands = tuple(getattr(each, "_expr", each) for each in (node, *others))
        trace.skip(f"the operation {method}", operands)
        return False
    # PyTorch compares a value with itself to see that it is the same one, not to test for NaN.
    if name in ("==", "!=") and node is others[0] and not _is_by_program(trace):
        return False
    # In an export, who applies an operation decides what is claimed of it.
    return _claim(trace, name, (node, *others), result) and not trace.is_export


@after(of_operand)
def record_sum(trace: Trace, result: Any, _: Any, nodes: list[Any]) -> None:
    _claim(trace, "+", nodes, result)


@after(lambda value: of_operand(value.node))
def record_round(trace: Trace, result: Any, value: Any, ndigits: Any) -> None:
    """This one drops its digits before any SymNode is involved."""
    _claim(trace, "round", (value.node, getattr(ndigits, "node", ndigits)), result.node)


def _is_by_program(trace: Trace) -> bool:
    return trace.is_export and origins.called_by_program()


def _claim(trace: Trace, name: str, nodes: Any, result: Any) -> bool:
    """False if no claim was made."""
    present = [node for node in nodes if node is not None]
    for node in (*present, result):
        if not isinstance(node, _PLAIN):
            trace.skip("an outer size of a jagged tensor", name)
            return False
    operands = [node if isinstance(node, int) else scalars.of_node(node) for node in present]
    expr: Term
    if name == "is_integer":
        expr = apply("==", apply("float", apply("math.floor", *operands)), *operands)
    else:
        expr = scalars.operation(name, operands, result.pytype)
    trace.claim(_KIND, expr, scalars.of_node(result), None if _is_by_program(trace) else ())
    return True
