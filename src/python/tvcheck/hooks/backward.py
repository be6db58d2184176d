"""Validates a backward graph that is compiled at its first use, when no guard can be added."""

import time

from ..claims.trace import Trace, finished, of_context
from ..patching import versions
from ..patching.coverage import Coverage
from ..patching.handlers import Steps, within
from ..recompiles import record
from ..runner import validation
from . import comparison


@within(lambda _: finished(of_context()))
def within_compile(trace: Trace) -> Steps:
    yield
    start = time.monotonic()
    trace.first_unchecked = trace.begin_section()
    trace.coverage = Coverage(trace.shape_env())
    record.start_backward(trace)
    trace.recording = trace.fault is None
    try:
        with trace.compiling("backward"):
            yield
    finally:
        trace.recording = False
    deferred = trace.deferred()
    try:
        comparison.note_late_backward(trace, deferred, start)
        validation.validate(trace, validation.part_of(trace, "backward"), lambda: trace.entry)
    except BaseException:
        # Refuted or interrupted. PyTorch has stored the graph, and the next call would run it.
        versions.forget_late_backward()
        raise
    if deferred is not None:
        deferred.count_backward()
