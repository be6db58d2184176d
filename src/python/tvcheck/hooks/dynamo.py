"""Follows a frame through Dynamo: the program's own arithmetic, the backend call, the guards."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import CodeType, ModuleType
from typing import Any

import torch
from torch._dynamo import exc, guards, output_graph, utils
from torch._dynamo.variables.tensor import SymNodeVariable, TensorVariable

from .. import origins, patches, scalars, validation
from ..dump import dynamo_entry, graph_asserts
from ..dump.entry import Entry, storage_key
from ..patches import Function
from ..trace import Trace, lookup, of_shape_env

# The methods by which a program learns a tensor's layout.
_LAYOUT_METHODS = {"stride": "stride", "is_contiguous": "stride", "storage_offset": "offset"}


def install(_: ModuleType) -> None:
    patches.wrap(output_graph.OutputGraph, "__init__", _starting_a_trace)
    patches.around(utils, "run_node", _trace_of_frame, _around_node)
    patches.around(SymNodeVariable, "evaluate_expr", _trace_of_frame, _around_branch)
    patches.observe(TensorVariable, "call_method", _trace_of_frame, _note_layout_read)
    patches.around(output_graph.OutputGraph, "call_user_compiler", _trace_of_frame, _around_backend)
    patches.wrap(guards.CheckFunctionManager, "build_guards", _keeping_unfiltered_guards)
    patches.wrap(guards.CheckFunctionManager, "__init__", _validating)


def _trace_of_frame(_: Any) -> Trace | None:
    context = torch._guards.TracingContext.try_get()
    return of_shape_env(context.fake_mode.shape_env) if context and context.fake_mode else None


def _starting_a_trace(original: Function) -> Function:
    def wrapper(graph: Any, *args: Any, **kwargs: Any) -> None:
        original(graph, *args, **kwargs)
        # Each restart of the analysis has a new ShapeEnv. Those of an export have a trace already.
        if lookup(graph.shape_env) is None and not graph.export:
            Trace(graph.shape_env, "dynamo")

    return wrapper


@contextmanager
def _in_program(trace: Trace) -> Iterator[None]:
    outer, trace.in_program = trace.in_program, True
    try:
        yield
    finally:
        trace.in_program = outer


def _around_branch(trace: Trace, original: Function, *args: Any, **kwargs: Any) -> Any:
    with _in_program(trace):
        return original(*args, **kwargs)


def _around_node(
    trace: Trace, original: Function, tracer: Any, node: Any, args: Any, kwargs: Any, *rest: Any
) -> Any:
    operands = None
    with trace.containing_faults():
        operands = _scalar_operands(node, args, kwargs)
    if operands is None:
        return original(tracer, node, args, kwargs, *rest)
    with _in_program(trace):
        result = original(tracer, node, args, kwargs, *rest)
    with trace.containing_faults(), utils.set_current_node(node):
        if scalars.is_plain(result):
            terms = [scalars.of_value(operand) for operand in operands]
            name = scalars.OPERATIONS[node.target]
            expr = scalars.operation(name, terms, scalars.python_type(result))
            trace.claim("arithmetic", expr, scalars.of_value(result), None)
        else:
            trace.skip("an operation on numbers that gives no number", node.name)
    return result


def _scalar_operands(node: Any, args: Any, kwargs: Any) -> list[Any] | None:
    """The operands, if the node is arithmetic on numbers alone."""
    if node.op not in ("call_function", "call_method") or node.target not in scalars.OPERATIONS:
        return None
    given = (*scalars.operands(node.target, args), *kwargs.values())
    operands = [operand for operand in given if operand is not None]
    return operands if operands and all(map(scalars.is_plain, operands)) else None


def _note_layout_read(
    trace: Trace, _: Any, variable: Any, tx: Any, name: str, *__: Any, **___: Any
) -> None:
    if name in _LAYOUT_METHODS:
        tensor = scalars.example_value(variable.as_proxy().node)
        if isinstance(tensor, torch.Tensor) and (storage := storage_key(tensor)) is not None:
            trace.layout_reads.setdefault(
                (_LAYOUT_METHODS[name], storage), origins.current(trace.stage)
            )


def _around_backend(
    trace: Trace, original: Function, graph: Any, gm: Any, *args: Any, **kwargs: Any
) -> Any:
    if trace.is_export:
        return original(graph, gm, *args, **kwargs)
    with trace.containing_faults():
        graph_asserts.read(trace, gm)
    try:
        with trace.compiling("aot"):
            return original(graph, gm, *args, **kwargs)
    except exc.ShortenTraceback:  # the base class of a backend's failures
        _read_guards_after_failure(trace, graph)
        raise


def _read_guards_after_failure(trace: Trace, graph: Any) -> None:
    """A wrong guard often crashes the backend, and only the guards can show that it is wrong."""
    trace.has_failed_backend = True
    with suppress(Exception):  # The dump then says that they are missing.
        guards.CheckFunctionManager(graph.root_tx.f_code, graph)


def _keeping_unfiltered_guards(original: Function) -> Function:
    def wrapper(manager: Any, *args: Any, **kwargs: Any) -> Any:
        built = original(manager, *args, **kwargs)
        # With a `guard_filter_fn` the tree is built twice, first with every guard.
        vars(manager).get("_tvcheck_built", []).append(built)
        return built

    return wrapper


def _validating(original: Function) -> Function:
    def wrapper(
        manager: Any, f_code: CodeType, output_graph: Any, *args: Any, **kwargs: Any
    ) -> None:
        trace = lookup(getattr(output_graph, "shape_env", None))
        if trace is None or trace.is_export or trace.entry is not None:
            original(manager, f_code, output_graph, *args, **kwargs)
            return
        trace.recording = False
        built: list[Any] = []
        manager._tvcheck_built = built
        try:
            original(manager, f_code, output_graph, *args, **kwargs)
        except AssertionError:
            # PyTorch raises when its guards reject the traced call. A report says why they do.
            if hasattr(manager, "guard_manager"):
                _validate(trace, f_code, manager, built)
            raise
        finally:
            del manager._tvcheck_built
        _validate(trace, f_code, manager, built)

    return wrapper


def _validate(trace: Trace, code: CodeType, manager: Any, built: list[Any]) -> None:
    def read_entry() -> Entry:
        return dynamo_entry.read(trace, manager.guard_manager, built[0][1])

    if trace.has_failed_backend:  # The failure's report follows.
        trace.entry = read_entry()
        return
    graph = {
        "name": code.co_name,
        "id": str(torch._guards.CompileContext.current_compile_id()),
        "file": code.co_filename,
        "line": code.co_firstlineno,
    }
    validation.validate(trace, graph, read_entry)
