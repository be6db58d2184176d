"""Sees AOTAutograd and Inductor begin, for a graph that is being recorded or for some other."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..claims.trace import Trace, of_backend, of_context, of_thread
from ..patching.handlers import Steps, after, always, around
from . import uncheckable


@contextmanager
def _stage(part: str, module: Any) -> Iterator[Trace | None]:
    trace = of_thread()
    if trace is not None:
        trace.coverage.parts.add(part)
        yield trace
    elif (trace := of_context()) is not None and trace.graph is None and not trace.is_export:
        # `aot_compile` calls the backend itself, between the trace and its guards.
        trace.coverage.parts.add(part)
        with trace.compiling("aot"):
            yield trace
    else:
        with uncheckable.backend_alone(module):
            yield None


@around(always)
def around_autograd(_: Any, module: Any) -> Steps:
    with _stage("aot", module) as trace:
        if trace is None:
            yield
            return
        outer, trace.in_autograd = trace.in_autograd, True
        try:
            yield
        finally:
            trace.in_autograd = outer


@around(always)
def around_compile_fx(_: Any, module: Any) -> Steps:
    with _stage("aot", module) as trace:
        if trace is not None and not trace.in_autograd:
            trace.is_lowered_whole = True
        yield


@around(always)
def around_inductor(_: Any, module: Any) -> Steps:
    with _stage("inductor", module):
        yield


@after(of_backend)
def note_merged_inputs(trace: Trace, result: Any) -> None:
    trace.section.has_merged_inputs |= result[-1] is not None
