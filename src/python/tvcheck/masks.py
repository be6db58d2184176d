"""Reads the condition under which a masked block of an Inductor loop body runs."""

from typing import Any

import torch

from .terms import Term, apply

_OPERATIONS = {
    "lt": "<",
    "le": "<=",
    "gt": ">",
    "ge": ">=",
    "eq": "==",
    "ne": "!=",
    "add": "+",
    "sub": "-",
    "mul": "*",
    "floordiv": "//",
    "remainder": "%",
    "truncdiv": "cdiv",
    "mod": "cmod",
    "neg": "negative",
    "abs": "abs",
    "minimum": "min",
    "maximum": "max",
    "where": "if",
    "logical_and": "and",
    "logical_or": "or",
    "logical_not": "not",
}
# On truth values these are the logical operators.
_BITWISE = {
    "and_": "and",
    "bitwise_and": "and",
    "or_": "or",
    "bitwise_or": "or",
    "bitwise_not": "not",
}
_TRUTHS = ("<", "<=", ">", ">=", "==", "!=", "and", "or", "not")


def of_block(block: Any) -> tuple[Term, ...]:
    """The conjuncts of the block's mask, in the loop indices that its body is being run with."""
    body = block.body
    name = next((name for name, each in body.subblocks.items() if each is block), None)
    for parent in (body.root_block, *body.subblocks.values()) if name else ():
        for call in parent.graph.nodes:
            if call.op == "call_module" and call.target == name:
                return _conjuncts(_MaskReader(body.indexing).term(call.args[0]))
    return ()


def _conjuncts(term: Term) -> tuple[Term, ...]:
    if getattr(term, "name", None) != "and":
        return (term,)
    return tuple(conjunct for operand in term.operands for conjunct in _conjuncts(operand))


class _MaskReader:
    def __init__(self, indices: dict[str, Any]) -> None:
        self._indices = indices
        self._terms: dict[Any, Term] = {}

    def term(self, node: Any) -> Term:
        if node not in self._terms:
            known = self._read(node) if isinstance(node, torch.fx.Node) else node
            # No counterexample may rest on an unknown function, so none rests on a guess of ours.
            self._terms[node] = apply("tensor_value", len(self._terms)) if known is None else known
        return self._terms[node]

    def _read(self, node: Any) -> Term:
        if node.target == "get_index":
            return self._indices[node.args[0]]
        arguments = node.args[1:]  # The first is the `ops` object.
        if node.target in ("constant", "index_expr", "value_expr", "to_dtype"):
            value, dtype = self.term(arguments[0]), arguments[1]
            if dtype == torch.bool:
                return apply("!=", value, 0)
            is_exact = not dtype.is_floating_point and dtype.itemsize >= 4
            return value if is_exact else None
        if node.op != "call_method" or not (node.target in _OPERATIONS or node.target in _BITWISE):
            return None
        operands = [self.term(argument) for argument in arguments]
        if node.target in _OPERATIONS:
            return apply(_OPERATIONS[node.target], *operands)
        is_logical = any(getattr(operand, "name", None) in _TRUTHS for operand in operands)
        return apply(_BITWISE[node.target], *operands) if is_logical else None
