"""Validates a backward graph that is compiled at its first use, when no guard can be added."""

from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

import torch

from .. import patches, validation, versions
from ..patches import Function
from ..recompiles import record
from ..trace import lookup


def install(runtime_wrappers: ModuleType) -> None:
    patches.wrap(runtime_wrappers, "track_graph_compiling", _validating)


def _validating(original: Function) -> Function:
    @contextmanager
    def wrapper(*args: Any, **kwargs: Any) -> Iterator[None]:
        with original(*args, **kwargs), _late_compile():
            yield

    return wrapper


@contextmanager
def _late_compile() -> Iterator[None]:
    context = torch._guards.TracingContext.try_get()
    trace = lookup(context.fake_mode.shape_env) if context and context.fake_mode else None
    if trace is None or trace.graph is None or trace.recording:
        yield
        return
    trace.first_unchecked = trace.begin_section()
    record.start_backward(trace)
    trace.recording = trace.fault is None
    try:
        with trace.compiling("backward"):
            yield
    finally:
        trace.recording = False
    graph = {**trace.graph, "id": f"{trace.graph['id']}/backward"}
    # `backward()` may be running under a compiled function, with Dynamo watching every frame.
    try:
        torch._dynamo.disable(validation.validate)(trace, graph, lambda: trace.entry)
    except BaseException:
        # Refuted or interrupted. PyTorch has stored the graph, and the next call would run it.
        versions.forget_late_backward()
        raise
