"""Follows Dynamo from a failed lookup to a new graph, or to the recompile limit.

All of it runs while a frame is compiled. A call that finds its graph never comes here.
"""

import functools
import threading
import time
from dataclasses import dataclass, field
from types import CodeType
from typing import Any

import torch

from ..claims.origins import TORCH_FOLDER, Frame
from ..claims.trace import Trace, lookup, of_backend
from ..patching.handlers import Steps, after, always, around
from ..recompiles import callers, conditions, fingerprint, guard_tree, lookups, record
from ..warming import entries as graph_entries


@dataclass
class _Compile:
    """The compile of one frame. Its restarts share this, but not their traces."""

    start: float
    failed_call: lookups.FailedCall | None = None
    # The user's stack where each value was first guarded, by its source.
    stacks: dict[str, Any] = field(default_factory=dict)


class _Thread(threading.local):
    compile: _Compile | None = None


_thread = _Thread()


@around(always)
def around_compile(_: Any, values: Any, entries: Any, entry: Any) -> Steps:
    current = _Compile(time.perf_counter())
    with record.containing_faults():
        if entries or entry:
            current.failed_call = lookups.FailedCall(entries or entry, values)
    outer, _thread.compile = _thread.compile, current
    try:
        with graph_entries.paused():
            yield
    finally:
        _thread.compile = outer


def _current(_: Any) -> _Compile | None:
    return _thread.compile


@after(_current)
def note_refusal(current: _Compile, result: Any) -> None:
    with record.containing_faults():
        (exceeded, limit), call = result, current.failed_call
        if exceeded and call and (latest := call.latest_record()):
            value = getattr(torch._dynamo.config, limit)
            record.add_refusal(latest, {"limit": limit, "value": value, **call.as_json(())})


@after(_current)
def note_stack(current: _Compile, _: None, __: Any, guard: Any) -> None:
    """Some versions of Dynamo keep the stack of a guard only while they log."""
    if guard.user_stack is None and guard.name not in current.stacks:
        current.stacks[guard.name] = torch._guards.TracingContext.extract_stack()


@after(of_backend)
def note_lookup(trace: Trace, found: Any, key: str, cache: str) -> None:
    entry = found[0] if isinstance(found, tuple) else found
    noted = record.of(trace).fields.setdefault("caches", [])
    noted.append({"cache": cache, "key": key, "hit": entry is not None})


def _trace_of(graph: Any) -> Trace | None:
    trace = lookup(getattr(graph, "shape_env", None))
    return None if trace is None or trace.is_export or trace.entry is not None else trace


@around(_trace_of)
def take_fingerprint(trace: Trace, _: Any, module: Any) -> Steps:
    with record.containing_faults():
        record.of(trace).fields.update(fingerprint.of_graph(module))
    yield


@around(_current)
def around_guards(current: _Compile, builder: Any, code: CodeType, graph: Any) -> Steps:
    """The same call builds a graph's guards and writes its dump."""
    if (trace := _trace_of(graph)) is not None:
        new = record.of(trace)
        new.finish = functools.partial(_finish, new, current, builder, code, graph)
        try:
            yield
        finally:
            new.finish = None


def _finish(
    new: record.Record, compile: _Compile, builder: Any, code: CodeType, graph: Any
) -> None:
    new.start = compile.start
    manager = builder.guard_manager
    lookups.records[manager] = new
    managers = guard_tree.managers(manager.root)
    leaves = [leaf for each in managers for leaf in guard_tree.leaves_of(each)]
    constants = conditions.integer_constants(leaves)
    new.sources.update(constants)
    new.first_reads = _first_reads(graph, compile.stacks)
    new.fields.update(
        code=fingerprint.of_code(code),
        dynamism=conditions.dynamism(),
        constants=[{"source": source, "value": value} for source, value in constants.items()],
        settings=conditions.settings(leaves),
        marks=conditions.marks(graph.shape_env, guard_tree.Scope(manager, graph.local_scope)),
    )
    if compile.failed_call is not None:
        new.fields.update(compile.failed_call.as_json(leaves))
    new.fields |= callers.describe(code, graph.local_scope) | callers.graph_break(graph)


def _first_reads(graph: Any, stacks: dict[str, Any]) -> dict[str, Frame]:
    reads: dict[str, Frame] = {}
    for guard in graph.guards:
        frames = reversed(guard.user_stack or stacks.get(guard.name) or ())
        if frame := next((f for f in frames if not f.filename.startswith(TORCH_FOLDER)), None):
            reads.setdefault(guard.name, Frame(frame.filename, frame.lineno or 0, frame.name))
    return reads
