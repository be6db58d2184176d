"""Watches Dynamo and late backward compiles for failures, and keeps the graph for a script."""

from contextlib import suppress
from typing import Any

import torch

from ..claims import origins
from ..claims.origins import Origin
from ..claims.trace import Trace, lookup, of_context
from ..failures import guard_origins, note, tracebacks
from ..failures.attempt import Attempt, FailedNode, attempting, current
from ..patching.handlers import Steps, after, always, around, within
from ..program import compiler
from ..runner import validation


def _report(attempt: Attempt, error: Exception) -> None:
    note.report(attempt, error)
    tracebacks.hide_hooks(tracebacks.causes(error, attempt.earlier))


@around(always)
def around_frame(_: Any) -> Steps:
    if (outer := current()) is not None and outer.stage == "export":
        return
    with attempting("dynamo") as attempt:
        try:
            yield
        except Exception as error:
            _report(attempt, error)
            raise


@around(current)
def around_conversion(attempt: Attempt) -> Steps:
    try:
        yield
    except (torch._dynamo.exc.Unsupported, torch._dynamo.exc.UserError):
        raise  # Dynamo may yet leave the frame to Python, and then nothing has failed.
    except Exception as error:
        # Here the note is in time for the log that `suppress_errors` turns the error into.
        if attempt.stage == "dynamo":
            note.report(attempt, error)
        raise


@after(current)
def note_start(attempt: Attempt, _: None, graph: Any) -> None:
    if attempt.stage == "export" and not graph.export:
        return  # An operator such as `torch.cond` compiles its own part.
    attempt.restart(graph.shape_env)
    if attempt.stage == "dynamo" and (trace := lookup(graph.shape_env)) is not None:
        fields = graph.co_fields
        attempt.graph = {
            "name": fields["co_name"],
            "id": trace.compile_id,
            "file": fields["co_filename"],
            "line": fields["co_firstlineno"],
        }
        if "api" not in attempt.setup:  # A restart changes none of it.
            attempt.setup |= compiler.of_frame(graph)


def _keep_graph(attempt: Attempt, graph: Any) -> None:
    if graph.shape_env is attempt.shape_env:
        attempt.keep_graph(graph.graph, graph.nn_modules)


@around(current)
def around_tracing(attempt: Attempt, tracer: Any) -> Steps:
    attempt.setup["fullgraph"] = bool(tracer.one_graph)
    try:
        yield
    except (torch._dynamo.exc.RestartAnalysis, torch._dynamo.exc.SkipFrame):
        raise
    except Exception:
        if attempt.failed_node is None and not attempt.in_backend:
            _keep_graph(attempt, tracer.output)
        raise


@around(current)
def around_node(attempt: Attempt, graph: Any, node: Any, args: Any, kwargs: Any) -> Steps:
    attempt.failed_node = None
    try:
        yield
    except Exception as error:
        with suppress(Exception):  # The note then names no node.
            origin = Origin(origins.of_node(node).node, origins.current("dynamo").stack)
            failed = FailedNode(error, node.name, origin, node.op, node.target, args, kwargs)
            _keep_graph(attempt, graph)
            attempt.failed_node = failed
        raise


@around(current)
def around_backend(attempt: Attempt, graph: Any, gm: Any) -> Steps:
    if graph.shape_env is not attempt.shape_env:
        return
    attempt.keep_graph(gm.graph, gm)
    attempt.failed_node, attempt.in_backend = None, True
    if (trace := lookup(graph.shape_env)) is not None:
        trace.program = attempt.program()
        trace.node_ids = attempt.nodes.ids if attempt.nodes else {}
    yield
    attempt.in_backend = False


@after(current)
def note_new_guard(attempt: Attempt, _: None, shape_env: Any, __: Any, guard: Any) -> None:
    # No claims are recorded while the backend loads a cached graph, which may bring guards.
    if (trace := lookup(shape_env)) is not None and (trace.recording or attempt.in_backend):
        attempt.guard_origins.setdefault(guard, guard_origins.find(trace, guard))


@around(current)
def before_guards(attempt: Attempt, shape_env: Any, equalities: Any) -> Steps:
    if lookup(shape_env) is not None:
        attempt.shape_env = shape_env if attempt.stage == "export" else attempt.shape_env
        attempt.equalities = equalities or attempt.equalities
        if attempt.shape_env is not None:
            attempt.keep_inputs()
    yield


@within(of_context)
def within_backward(trace: Trace) -> Steps:
    if trace.graph is None or current() is not None:
        return
    with attempting("backward") as attempt:
        attempt.shape_env, attempt.in_backend = trace.shape_env(), True
        attempt.forward = trace.program
        attempt.graph = validation.part_of(trace, "backward")
        try:
            yield
            yield
        except Exception as error:
            _report(attempt, error)
            raise
