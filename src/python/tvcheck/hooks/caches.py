"""Carries the steps of a cold compile through the caches of AOTAutograd and Inductor."""

from typing import Any

from ..claims.trace import Trace, of_backend, of_thread
from ..dump import kept_sections
from ..patching import activation
from ..patching.handlers import Steps, after, around


@around(of_thread)
def only_recorded_entries(trace: Trace) -> Steps:
    """An entry without our record counts as a miss, so it is compiled again and stored with one."""
    candidates = yield
    if trace.fault is None and not activation.loses_claims():
        return (each for each in candidates if kept_sections.has_record(each[0]))
    return None  # A new entry would get no record either.


@after(of_backend)
def after_graph_lookup(trace: Trace, result: Any, key: str, example_inputs: Any) -> None:
    if result[0] is None:
        kept_sections.note_lookup(trace, key, example_inputs)
    else:
        kept_sections.restore(trace, result[0], example_inputs)


@after(of_backend)
def after_autograd_lookup(trace: Trace, _: Any, key: str, __: Any, ___: Any, args: Any) -> None:
    kept_sections.note_lookup(trace, key, args)


@around(of_backend)
def before_save(trace: Trace, key: str, entry: Any) -> Steps:
    # A later run must not take a part of the steps for all of them.
    if not trace.coverage.has_lost_claims():
        with trace.containing_faults():
            kept_sections.keep(trace, key, entry)
    yield


@around(of_backend)
def around_autograd_load(trace: Trace, entry: Any, args: Any) -> Steps:
    # The entry holds the steps of the FX graphs that it loads. If loading fails, it is not used.
    trace.recording = False
    try:
        yield
    finally:
        trace.recording = trace.fault is None
    kept_sections.restore(trace, entry, args)
