"""Records each operation on symbolic scalars against the expression that sympy made of it.

The hooks are on SymNode, above sympy's caches, which would hide a repeat in a later graph.
"""

from typing import Any

import torch

from ..claims import origins, scalars
from ..claims.terms import Term, apply
from ..claims.trace import Trace, lookup, of_shape_env
from ..patching.handlers import after

_KIND = "arithmetic"


def _trace_of_node(node: Any) -> Trace | None:
    trace = of_shape_env(getattr(node, "shape_env", None))
    # Dynamo's hook claims an operation of the program as a whole.
    return None if trace is None or trace.in_program else trace


@after(lambda node: lookup(node.shape_env))
def record_operation(trace: Trace, result: Any, node: Any, *others_and_method: Any) -> None:
    """The test for a repeat comes first: all but one call in a hundred is one."""
    if len(others_and_method) == 2:
        other, method = others_and_method
        key = method, node._expr, getattr(other, "_expr", other), getattr(result, "_expr", None)
    else:
        rest = tuple(getattr(each, "_expr", each) for each in others_and_method)
        key = None, node._expr, rest, result._expr
    if (key not in trace.section.seen or trace.is_export) and _trace_of_node(node):
        trace.section.seen.add(key)
        *others, method = others_and_method
        function = torch.fx.experimental.sym_node.METHOD_TO_OPERATOR[method]
        name = method if method == "is_integer" else scalars.OPERATIONS.get(function)
        if name is None:
            trace.skip(f"the operation {method}", key)
        else:
            _claim(trace, name, (node, *others), result)


@after(_trace_of_node)
def record_sum(trace: Trace, result: Any, _: Any, nodes: list[Any]) -> None:
    _claim(trace, "+", nodes, result)


@after(lambda value: _trace_of_node(value.node))
def record_round(trace: Trace, result: Any, value: Any, ndigits: Any) -> None:
    """This one drops its digits before any SymNode is involved."""
    _claim(trace, "round", (value.node, getattr(ndigits, "node", ndigits)), result.node)


def _claim(trace: Trace, name: str, nodes: Any, result: Any) -> None:
    present = [node for node in nodes if node is not None]
    plain = torch.fx.experimental.sym_node.SymNode, int
    if not all(isinstance(node, plain) for node in (*present, result)):
        trace.skip("an outer size of a jagged tensor", name)
        return
    operands = [node if isinstance(node, int) else scalars.of_node(node) for node in present]
    expr: Term
    if name == "is_integer":
        expr = apply("==", apply("float", apply("math.floor", *operands)), *operands)
    else:
        expr = scalars.operation(name, operands, result.pytype)
    by_program = trace.is_export and origins.called_by_program()
    # PyTorch compares a value with itself to see that it is the same one, not to test for NaN.
    if name in ("==", "!=") and present[0] is present[1] and not by_program:
        return
    trace.claim(_KIND, expr, scalars.of_node(result), None if by_program else ())
