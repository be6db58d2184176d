"""A module of generated code, with what its text does not say of itself."""

from collections.abc import Callable
from typing import Any, NamedTuple

from .origins import Frame, Origin
from .terms import Term


class Value(NamedTuple):
    """A number, a tensor, or with neither `expr` nor `dtype` something else."""

    name: str
    expr: Term = None
    dtype: str | None = None
    sizes: tuple[Term, ...] = ()
    strides: tuple[Term, ...] = ()

    def mapped(self, change: Callable[[Term], Term]) -> "Value":
        """Only its name is left if `change` gives None for a term."""
        if self.dtype is None:
            return Value(self.name, None if self.expr is None else change(self.expr))
        sizes, strides = tuple(map(change, self.sizes)), tuple(map(change, self.strides))
        if any(each is None for each in (*sizes, *strides)):
            return Value(self.name)
        return Value(self.name, None, self.dtype, sizes, strides)


class Buffer(NamedTuple):
    name: str
    origin: Origin
    is_uninitialised: bool  # the program asked for that, as with `torch.empty`


class Module(NamedTuple):
    text: str
    stage: str
    arguments: tuple[Value, ...]
    names: tuple[Value, ...]  # constants, and the symbols that the text defines
    buffers: tuple[Buffer, ...]
    uses: tuple[str, ...]  # the dtypes and operators of the graph that bear on the text's meaning
    vector_bytes: int

    def mapped(self, change: Callable[[Term], Term]) -> "Module":
        return self._replace(
            arguments=tuple(each.mapped(change) for each in self.arguments),
            names=tuple(each.mapped(change) for each in self.names),
        )


def from_rows(rows: list[Any]) -> Module:
    """What JSON has made of a module whose terms are texts."""
    text, stage, arguments, names, buffers, uses, vector_bytes = rows
    return Module(
        text,
        stage,
        tuple(Value(*each) for each in arguments),
        tuple(Value(*each) for each in names),
        tuple(
            Buffer(name, Origin(node, tuple(Frame(*frame) for frame in stack)), is_uninitialised)
            for name, (node, stack), is_uninitialised in buffers
        ),
        tuple(uses),
        vector_bytes,
    )
