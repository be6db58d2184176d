"""Validates the program that `torch.export` returns."""

import inspect
import threading
from types import ModuleType
from typing import Any

from torch.fx.experimental.symbolic_shapes import ShapeEnv

from .. import activation, patches, validation
from ..dump import export_entry, graph_asserts
from ..failures import note, tracebacks
from ..failures.attempt import Attempt, attempting
from ..patches import Function
from ..trace import Trace, lookup


class _Export(threading.local):
    shape_envs: list[Any] | None = None  # those made by the export under way


_export = _Export()


def install(export_trace: ModuleType) -> None:
    patches.wrap(ShapeEnv, "__init__", _starting_a_trace)
    for name in ("_export", "_export_for_training"):
        patches.wrap(export_trace, name, _validating)


def _starting_a_trace(original: Function) -> Function:
    def wrapper(shape_env: Any, *args: Any, **kwargs: Any) -> None:
        original(shape_env, *args, **kwargs)
        if _export.shape_envs is not None:
            _export.shape_envs.append(shape_env)
            Trace(shape_env, "export")

    return wrapper


def _validating(original: Function) -> Function:
    def wrapper(mod: Any, *args: Any, **kwargs: Any) -> Any:
        if _export.shape_envs is not None or not activation.is_active():
            return original(mod, *args, **kwargs)
        # Held here, since a trace lives only as long as its ShapeEnv.
        shape_envs = _export.shape_envs = []
        with attempting("export") as attempt:
            attempt.setup |= {"api": "export", "strict": bool(kwargs.get("strict", True))}
            try:
                program = original(mod, *args, **kwargs)
            except Exception as error:
                _report(attempt, mod, _stop_recording(shape_envs), error)
                raise
            finally:
                traces = _stop_recording(shape_envs)
        if traces:
            _validate(mod, program, traces)
        return program

    return wrapper


def _stop_recording(shape_envs: list[Any]) -> list[Trace]:
    traces = list(filter(None, map(lookup, shape_envs)))
    _export.shape_envs = None
    for trace in traces:
        trace.recording = False
    return traces


def _describe(module: Any, trace: Trace) -> dict[str, Any]:
    graph = {"name": type(module).__name__, "id": "export", "file": "<unknown>", "line": 0}
    with trace.containing_faults():
        if (code := getattr(inspect.unwrap(module.forward), "__code__", None)) is not None:
            graph.update(file=code.co_filename, line=code.co_firstlineno)
    return graph


def _report(attempt: Attempt, module: Any, traces: list[Trace], error: Exception) -> None:
    if traces:
        attempt.shape_env = attempt.shape_env or traces[0].shape_env()
        attempt.graph = _describe(module, traces[0])
        note.report(attempt, error)
    tracebacks.hide_hooks(tracebacks.causes(error, attempt.earlier))


def _validate(module: Any, program: Any, traces: list[Trace]) -> None:
    trace = traces[0]
    with trace.containing_faults():
        trace = lookup(export_entry.shape_env_of(program)) or trace
    with trace.containing_faults():
        graph_asserts.read(trace, program.graph_module)
    validation.validate(
        trace, _describe(module, trace), lambda: export_entry.read(program, trace.shape_env())
    )
