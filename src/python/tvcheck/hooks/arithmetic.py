"""Records each operation on symbolic scalars against the expression that sympy made of it.

The hooks are on SymNode, above sympy's caches, which would hide a repeat in a later graph.
"""

from typing import Any

import torch

from ..claims import origins, scalars
from ..claims.terms import Term, apply
from ..claims.trace import Trace, of_operand
from ..patching.handlers import after

_KIND = "arithmetic"


@after(of_operand)
def record_operation(trace: Trace, result: Any, node: Any, *others_and_method: Any) -> bool:
    *others, method = others_and_method
    function = torch.fx.experimental.sym_node.METHOD_TO_OPERATOR[method]
    name = method if method == "is_integer" else scalars.OPERATIONS.get(function)
    if name is None:
        operands = tuple(getattr(each, "_expr", each) for each in (node, *others))
        trace.skip(f"the operation {method}", operands)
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


def _claim(trace: Trace, name: str, nodes: Any, result: Any) -> bool:
    """False if no claim was made."""
    present = [node for node in nodes if node is not None]
    plain = torch.fx.experimental.sym_node.SymNode, int
    for node in (*present, result):
        if not isinstance(node, plain):
            trace.skip("an outer size of a jagged tensor", name)
            return False
    by_program = trace.is_export and origins.called_by_program()
    # PyTorch compares a value with itself to see that it is the same one, not to test for NaN.
    if name in ("==", "!=") and present[0] is present[1] and not by_program:
        return False
    operands = [node if isinstance(node, int) else scalars.of_node(node) for node in present]
    expr: Term
    if name == "is_integer":
        expr = apply("==", apply("float", apply("math.floor", *operands)), *operands)
    else:
        expr = scalars.operation(name, operands, result.pytype)
    trace.claim(_KIND, expr, scalars.of_node(result), None if by_program else ())
    return True
