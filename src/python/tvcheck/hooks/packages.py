"""Validates what is compiled ahead of time, and counts what was compiled elsewhere."""

import os
from collections.abc import Hashable
from typing import Any

from ..claims import origins
from ..claims.trace import RUNTIME_CHECK, UNPAIRED, Trace, lookup, of_thread
from ..dump import export_entry, graph_asserts, unguarded_entry
from ..patching.handlers import Steps, after, always, around
from ..runner import validation
from . import comparison, uncheckable

# What this process compiled and stored, and so has counted.
_stored: set[Hashable] = set()


@around(lambda _: True if of_thread() is None else None)
def around_compile(_: Any, module: Any, inputs: Any) -> Steps:
    """AOTInductor goes on with the ShapeEnv of the export, which may be from another process."""
    if (shape_env := export_entry.shape_env_of(module.graph)) is None:
        return  # The backend's hooks count it.
    exported = lookup(shape_env)
    file, line, function = origins.users_frame()
    known = exported.graph if exported is not None else None
    graph = {**(known or {"name": function, "file": file, "line": line}), "id": "package"}
    trace = Trace(shape_env, "export")
    trace.is_export = False
    earlier = len(shape_env.guards)
    trace.late_checks = []
    with trace.containing_faults():
        entry = unguarded_entry.of_package(module, shape_env)
        # The exported graph is the program here, so its asserts are the checks.
        trace.graph_asserts = graph_asserts.read(module, trace.stage)
        for each in trace.graph_asserts.conditions:
            trace.claim(RUNTIME_CHECK, each.term, UNPAIRED, None, each.origin)
    try:
        with trace.compiling("aot"):
            yield from comparison.around_package(trace, module, inputs)
    finally:
        trace.recording, trace.graph = False, graph
    late = [*(guard.expr for guard in shape_env.guards[earlier:]), *trace.late_checks]
    validation.validate(trace, graph, lambda: unguarded_entry.with_late_decisions(entry, late))


def _identity(file: Any) -> Hashable:
    if isinstance(file, (str, os.PathLike)) and os.path.exists(file):
        status = os.stat(file)
        return status.st_dev, status.st_ino, status.st_mtime_ns
    return id(file)


@after(always)
def note_package(_: Any, __: Any, file: Any) -> None:
    _stored.add(_identity(file))


@around(always)
def around_package_load(_: Any, file: Any) -> Steps:
    yield from _loading(_identity(file), "it was loaded from an AOTInductor package")


@around(always)
def around_aot_compile(_: Any) -> Steps:
    """The hooks of Dynamo and of the backend check it, when its guards are built."""
    with uncheckable.accounted_for():
        yield


@after(always)
def note_function(_: Any, result: Any) -> None:
    _stored.add(hash(getattr(result, "serialized_data", result)))


@around(always)
def around_function_load(_: Any, __: Any, data: bytes) -> Steps:
    yield from _loading(hash(bytes(data)), "it was loaded from the output of aot_compile")


def _loading(identity: Hashable, reason: str) -> Steps:
    with uncheckable.accounted_for() if identity in _stored else uncheckable.counted(reason):
        yield
