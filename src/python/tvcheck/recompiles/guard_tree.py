"""Reads the guards of a guard tree that the dump's `guards` leave out."""

import functools
import re
from collections.abc import Iterator
from types import CodeType
from typing import Any, NamedTuple

_COMMENT = re.compile(r"\s(?:\(HINT: |# )")
_ALIASING = re.compile(r"(.+) is (?!not |None$).+")
_TENSOR = re.compile(r"(torch\.\w+), device=.*requires_grad=(\w+), size=\[([^\]]*)\]")
MISSING = object()


class Leaf(NamedTuple):
    source: str
    kind: str
    code: str
    run: Any


class TensorGuard(NamedTuple):
    dtype: str
    device: str
    requires_grad: str
    sizes: list[str]  # "None" where a size is dynamic


class Scope:
    """The values of a call, by the sources that guards name."""

    def __init__(self, manager: Any, local_values: dict[str, Any]) -> None:
        self._names = {**(manager.closure_vars or {}), **(manager.global_scope or {})}
        self._names["L"] = local_values

    def value(self, source: str) -> Any:
        try:
            return eval(_compiled(source), self._names)
        except Exception:
            return MISSING  # This call has no such thing.


@functools.lru_cache(maxsize=1 << 14)
def _compiled(source: str) -> CodeType:
    return compile(source, "<source>", "eval")


def code_of(description: str) -> str:
    return _COMMENT.split(description.strip().partition("\n")[0], maxsplit=1)[0].strip()


def tensor_guard(leaf: Leaf) -> TensorGuard | None:
    match = _TENSOR.search(leaf.code) if leaf.kind == "TENSOR_MATCH" else None
    if match is None:
        return None
    keys = re.search(r"DispatchKeySet\((\w+)", leaf.code)
    sizes = match[3].split(", ") if match[3] else []
    return TensorGuard(match[1], keys[1] if keys else "", match[2], sizes)


def leaves_of(manager: Any) -> Iterator[Leaf]:
    source = manager.get_source()
    for leaf in manager.get_leaf_guards():
        kind = type(leaf).__name__
        yield Leaf(source, kind, code_of(next(iter(leaf.verbose_code_parts()), kind)), leaf)


def late_aliasing_leaves(root: Any) -> Iterator[Leaf]:
    """Under one of its settings, Dynamo tests all aliasing in one function, after the tree."""
    for function in root.get_epilogue_lambda_guards():
        for code in map(code_of, function.verbose_code_parts()):
            if match := _ALIASING.fullmatch(code):
                yield Leaf(match[1], "OBJECT_ALIASING", code, function)


def children(manager: Any) -> list[Any]:
    found = list(manager.get_child_managers())
    if hasattr(manager, "get_key_value_managers"):
        for pair in manager.get_key_value_managers().values():
            found += [child for child in pair if child is not None]
    return found


def managers(root: Any) -> Iterator[Any]:
    pending = [root]
    while pending:
        manager = pending.pop()
        yield manager
        pending += reversed(children(manager))
