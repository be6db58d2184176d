"""Follows Dynamo from a failed lookup to a new graph, or to the recompile limit.

All of it runs while a frame is compiled. A call that finds its graph never comes here.
"""

import inspect
import threading
import time
from dataclasses import dataclass, field
from types import CodeType, ModuleType
from typing import Any

import torch
from torch._dynamo import convert_frame, guards, output_graph

from .. import events, patches
from ..origins import TORCH_FOLDER, Frame
from ..patches import Function
from ..recompiles import conditions, fingerprint, guard_tree, lookups, record
from ..trace import Trace, lookup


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


def install(_: ModuleType) -> None:
    # No verdict rests on these hooks, so a PyTorch that lacks one is still checked.
    with record.containing_faults():
        patches.wrap(convert_frame, "_compile", _noting_lookups)
        patches.wrap(convert_frame, "exceeds_recompile_limit", _noting_refusal)
        patches.wrap(torch._guards.GuardsSet, "add", _noting_stack)
        patches.wrap(output_graph.OutputGraph, "call_user_compiler", _taking_fingerprint)
        patches.wrap(guards.CheckFunctionManager, "__init__", _keeping_guards)
        patches.append(events.dump_extenders, _extend_dump)
        patches.append(events.listeners, record.note_saved)


def _noting_lookups(original: Function) -> Function:
    signature = inspect.signature(original)

    def wrapper(*args: Any, **kwargs: Any) -> Any:
        current = _Compile(time.perf_counter())
        with record.containing_faults():
            given = signature.bind(*args, **kwargs).arguments
            if entries := given.get("cache_entries_for_reasons", given.get("cache_entry")):
                current.failed_call = lookups.FailedCall(entries, given["locals"])
        outer, _thread.compile = _thread.compile, current
        try:
            return original(*args, **kwargs)
        finally:
            _thread.compile = outer

    return wrapper


def _noting_refusal(original: Function) -> Function:
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        result = original(*args, **kwargs)
        with record.containing_faults():
            exceeded, limit = result
            call = _thread.compile.failed_call if _thread.compile else None
            if exceeded and call and (latest := call.latest_record()):
                value = getattr(torch._dynamo.config, limit)
                record.add_refusal(latest, {"limit": limit, "value": value, **call.as_json(())})
        return result

    return wrapper


def _noting_stack(original: Function) -> Function:
    """Some versions of Dynamo keep the stack of a guard only while they log."""

    def wrapper(guard_set: Any, guard: Any, *args: Any, **kwargs: Any) -> Any:
        result = original(guard_set, guard, *args, **kwargs)
        if (current := _thread.compile) is not None and guard.user_stack is None:
            with record.containing_faults():
                if guard.name not in current.stacks:
                    current.stacks[guard.name] = torch._guards.TracingContext.extract_stack()
        return result

    return wrapper


def _trace_of(graph: Any) -> Trace | None:
    trace = lookup(getattr(graph, "shape_env", None))
    return None if trace is None or trace.is_export or trace.entry is not None else trace


def _taking_fingerprint(original: Function) -> Function:
    def wrapper(graph: Any, module: Any, *args: Any, **kwargs: Any) -> Any:
        if (trace := _trace_of(graph)) is not None:
            with record.containing_faults():
                record.of(trace).fields.update(fingerprint.of_graph(module))
        return original(graph, module, *args, **kwargs)

    return wrapper


# Set while a graph's guards are built and its dump is written, which the same call does.
_being_guarded: dict[Trace, tuple[Any, CodeType, Any]] = {}


def _keeping_guards(original: Function) -> Function:
    def wrapper(builder: Any, code: CodeType, graph: Any, *args: Any, **kwargs: Any) -> None:
        if (trace := _trace_of(graph)) is None:
            original(builder, code, graph, *args, **kwargs)
            return
        _being_guarded[trace] = builder, code, graph
        try:
            original(builder, code, graph, *args, **kwargs)
        finally:
            _being_guarded.pop(trace, None)

    return wrapper


def _extend_dump(trace: Trace, dump: record.Json) -> None:
    if trace in _being_guarded and _thread.compile and "failure" not in dump:
        with record.containing_faults():
            _finish(record.of(trace), _thread.compile, *_being_guarded[trace])
    record.add_to_dump(trace, dump)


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


def _first_reads(graph: Any, stacks: dict[str, Any]) -> dict[str, Frame]:
    reads: dict[str, Frame] = {}
    for guard in graph.guards:
        frames = reversed(guard.user_stack or stacks.get(guard.name) or ())
        if frame := next((f for f in frames if not f.filename.startswith(TORCH_FOLDER)), None):
            reads.setdefault(guard.name, Frame(frame.filename, frame.lineno or 0, frame.name))
    return reads
