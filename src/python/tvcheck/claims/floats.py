"""Leaves out arithmetic on floats that reaches no size, index, branch or integer.

sympy reorders such arithmetic, which changes last digits as a tensor operator's own rounding does.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import sympy

from .terms import Operation, Substituted, Term
from .trace import Claim

_KINDS = ("arithmetic", "printed C++")
_TO_INTEGER = ("math.trunc", "round", "cdiv", "cmod", "int32")
_CANNOT_RAISE = ("float", "+", "-", "*", "negative", "abs", "min", "max")


def about_shapes(claims: Sequence[Claim], is_float: Callable[[Term], bool]) -> list[Claim]:
    idle = {
        index: claim
        for index, claim in enumerate(claims)
        if claim.kind in _KINDS and is_float(claim.compiled) and is_float(claim.expr)
        if claim.kind == "arithmetic"
        or not _has_operation(claim.compiled, _TO_INTEGER.__contains__)
    }
    used: set[Any] = set()
    reaching = [claim for index, claim in enumerate(claims) if idle and index not in idle]
    while reaching:
        for claim in reaching:
            for term in (claim.expr, claim.compiled, *(claim.given or ())):
                _add_parts(term, used)
        reached = [index for index, claim in idle.items() if _result(claim) in used]
        reaching = [idle.pop(index) for index in reached]
    return [
        # Where the program's own arithmetic raises, the later steps are never reached.
        claim._replace(compiled=claim.expr) if index in idle else claim
        for index, claim in enumerate(claims)
        if index not in idle or (claim.given is None and _may_raise(claim.expr))
    ]


def _result(claim: Claim) -> Term:
    term = claim.compiled
    return term.operands[0] if isinstance(term, Operation) and term.name == "float" else term


def _may_raise(term: Term) -> bool:
    return _has_operation(term, lambda name: name not in _CANNOT_RAISE)


def _has_operation(term: Term, matches: Callable[[str], bool]) -> bool:
    parts: set[Any] = set()
    _add_parts(term, parts)
    return any(isinstance(each, Operation) and matches(each.name) for each in parts)


def _add_parts(term: Term, parts: set[Any]) -> None:
    pending = [term]
    while pending:
        if (each := pending.pop()) not in parts:
            parts.add(each)
            pending += _operands(each)


def _operands(term: Term) -> Iterator[Term]:
    if isinstance(term, Operation):
        yield from term.operands
    elif isinstance(term, Substituted):
        yield term.term
        yield from (value for _, value in term.values)
    elif isinstance(term, sympy.Basic):
        yield from term.args
