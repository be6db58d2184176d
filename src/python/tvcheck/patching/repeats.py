"""The operations on symbolic numbers that a handler has heard of, and need not hear of again.

A layer of a model makes some 50,000 of them, nearly all repeats on the very objects that sympy has
cached. To hash an expression takes a call of Python, so they are known by their addresses.
"""

import weakref
from collections.abc import Callable
from typing import Any

_MOST = 4096

# What `id` tells, but with no audit event. `filelock` listens to those, which makes `id` slow.
address: Callable[[Any], int] = object.__hash__

# Of one operation, by the address of each operand: the result and a weak reference to the ShapeEnv,
# then the operands, so that no others can come to have their addresses.
Table = dict[int, dict[int, tuple[Any, ...]]]
_tables: list[Table] = []
_count = 0


def new_table() -> Table:
    _tables.append(table := Table())
    return table


def remember(table: Table, node: Any, other: Any, result: Any) -> None:
    global _count
    if (_count := _count + 1) > _MOST:
        forget()
    left, right = node._expr, other._expr
    entry = result._expr, weakref.ref(node.shape_env), left, right
    table.setdefault(address(left), {})[address(right)] = entry


def forget() -> None:
    global _count
    _count = 0
    for table in _tables:
        table.clear()
