"""Validates the graphs that `torch.export` and `torch._dynamo.export` return."""

import functools
import inspect
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..claims.trace import Trace, lookup
from ..dump import export_entry, graph_asserts, unguarded_entry
from ..failures import note, tracebacks
from ..failures.attempt import Attempt, attempting
from ..patching import activation, untraced
from ..patching.handlers import Steps, after, around
from ..runner import validation
from . import comparison, uncheckable


class _Export(threading.local):
    shape_envs: list[Any] | None = None  # those made by the export under way


_export = _Export()


def _if_outermost(_: Any) -> bool | None:
    return True if _export.shape_envs is None else None


@after(lambda _: _export.shape_envs)
def start_trace(shape_envs: list[Any], _: None, shape_env: Any) -> None:
    shape_envs.append(shape_env)
    Trace(shape_env, "export", "export")


@contextmanager
def _recording() -> Iterator[list[Any]]:
    """Gives the ShapeEnvs made within, held since a trace lives only as long as its own."""
    activation.refresh()
    shape_envs = _export.shape_envs = []
    try:
        with uncheckable.accounted_for():
            yield shape_envs
    finally:
        _export.shape_envs = None
        for trace in _traces(shape_envs):
            trace.recording = False


def _traces(shape_envs: list[Any]) -> list[Trace]:
    return list(filter(None, map(lookup, shape_envs)))


@around(_if_outermost)
def around_export(_: Any, module: Any, is_strict: bool | None) -> Steps:
    shape_envs: list[Any] = []
    with attempting("export") as attempt:
        attempt.setup |= {"api": "export", "strict": bool(is_strict)}
        try:
            with _recording() as shape_envs:
                program = yield
        except Exception as error:
            _report(attempt, module, _traces(shape_envs), error)
            raise
    if traces := _traces(shape_envs):
        _validate(module, program, traces[0])
    else:
        validation.give_up(describe(module, "export"), "no hook saw its trace begin")


@around(_if_outermost)
def around_dynamo_export(_: Any, function: Any) -> Steps:
    """It returns the function that exports, unless it is given the arguments too."""
    with _dynamo_export(function):
        result = yield
    if not inspect.isfunction(result):
        return None

    def exporting(*args: Any, **kwargs: Any) -> Any:
        if _export.shape_envs is not None or not activation.is_active():
            return result(*args, **kwargs)
        with _dynamo_export(function, must_trace=True):
            return result(*args, **kwargs)

    untraced.mark(exporting)
    return functools.wraps(result)(exporting)


@contextmanager
def _dynamo_export(function: Any, must_trace: bool = False) -> Iterator[None]:
    with _recording() as shape_envs:
        yield
    # Dynamo's restarts each have a ShapeEnv, and so do the operators that compile their own parts.
    traces = [trace for trace in _traces(shape_envs) if trace.is_exported_by_dynamo]
    if traces:
        entry = functools.partial(unguarded_entry.of_dynamo_export, traces[-1].shape_env())
        validation.validate(traces[-1], describe(function, "export"), entry)
    elif must_trace:
        validation.give_up(describe(function, "export"), "no hook saw its trace begin")


def describe(program: Any, graph_id: str) -> validation.Json:
    function = inspect.unwrap(getattr(program, "forward", program))
    name = getattr(program, "__name__", type(program).__name__)
    code = getattr(function, "__code__", None)
    file, line = ("<unknown>", 0) if code is None else (code.co_filename, code.co_firstlineno)
    return {"name": name, "id": graph_id, "file": file, "line": line}


def _report(attempt: Attempt, module: Any, traces: list[Trace], error: Exception) -> None:
    if traces:
        attempt.shape_env = attempt.shape_env or traces[0].shape_env()
        attempt.graph = describe(module, "export")
        note.report(attempt, error)
    tracebacks.hide_hooks(tracebacks.causes(error, attempt.earlier))


def _validate(module: Any, program: Any, trace: Trace) -> None:
    with trace.containing_faults():
        trace = lookup(export_entry.shape_env_of(program.graph)) or trace
    with trace.containing_faults():
        trace.graph_asserts = graph_asserts.read(program.graph_module, trace.stage)
    comparison.note_export(trace, module, program)
    validation.validate(
        trace, describe(module, "export"), lambda: export_entry.read(program, trace.shape_env())
    )
