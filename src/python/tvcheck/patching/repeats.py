"""The operations on symbolic numbers that a handler has heard of, and need not hear of again.

A layer of a model makes some 50,000 of them, nearly all repeats on the very objects that sympy has
cached. To hash an expression takes a call of Python, so they are looked up by the hash that sympy
keeps in it, `_mhash`, and then compared.
"""

import sys
import weakref
from collections.abc import Callable
from typing import Any

_MOST = 4096

# Of one operation, by the hash of each operand: the operands, the result, and a weak reference to
# the ShapeEnv.
Entry = tuple[Any, Any, Any, Callable[[], Any]]
Table = dict[int, dict[int, Entry]]
NO_ROW: dict[int, Entry] = {}
NO_ENTRY: Entry = None, None, None, type(None)
_tables: list[Table] = []
_count = 0


def new_table() -> Table:
    _tables.append(table := Table())
    return table


def remember(table: Table, node: Any, other: Any, result: Any) -> None:
    global _count
    if (_count := _count + 1) > _MOST:
        forget()
    basic, left, right = sys.modules["sympy"].Basic, node._expr, other._expr
    if isinstance(left, basic) and isinstance(right, basic):
        # An integer's own hash would leave `_mhash` empty.
        row = table.setdefault(basic.__hash__(left), {})
        row[basic.__hash__(right)] = left, right, result._expr, weakref.ref(node.shape_env)


def forget() -> None:
    global _count
    _count = 0
    for table in _tables:
        table.clear()
