"""Watches Dynamo and late backward compiles for failures, and keeps the graph for a script."""

import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import ModuleType
from typing import Any

import torch
from torch._dynamo import convert_frame, exc, output_graph, symbolic_convert, utils
from torch._functorch._aot_autograd import runtime_wrappers
from torch.fx.experimental.symbolic_shapes import ShapeEnv

from .. import activation, events, origins, patches
from ..failures import findings, note, tracebacks
from ..failures.attempt import Attempt, FailedNode, attempting, current
from ..origins import Origin
from ..patches import Function
from ..program import compiler
from ..program.inputs import Json
from ..trace import Trace, lookup

_programs: weakref.WeakKeyDictionary[Trace, Json] = weakref.WeakKeyDictionary()


def install(_: ModuleType) -> None:
    patches.append(events.dump_extenders, _add_program)
    patches.wrap(convert_frame.CatchErrorsWrapper, "__call__", _attempting_a_frame)
    patches.wrap(runtime_wrappers, "track_graph_compiling", _attempting_a_backward)
    for owner, name, hook in (
        (convert_frame.ConvertFrameAssert, "__call__", _around_conversion),
        (output_graph.OutputGraph, "__init__", _around_start),
        (symbolic_convert.InstructionTranslator, "run", _around_tracing),
        (utils, "run_node", _around_node),
        (output_graph.OutputGraph, "call_user_compiler", _around_backend),
        (ShapeEnv, "_log_guard", _around_new_guard),
        (ShapeEnv, "produce_guards_verbose", _around_guards),
    ):
        patches.around(owner, name, current, hook)  # type: ignore[arg-type]


def _add_program(trace: Trace, dump: Json) -> None:
    """A script can get at the backend's steps only by giving it the same graph."""
    has_backend_steps = any(step["stage"] not in ("dynamo", "export") for step in dump["steps"])
    if has_backend_steps and trace in _programs:
        dump.setdefault("program", _programs[trace])


def _attempting_a_frame(original: Function) -> Function:
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        outer = current()
        if not activation.is_active() or (outer is not None and outer.stage == "export"):
            return original(*args, **kwargs)
        with attempting("dynamo") as attempt:
            try:
                return original(*args, **kwargs)
            except Exception as error:
                note.report(attempt, error)
                tracebacks.hide_hooks(tracebacks.causes(error, attempt.earlier))
                raise

    return wrapper


def _around_conversion(attempt: Attempt, original: Function, *args: Any, **kwargs: Any) -> Any:
    try:
        return original(*args, **kwargs)
    except (exc.Unsupported, exc.UserError):
        raise  # Dynamo may yet leave the frame to Python, and then nothing has failed.
    except Exception as error:
        # Here the note is in time for the log that `suppress_errors` turns the error into.
        if attempt.stage == "dynamo":
            note.report(attempt, error)
        raise


def _around_start(
    attempt: Attempt, original: Function, graph: Any, *args: Any, **kwargs: Any
) -> None:
    original(graph, *args, **kwargs)
    if attempt.stage == "export" and not graph.export:
        return  # An operator such as `torch.cond` compiles its own part.
    attempt.restart(graph.shape_env)
    if attempt.stage == "dynamo" and (trace := lookup(graph.shape_env)) is not None:
        with trace.containing_faults():
            fields = graph.co_fields
            attempt.graph = {
                "name": fields["co_name"],
                "id": str(torch._guards.CompileContext.current_compile_id()),
                "file": fields["co_filename"],
                "line": fields["co_firstlineno"],
            }
            attempt.setup |= compiler.of_frame(graph)


def _keep_graph(attempt: Attempt, graph: Any) -> None:
    if graph.shape_env is attempt.shape_env:
        attempt.keep_graph(graph.graph, graph.nn_modules)


def _around_tracing(attempt: Attempt, original: Function, tracer: Any) -> None:
    attempt.setup["fullgraph"] = bool(tracer.one_graph)
    try:
        original(tracer)
    except (exc.RestartAnalysis, exc.SkipFrame):
        raise
    except Exception:
        if attempt.failed_node is None and not attempt.in_backend:
            _keep_graph(attempt, tracer.output)
        raise


def _around_node(
    attempt: Attempt, original: Function, graph: Any, node: Any, args: Any, kwargs: Any, *rest: Any
) -> Any:
    attempt.failed_node = None
    try:
        return original(graph, node, args, kwargs, *rest)
    except Exception as error:
        with suppress(Exception):  # The note then names no node.
            origin = Origin(origins.of_node(node).node, origins.current("dynamo").stack)
            failed = FailedNode(error, node.name, origin, node.op, node.target, args, kwargs)
            _keep_graph(attempt, graph)
            attempt.failed_node = failed
        raise


def _around_backend(
    attempt: Attempt, original: Function, graph: Any, gm: Any, *args: Any, **kwargs: Any
) -> Any:
    if graph.shape_env is not attempt.shape_env:
        return original(graph, gm, *args, **kwargs)
    attempt.keep_graph(gm.graph, gm)
    attempt.failed_node, attempt.in_backend = None, True
    if (trace := lookup(graph.shape_env)) is not None and (program := attempt.program()):
        _programs[trace] = program
    compiled = original(graph, gm, *args, **kwargs)
    attempt.in_backend = False
    return compiled


def _around_new_guard(
    attempt: Attempt, original: Function, shape_env: Any, *args: Any, **kwargs: Any
) -> None:
    original(shape_env, *args, **kwargs)
    if (trace := lookup(shape_env)) is not None and trace.recording:
        with trace.containing_faults():
            attempt.guard_origins.setdefault(args[1], findings.origin_of_guard(trace.stage))


def _around_guards(
    attempt: Attempt, original: Function, shape_env: Any, *args: Any, **kwargs: Any
) -> Any:
    if lookup(shape_env) is not None:
        attempt.shape_env = shape_env if attempt.stage == "export" else attempt.shape_env
        attempt.equalities = kwargs.get("equalities_inputs") or attempt.equalities
        if attempt.shape_env is not None:
            attempt.keep_inputs()
    return original(shape_env, *args, **kwargs)


def _attempting_a_backward(original: Function) -> Function:
    @contextmanager
    def wrapper(*args: Any, **kwargs: Any) -> Iterator[None]:
        context = torch._guards.TracingContext.try_get()
        trace = lookup(context.fake_mode.shape_env) if context and context.fake_mode else None
        if trace is None or trace.graph is None or current() is not None:
            with original(*args, **kwargs):
                yield
            return
        with attempting("backward") as attempt:
            attempt.shape_env, attempt.in_backend = trace.shape_env(), True
            attempt.forward = _programs.get(trace)
            attempt.graph = {**trace.graph, "id": f"{trace.graph['id']}/backward"}
            try:
                with original(*args, **kwargs):
                    yield
            except Exception as error:
                torch._dynamo.disable(_report_backward)(attempt, error)
                raise

    return wrapper


def _report_backward(attempt: Attempt, error: Exception) -> None:
    note.report(attempt, error)
    tracebacks.hide_hooks(tracebacks.causes(error, attempt.earlier))
