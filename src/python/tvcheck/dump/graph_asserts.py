"""Reads from an FX graph the data-dependent symbols that it binds and the asserts that it runs."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import torch

from ..claims import origins, scalars
from ..claims.terms import Term, UnsupportedTermError, apply
from ..claims.trace import Condition, GraphAsserts

_ASSERTS = (
    torch.ops.aten._assert_scalar.default,
    torch._assert_scalar,
    torch._check,
    torch._assert,
)


def read(graph_module: Any, stage: str) -> GraphAsserts:
    modules = [each for each in graph_module.modules() if isinstance(each, torch.fx.GraphModule)]
    bound = [
        {symbol for node in each.graph.nodes for symbol in node.meta.get("unbacked_bindings") or ()}
        for each in modules
    ]
    conditions = tuple(condition for each in modules for condition in of_module(each, stage))
    everywhere = frozenset().union(*bound)
    return GraphAsserts(conditions, everywhere, everywhere - bound[0])


def of_module(module: Any, stage: str) -> Iterator[Condition]:
    terms: dict[Any, Term] = {}
    for node in module.graph.nodes:
        if node.op == "call_function" and node.target in _ASSERTS and node.args:
            with suppress(UnsupportedTermError):  # an assert on a tensor's values
                yield Condition(_term(node.args[0], terms), stage, origins.of_node(node))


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
