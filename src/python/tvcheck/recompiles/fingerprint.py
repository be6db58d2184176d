"""Hashes of Dynamo's graph in which the names of symbols and of nodes play no part."""

import hashlib
import re
from types import CodeType
from typing import Any

import torch

from ..claims import scalars

_ADDRESS = re.compile(r" at 0x[0-9a-f]+")


def of_graph(module: Any) -> dict[str, str]:
    """`operations` leaves out all numbers too, so it stays when a size turns dynamic."""
    description = _Description()
    description.add_module(module)
    return {"fingerprint": _hash(description.full), "operations": _hash(description.operations)}


def of_code(code: CodeType) -> str:
    """Tells a function from an edited one, and from another that starts on the same line."""
    literals = [repr(each) for each in code.co_consts if isinstance(each, (int, float))]
    return _hash([code.co_code.hex(), *code.co_names, *code.co_varnames, *literals])


def _hash(lines: list[str]) -> str:
    return hashlib.sha256("\n".join(lines).encode(errors="replace")).hexdigest()[:16]


class _Description:
    """Lists the nodes that give tensors. One that gives sizes is written out where it is used."""

    def __init__(self) -> None:
        self.full: list[str] = []
        self.operations: list[str] = []
        self._positions: dict[Any, int] = {}
        self._symbols: dict[Any, str] = {}
        self._sizes: dict[Any, str] = {}

    def add_module(self, module: Any) -> None:
        for node in module.graph.nodes:
            value = scalars.example_value(node)
            if _is_sizes(value):
                continue
            self._positions[node] = len(self._positions)
            if node.op == "placeholder":
                self._add_input(value)
            elif node.op == "get_attr":
                if isinstance(inner := getattr(module, node.target, None), torch.fx.GraphModule):
                    self.add_module(inner)
            else:
                self._add(_target_name(node.target), (node.args, node.kwargs))

    def _add_input(self, value: Any) -> None:
        if not isinstance(value, torch.Tensor):
            self._add(type(value).__name__, ())
            return
        strides = value.stride() if value.layout == torch.strided else ()
        # Each rank has a device of its own, so the index is left out.
        kind = f"{value.dtype} {value.device.type} {value.requires_grad}"
        self._add(kind, (value.size(), strides))

    def _add(self, name: str, arguments: Any) -> None:
        full, without_numbers = self._texts(arguments)
        self.full.append(name + full)
        self.operations.append(name + without_numbers)

    def _texts(self, value: Any) -> tuple[str, str]:
        """With its numbers, and without."""
        if isinstance(value, torch.fx.Node):
            if value in self._positions:
                text = f"%{self._positions[value]}"
                return text, text
            value = scalars.example_value(value)
        if isinstance(value, slice):
            value = (value.start, value.stop, value.step)
        if isinstance(value, dict):
            value = tuple(value.items())
        if isinstance(value, (tuple, list)):
            full, bare = zip(*map(self._texts, value), strict=True) if value else ((), ())
            return f"({','.join(full)})", f"({','.join(bare)})"
        if isinstance(value, scalars.SYMBOLIC):
            return self._size(value), "n"
        text = value.type if isinstance(value, torch.device) else _ADDRESS.sub("", repr(value))
        return text, "n" if isinstance(value, (int, float)) else text

    def _size(self, value: Any) -> str:
        """Symbols are numbered as they appear, and the graph's inputs come first."""
        expr = getattr(value.node, "expr", None)
        if expr is None:
            return "ragged"
        if expr not in self._sizes:
            for symbol in sorted(expr.free_symbols - self._symbols.keys(), key=str):
                self._symbols[symbol] = f"n{len(self._symbols)}"
            self._sizes[expr] = self._canonical(expr)
        return self._sizes[expr]

    def _canonical(self, expr: Any) -> str:
        if not expr.args:
            return str(self._symbols.get(expr, expr))
        parts = [self._sizes.get(each) or self._remember(each) for each in expr.args]
        # Sympy orders the operands of these by the names of their symbols.
        if expr.is_Add or expr.is_Mul or type(expr).__name__ in ("Min", "Max", "And", "Or"):
            parts.sort()
        return _hash([type(expr).__name__, *parts])

    def _remember(self, expr: Any) -> str:
        return self._sizes.setdefault(expr, self._canonical(expr))


def _is_sizes(value: Any) -> bool:
    if isinstance(value, (tuple, list)):
        return bool(value) and all(map(_is_sizes, value))
    return isinstance(value, (int, float, *scalars.SYMBOLIC))


def _target_name(target: Any) -> str:
    if isinstance(target, str):
        return target
    name = getattr(target, "__name__", type(target).__name__)
    return f"{getattr(target, '__module__', '')}.{name}"
