"""Counts as unchecked each graph that comes in by a way that is not recorded."""

from collections.abc import Iterator
from contextlib import contextmanager
from types import CodeType
from typing import Any

from ..claims import origins
from ..patching import activation, table
from ..patching.handlers import Steps, always, around
from ..patching.thread_flag import ThreadFlag
from ..runner import ledger, validation

_LATE = "its backend compiled it after the guards were built"
_ALONE = "it reached the backend without Dynamo's trace and guards"


_in_frame = ThreadFlag()
_accounting = ThreadFlag()
# What is compiled within belongs to a graph that is checked, or counted, already.
accounted_for = _accounting.raised


def is_accounted_for() -> bool:
    return _accounting.is_set


@contextmanager
def counted(reason: str, *graphs: validation.Json) -> Iterator[None]:
    """With no graph given, one is put down to the user's calling line."""
    for graph in () if _accounting.is_set else graphs or (_at_caller(),):
        validation.give_up(graph, reason)
    with accounted_for():
        yield


@contextmanager
def backend_alone(module: Any) -> Iterator[None]:
    if _accounting.is_set or _in_frame.is_set:
        yield
        return
    earlier = ledger.latest(str(getattr(module, "meta", {}).get("dynamo_compile_id")))
    if earlier is not None:
        validation.withdraw(earlier, _LATE)
    with counted(_ALONE) if earlier is None else accounted_for():
        yield


def _at_caller() -> validation.Json:
    file, line, function = origins.users_frame()
    return {"name": function, "id": "unchecked", "file": file, "line": line}


@around(always)
def around_call(_: Any, reason: str) -> Steps:
    with counted(reason):
        yield


@around(always)
def around_capture(_: Any) -> Steps:
    with counted("it was captured by fullgraph_capture, whose caller sees to guards and backend"):
        yield


@around(always)
def around_precompile_hit(_: Any, package: Any) -> Steps:
    graphs = [
        validation.describe(code, "precompiled")
        for code, entry in package._codes.items()
        for _ in entry.guarded_codes
    ]
    with counted("it was loaded from a precompile cache", *graphs) if graphs else accounted_for():
        yield


@around(always)
def around_frame(_: Any, code: CodeType) -> Steps:
    """The net under Dynamo's other hooks: no frame gets a graph without a verdict."""
    activation.refresh()
    before = ledger.count()
    with _in_frame.raised():
        result = yield
    if result.guarded_code and ledger.count() == before and not _accounting.is_set:
        lost = (each for each in activation.missing() if each.hook.loss is table.FRAMES)
        reason = next((each.explanation for each in lost), "no hook saw its guards built")
        validation.give_up(validation.describe(code, "unchecked"), reason)
