"""Validates the graphs of `mark_dynamic(specialize_on=...)`.

PyTorch hands the traced graph to the backend again when a size first passes one of the tests, with
that call's real inputs. No guard can be added by then.
"""

import dataclasses
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import sympy
import torch

from ..claims import scalars
from ..claims.terms import Term, apply
from ..claims.trace import Trace, finished, lookup
from ..dump.entry import Entry, dimensions
from ..patching import versions
from ..patching.handlers import Steps, around, within
from ..runner import fallback, validation


@dataclass
class _Specialization:
    general: Trace
    trace: Trace
    test: Term
    # The graph's inputs as Dynamo traced them, and as AOTAutograd does now.
    traced: list[Any] = field(default_factory=list)
    retraced: list[Any] = field(default_factory=list)


class _Thread(threading.local):
    specialization: _Specialization | None = None


_thread = _Thread()


def _current(_: Any) -> _Specialization | None:
    return _thread.specialization


@within(lambda shape_env: finished(lookup(shape_env)))
def within_specialization(general: Trace, shape_env: Any, source: Any, accepts: Any) -> Steps:
    if general.entry is None:
        return  # It went unchecked, and so this one does.
    trace = Trace(shape_env, "aot", "specialized")
    try:
        trace.sections[:0] = general.sections[: general.first_of_backend]
        trace.program, trace.choices = general.program, general.choices
        symbol = shape_env.source_to_var[versions.source_name(source)]
        size = torch.SymInt(torch.fx.experimental.sym_node.SymNode(symbol, shape_env, int, None))
        _thread.specialization = _Specialization(general, trace, scalars.of_value(accepts(size)))
        yield
        yield
    finally:
        _thread.specialization = None
        general.register()


@around(_current)
def around_specialized_backend(current: _Specialization, graph: Any, gm: Any) -> Steps:
    """The verdict comes here, before PyTorch stores the graph."""
    if graph.shape_env is not current.trace.shape_env():
        return None
    current.traced = list(map(scalars.example_value, gm.graph.find_nodes(op="placeholder")))
    yield
    part = validation.part_of(current.general, "specialized")
    try:
        with fallback.possible():
            validation.validate(current.trace, part, lambda: _entry(current))
    except fallback.GivenUpError:
        return torch.compiler.disable(gm.forward)
    return None


@around(_current)
def note_fake_inputs(current: _Specialization, inputs: Any) -> Steps:
    current.retraced = current.retraced or list(inputs)
    yield


def _entry(current: _Specialization) -> Entry:
    """The retrace has new symbols. Each is the number that it first appears as, and no other."""
    general: Entry = current.general.entry
    # The traced call need not pass the test, so its values say nothing here.
    entry = dataclasses.replace(general, is_traced_call_known=False, new_symbols=set())
    entry.enforced = [(current.test, "specialize_on")]
    for role, old, new in _numbers(current):
        if isinstance(new, sympy.Symbol) and new not in {*entry.new_symbols, *entry.sources}:
            entry.new_symbols.add(new)
            entry.enforced.append((apply("==", new, old), "its name in the specialized graph"))
        elif role != "offset":  # Kernels get a pointer past the offset.
            current.trace.claim(f"input {role}", old, new, None)
    return entry


def _numbers(current: _Specialization) -> Iterator[tuple[str, Term, Term]]:
    # A graph's own parameters come first in the retrace.
    for old, new in reversed(list(zip(current.traced[::-1], current.retraced[::-1], strict=False))):
        if isinstance(old, torch.Tensor):
            both = zip(dimensions("", old), dimensions("", new), strict=True)
            for (_, role, before), (_, _, now) in both:
                yield role, scalars.of_value(before), scalars.of_value(now)
        elif scalars.is_plain(old):
            yield "scalar", scalars.of_value(old), scalars.of_value(new)
