"""Reads from an FX graph the data-dependent symbols that it binds and the asserts that it runs."""

from typing import Any

import torch

from .. import origins, scalars
from ..terms import Term, UnsupportedTermError, apply
from ..trace import Condition, Trace

_ASSERTS = (
    torch.ops.aten._assert_scalar.default,
    torch._assert_scalar,
    torch._check,
    torch._assert,
)


def read(trace: Trace, graph_module: Any) -> None:
    terms: dict[Any, Term] = {}
    for module in graph_module.modules():
        for node in module.graph.nodes if isinstance(module, torch.fx.GraphModule) else ():
            trace.section.bound.update(node.meta.get("unbacked_bindings") or ())
            if node.op == "call_function" and node.target in _ASSERTS and node.args:
                try:
                    term = _term(node.args[0], terms)
                except UnsupportedTermError:
                    continue  # an assert on a tensor's values
                trace.graph_asserts.append(Condition(term, trace.stage, origins.of_node(node)))


def _term(node: Any, terms: dict[Any, Term]) -> Term:
    """What the nodes compute. Their example values may be simplified by the very assert."""
    if not isinstance(node, torch.fx.Node):
        return _value(node)
    if node not in terms:
        value = scalars.example_value(node)
        bindings = node.meta.get("unbacked_bindings") or {}
        own = [symbol for symbol, path in bindings.items() if not path]
        if own:
            terms[node] = own[0]
        elif node.op == "call_function" and node.target in scalars.OPERATIONS:
            arguments = scalars.operands(node.target, node.args)
            operands = [_term(argument, terms) for argument in arguments]
            name = scalars.OPERATIONS[node.target]
            terms[node] = scalars.operation(name, operands, scalars.python_type(value))
        elif getattr(node.target, "__name__", "") == "cast_symbool_to_symint_guardless":
            terms[node] = apply("if", _term(node.args[0], terms), 1, 0)
        else:
            terms[node] = _value(value)
    return terms[node]


def _value(value: Any) -> Term:
    if not scalars.is_plain(value):
        raise UnsupportedTermError
    return scalars.of_value(value)
