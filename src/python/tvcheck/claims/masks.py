"""Reads from an Inductor loop body the conditions under which a part of it matters."""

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
                return _conjuncts(_MaskReader(body).term(call.args[0]))
    return ()


def of_value(block: Any, node: Any) -> tuple[Term, ...]:
    """The conditions without which an index that is used as a value changes no result."""
    if node is None or node.target not in ("index_expr", "value_expr"):
        return ()
    needed = _MaskReader(block.body).needed(node)
    return () if needed is True else _conjuncts(needed)


def _conjuncts(term: Term) -> tuple[Term, ...]:
    if getattr(term, "name", None) != "and":
        return (term,)
    return tuple(conjunct for operand in term.operands for conjunct in _conjuncts(operand))


class _MaskReader:
    def __init__(self, body: Any) -> None:
        self._body = body
        self._terms: dict[Any, Term] = {}
        self._needed: dict[Any, Term] = {}

    def needed(self, node: Any) -> Term:
        if node not in self._needed:
            uses = [self._needed_by(user, node) for user in node.users]
            is_always = not uses or any(use is True for use in uses)
            self._needed[node] = True if is_always else apply("or", *uses)
        return self._needed[node]

    def _needed_by(self, user: Any, node: Any) -> Term:
        if user.op != "call_method":
            return True
        conditions = [self.needed(user)]
        operands = user.args[1:]
        # Only an earlier operand may excuse a later one, or two wrong ones would hide each other.
        if user.target in ("and_", "logical_and") and node is not operands[0]:
            conditions.append(self.term(operands[0]))
        elif user.target == "where" and operands.count(node) == 1 and node is not operands[0]:
            choice = self.term(operands[0])
            conditions.append(choice if node is operands[1] else apply("not", choice))
        conditions = [condition for condition in conditions if condition is not True]
        return apply("and", *conditions) if conditions else True

    def term(self, node: Any) -> Term:
        if not isinstance(node, torch.fx.Node):
            return node
        if node not in self._terms:
            known = self._read(node)
            # No counterexample may rest on an unknown function, so none rests on a guess of ours.
            self._terms[node] = (
                apply("tensor_value", self._number(node)) if known is None else known
            )
        return self._terms[node]

    def _number(self, node: Any) -> int:
        blocks = (self._body.root_block, *self._body.subblocks.values())
        return [each for block in blocks for each in block.graph.nodes].index(node)

    def _read(self, node: Any) -> Term:
        if node.target == "get_index":
            return self._body.indexing[node.args[0]]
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
