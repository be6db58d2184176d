"""Expressions that sympy must not touch, since its simplifications are what is being checked.

A term is one of the classes here, a sympy expression, or a Python number. Terms stay unprinted
until a dump is written: most claims are repeats, and are dropped before they cost any text.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

Term = Any


class Operation(NamedTuple):
    """An operator or function of the dump language, applied to terms."""

    name: str
    operands: tuple[Term, ...]


class Substituted(NamedTuple):
    """`term` with other terms standing for some of its symbols, which are given by name."""

    term: Term
    values: tuple[tuple[str, Term], ...]


@dataclass(frozen=True, eq=False)
class Code:
    """Text in the dump language. `names` says what its identifiers stand for."""

    text: str
    names: dict[str, Term]


class Unsupported(NamedTuple):
    """Stands for what cannot be said. A claim that holds it is counted as skipped."""

    reason: str


class UnsupportedTermError(Exception):
    """The dump language cannot say this. The message is the reason listed under `skipped`."""


def apply(name: str, *operands: Term) -> Operation:
    return Operation(name, operands)


def within(index: Term, size: Term) -> tuple[Term, Term]:
    return apply("<=", 0, index), apply("<", index, size)


def loop_ranges(sizes: dict[Any, Term]) -> tuple[Term, ...]:
    return tuple(bound for index, size in sizes.items() for bound in within(index, size))


def value_range(term: Term, lower: Any, upper: Any) -> tuple[Term, ...]:
    """The conditions of an inclusive range, whose ends may be infinite."""
    ends = ((lower, apply("<=", lower, term)), (upper, apply("<=", term, upper)))
    return tuple(condition for end, condition in ends if is_finite(end))


def is_finite(number: Any) -> bool:
    return "Infinity" not in type(number).__name__ and number not in (float("inf"), float("-inf"))
