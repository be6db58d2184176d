"""Records each operation on symbolic scalars against the expression that sympy made of it.

The hooks are on SymNode, above sympy's caches, which would hide a repeat in a later graph.
"""

from types import ModuleType
from typing import Any

import torch
from torch.fx.experimental import sym_node

from .. import origins, patches, scalars
from ..terms import Term, apply
from ..trace import Trace, of_shape_env

_KIND = "arithmetic"


def install(_: ModuleType) -> None:
    for method, function in sym_node.METHOD_TO_OPERATOR.items():
        attribute = f"_{method}_" if method in ("and", "or") else f"_{method}"
        name = scalars.OPERATIONS.get(function, method if method == "is_integer" else None)
        if hasattr(sym_node.SymNode, attribute):
            patches.observe(sym_node.SymNode, attribute, _trace_of_node, _observer(name, method))
    patches.observe(sym_node.SymNode, "sym_sum", _trace_of_node, _record_sum)
    # This one drops its digits before any SymNode is involved.
    patches.observe(
        torch.SymInt, "__round__", lambda value: _trace_of_node(value.node), _record_round
    )


def _trace_of_node(node: Any) -> Trace | None:
    trace = of_shape_env(getattr(node, "shape_env", None))
    # Dynamo's hook claims an operation of the program as a whole.
    return None if trace is None or trace.in_program else trace


def _observer(name: str | None, method: str) -> patches.Function:
    def record(trace: Trace, result: Any, *nodes: Any, **_: Any) -> None:
        # This runs about a hundred times for each distinct claim.
        key = (method, *[getattr(node, "_expr", node) for node in (result, *nodes)])
        if not trace.is_new(key) and not trace.is_export:
            return
        if name is None:
            trace.skip(f"the operation {method}", key)
        else:
            _claim(trace, name, nodes, result)

    return record


def _record_sum(trace: Trace, result: Any, _: Any, nodes: list[Any]) -> None:
    _claim(trace, "+", nodes, result)


def _record_round(trace: Trace, result: Any, value: Any, ndigits: Any = None) -> None:
    _claim(trace, "round", (value.node, getattr(ndigits, "node", ndigits)), result.node)


def _claim(trace: Trace, name: str, nodes: Any, result: Any) -> None:
    present = [node for node in nodes if node is not None]
    if not all(isinstance(node, (sym_node.SymNode, int)) for node in (*present, result)):
        trace.skip("the ragged size of a jagged tensor", name)
        return
    operands = [node if isinstance(node, int) else scalars.of_node(node) for node in present]
    expr: Term
    if name == "is_integer":
        expr = apply("==", apply("float", apply("math.floor", *operands)), *operands)
    else:
        expr = scalars.operation(name, operands, result.pytype)
    by_program = trace.is_export and origins.called_by_program()
    trace.claim(_KIND, expr, scalars.of_node(result), None if by_program else ())
