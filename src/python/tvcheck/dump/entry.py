"""A graph's inputs, and the conditions on which a call is let in."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import sympy
import torch

from ..claims import scalars
from ..claims.origins import Origin
from ..claims.terms import Term
from ..text import python_code


class Input(NamedTuple):
    """A number that the caller passes: a scalar, or a size, stride or offset of a tensor."""

    source: str
    role: str  # "size", "stride", "offset" or "scalar"
    traced_as: Term = None  # None if unknown
    hint: int | float | None = None
    storage: int | None = None


class Binding(NamedTuple):
    """The claim that an input is what the compiler traced it as."""

    input: Input
    origin: Origin = Origin()


class Guard(NamedTuple):
    code: str
    sources: tuple[str, ...]
    reason: str = ""
    is_for_steps_only: bool = False


@dataclass
class Entry:
    inputs: dict[str, Input] = field(default_factory=dict)
    # The source that each symbol stands for.
    sources: dict[Any, str] = field(default_factory=dict)
    bindings: list[Binding] = field(default_factory=list)
    guards: list[Guard] = field(default_factory=list)
    dropped_guards: list[Guard] = field(default_factory=list)
    # Bindings that are taken on trust and listed as such, each with its reason.
    trusted: list[tuple[Binding, str]] = field(default_factory=list)
    # Other conditions that are taken on trust, each with its reason, and what no condition can say.
    assumed: list[tuple[Term, str]] = field(default_factory=list)
    assumed_by_steps: list[tuple[Term, str]] = field(default_factory=list)
    premises: list[str] = field(default_factory=list)
    # Conditions that hold by the way that the graph is called, each with its reason, and the
    # symbols that they define.
    enforced: list[tuple[Term, str]] = field(default_factory=list)
    new_symbols: set[Any] = field(default_factory=set)
    is_traced_call_known: bool = True
    # Conditions under which alone the compiler's inner steps are claimed.
    inner_given: tuple[Term, ...] = ()
    # The sources of ragged sizes.
    ragged: set[str] = field(default_factory=set)
    # Symbols that stand for the outer sizes of jagged tensors, which need have no guards.
    jagged: set[Any] = field(default_factory=set)
    skipped: dict[str, int] = field(default_factory=dict)

    def add(self, source: str, role: str, value: Any, storage: int | None = None) -> Input | None:
        if not scalars.is_plain(value) or _is_ragged(value):
            self.ragged.add(source)
            return None
        if isinstance(value, scalars.SYMBOLIC):
            added = Input(source, role, value.node._expr, value.node._hint, storage)
        else:
            added = Input(source, role, scalars.of_value(value), value, storage)
        return self.inputs.setdefault(source, added)

    def name_symbols(self, candidates: list[Input]) -> None:
        """Let each symbol stand for the first of `candidates` that was traced as it."""
        for each in candidates:
            if isinstance(each.traced_as, sympy.Symbol):
                self.sources.setdefault(each.traced_as, each.source)

    def read_guard(self, code: str, reason: str = "") -> Guard | None:
        """None for a guard on a ragged size, about which no step is recorded either."""
        sources = []

        def note(text: str) -> str:
            if text in ("inf", "nan"):
                return f"math.{text}"
            sources.append(text)
            return text

        code = python_code.rewrite_inputs(code, self.inputs, note)
        if not self.ragged.isdisjoint(sources):
            return None
        for source in sources:
            self.inputs.setdefault(source, Input(source, "scalar"))
        return Guard(code, tuple(sources), reason)


def dimensions(source: str, tensor: Any) -> Iterator[tuple[str, str, Any]]:
    """The source, role and value of each number that describes a tensor."""
    for index, size in enumerate(tensor.size()):
        yield f"{source}.size()[{index}]", "size", size
    if tensor.layout in (torch.strided, torch.jagged):
        for index, stride in enumerate(tensor.stride()):
            yield f"{source}.stride()[{index}]", "stride", stride
        yield f"{source}.storage_offset()", "offset", tensor.storage_offset()


def storage_key(tensor: Any) -> int | None:
    """The same for a tensor and its views."""
    return tensor.untyped_storage()._cdata if torch._C._has_storage(tensor) else None


def json_number(value: int | float) -> int | float | str:
    fits = math.isfinite(value) if isinstance(value, float) else abs(value) <= 2**53
    return value if fits else str(value)


def _is_ragged(value: Any) -> bool:
    return isinstance(value, torch.SymInt) and bool(value.node.is_nested_int())
