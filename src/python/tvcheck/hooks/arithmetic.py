"""Records each operation on symbolic scalars against the expression that sympy made of it.

The hooks are on SymNode, above sympy's caches, which would hide a repeat in a later graph.
"""

import functools
from types import ModuleType
from typing import Any

import torch
from torch.fx.experimental import sym_node

from .. import origins, patches, scalars
from ..patches import Function
from ..terms import Term, apply
from ..trace import Trace, lookup, of_shape_env

_KIND = "arithmetic"


def install(_: ModuleType) -> None:
    for method, function in sym_node.METHOD_TO_OPERATOR.items():
        attribute = f"_{method}_" if method in ("and", "or") else f"_{method}"
        name = scalars.OPERATIONS.get(function, method if method == "is_integer" else None)
        if hasattr(sym_node.SymNode, attribute):
            patches.wrap(sym_node.SymNode, attribute, functools.partial(_recording, name, method))
    patches.observe(sym_node.SymNode, "sym_sum", _trace_of_node, _record_sum)
    # This one drops its digits before any SymNode is involved.
    patches.observe(
        torch.SymInt, "__round__", lambda value: _trace_of_node(value.node), _record_round
    )


def _trace_of_node(node: Any) -> Trace | None:
    trace = of_shape_env(getattr(node, "shape_env", None))
    # Dynamo's hook claims an operation of the program as a whole.
    return None if trace is None or trace.in_program else trace


def _recording(name: str | None, method: str, original: Function) -> Function:
    """`patches.observe`, with the test for a repeat first: all but one call in a hundred is one."""

    def wrapper(node: Any, *others: Any, **options: Any) -> Any:
        result = original(node, *others, **options)
        trace = lookup(node.shape_env)
        if trace is None:
            return result
        try:
            if len(others) == 1:
                key = (
                    method,
                    node._expr,
                    getattr(others[0], "_expr", others[0]),
                    getattr(result, "_expr", None),
                )
            else:
                key = (
                    method,
                    node._expr,
                    tuple(getattr(each, "_expr", each) for each in others),
                    result._expr,
                )
            if (key not in trace.section.seen or trace.is_export) and _trace_of_node(node):
                trace.section.seen.add(key)
                if name is None:
                    trace.skip(f"the operation {method}", key)
                else:
                    _claim(trace, name, (node, *others, *options.values()), result)
        except Exception as error:
            trace.fail(error)
        return result

    return wrapper


def _record_sum(trace: Trace, result: Any, _: Any, nodes: list[Any]) -> None:
    _claim(trace, "+", nodes, result)


def _record_round(trace: Trace, result: Any, value: Any, ndigits: Any = None) -> None:
    _claim(trace, "round", (value.node, getattr(ndigits, "node", ndigits)), result.node)


def _claim(trace: Trace, name: str, nodes: Any, result: Any) -> None:
    present = [node for node in nodes if node is not None]
    if not all(isinstance(node, (sym_node.SymNode, int)) for node in (*present, result)):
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
