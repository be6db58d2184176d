"""Follows a frame through Dynamo: the program's own arithmetic, the backend call, the guards."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import CodeType
from typing import Any

import torch

from ..claims import origins, scalars
from ..claims.trace import Trace, lookup, of_context, of_shape_env
from ..dump import dynamo_entry, graph_asserts, offsets
from ..dump.entry import Entry, storage_key
from ..patching.handlers import Steps, after, always, around
from ..runner import ledger, validation
from . import branches

# The methods by which a program learns a tensor's layout.
_LAYOUT_METHODS = {"stride": "stride", "is_contiguous": "stride", "storage_offset": "offset"}
_EAGER_BACKENDS = "torch._dynamo.backends.debugging"
_GUARDS_SKIPPED = (
    "every call meets the guards, most of which PyTorch skips under skip_guard_eval_unsafe"
)


def _trace_of_frame(_: Any) -> Trace | None:
    trace = of_context()
    return trace and of_shape_env(trace.shape_env())


@after(always)
def start_trace(_: Any, __: None, graph: Any) -> None:
    # Each restart of the analysis has a new ShapeEnv. Those of an export have a trace already.
    if (trace := lookup(graph.shape_env)) is not None:
        trace.is_exported_by_dynamo |= bool(graph.export)
    elif not graph.export:
        Trace(graph.shape_env, "dynamo", "dynamo")
    _heed_stance()  # It may be from before the hooks went on.


@after(always)
def note_stance(_: Any, __: Any) -> None:
    _heed_stance()


def _heed_stance() -> None:
    if torch._dynamo.eval_frame._stance.skip_guard_eval_unsafe:
        ledger.add_premise(_GUARDS_SKIPPED)


@contextmanager
def _in_program(trace: Trace) -> Iterator[None]:
    outer, trace.in_program = trace.in_program, True
    try:
        yield
    finally:
        trace.in_program = outer


@around(_trace_of_frame)
def around_branch(trace: Trace) -> Steps:
    with _in_program(trace):
        yield


@around(_trace_of_frame)
def around_node(trace: Trace, _: Any, node: Any, args: Any, kwargs: Any) -> Steps:
    if isinstance(node.target, torch._ops.HigherOrderOperator):
        # Dynamo has traced its subgraphs, and now runs them on example values.
        yield from branches.repeating_checks(trace)
        return
    if (operands := _scalar_operands(node, args, kwargs)) is None:
        return
    with _in_program(trace):
        result = yield
    with torch._dynamo.utils.set_current_node(node):
        if scalars.is_plain(result):
            terms = [scalars.of_value(operand) for operand in operands]
            name = scalars.OPERATIONS[node.target]
            expr = scalars.operation(name, terms, scalars.python_type(result))
            trace.claim("arithmetic", expr, scalars.of_value(result), None)
        else:
            trace.skip("an operation on numbers that gives no number", node.name)


def _scalar_operands(node: Any, args: Any, kwargs: Any) -> list[Any] | None:
    """The operands, if the node is arithmetic on numbers alone."""
    if node.op not in ("call_function", "call_method") or node.target not in scalars.OPERATIONS:
        return None
    given = (*scalars.operands(node.target, args), *kwargs.values())
    operands = [operand for operand in given if operand is not None]
    return operands if operands and all(map(scalars.is_plain, operands)) else None


@after(_trace_of_frame)
def note_layout_read(trace: Trace, _: Any, variable: Any, __: Any, name: str) -> None:
    if name in _LAYOUT_METHODS:
        tensor = scalars.example_value(variable.as_proxy().node)
        if isinstance(tensor, torch.Tensor) and (storage := storage_key(tensor)) is not None:
            trace.layout_reads.setdefault(
                (_LAYOUT_METHODS[name], storage), origins.current(trace.stage)
            )


@around(lambda graph: lookup(graph.shape_env))
def around_backend(trace: Trace, graph: Any, gm: Any) -> Steps:
    if trace.graph is not None:
        return  # Its guards are built, so this is a late compile that no hook has announced.
    with trace.containing_faults():
        trace.graph_asserts = graph_asserts.read(gm, trace.stage)
        branches.resolve(trace, gm)
    if trace.is_export:
        return
    if trace.stage == "dynamo":  # and not a specialization of a graph that it traced before
        with trace.containing_faults():
            trace.offset_uses = offsets.uses_in(gm, trace.coverage.parts)
            if any(map(_is_plain_operator, gm.graph.nodes)):
                trace.coverage.parts.add("operators")
    trace.first_of_backend = trace.continue_in_section()
    try:
        with trace.compiling("aot"):
            compiled = yield
    except torch._dynamo.exc.ShortenTraceback:  # the base class of a backend's failures
        _read_guards_after_failure(trace, graph)
        raise
    if not trace.coverage.took_place(["aot", "inductor"]) and not _runs_as_it_is(compiled, gm):
        trace.skip("the work of a backend that is not PyTorch's own", None)


def _is_plain_operator(node: Any) -> bool:
    """One whose result Dynamo can only have got by running it."""
    is_operator = node.op == "call_method" or node.target in scalars.OPERATIONS
    return is_operator and isinstance(scalars.example_value(node), torch.Tensor)


def _runs_as_it_is(compiled: Any, gm: Any) -> bool:
    owner = getattr(compiled, "__self__", getattr(compiled, "graph_module", compiled))
    return owner is gm or getattr(compiled, "__module__", None) == _EAGER_BACKENDS


def _read_guards_after_failure(trace: Trace, graph: Any) -> None:
    """A wrong guard often crashes the backend, and only the guards can show that it is wrong."""
    trace.has_failed_backend = True
    with suppress(Exception):  # The dump then says that they are missing.
        torch._dynamo.guards.CheckFunctionManager(graph.root_tx.f_code, graph)


@after(lambda manager: vars(manager).get("_tvcheck_built"))
def keep_guard_tree(trees: list[Any], built: Any, _: Any) -> None:
    """With a `guard_filter_fn` the tree is built twice, first with every guard."""
    trees.append(built[1])


@around(always)
def around_guards(_: Any, manager: Any, code: CodeType, graph: Any, guard_filter: Any) -> Steps:
    trace = lookup(getattr(graph, "shape_env", None))
    if trace is None or trace.is_export or trace.graph is not None or trace.entry is not None:
        return
    trace.recording = False
    if guard_filter is not None:
        trace.coverage.parts.add("filter")
    trees: list[Any] = []
    manager._tvcheck_built = trees
    try:
        yield
    except AssertionError:
        # PyTorch raises when its guards reject the traced call. A report says why they do.
        if hasattr(manager, "guard_manager"):
            _validate(trace, code, manager, trees)
        raise
    finally:
        del manager._tvcheck_built
    _validate(trace, code, manager, trees)


def _validate(trace: Trace, code: CodeType, manager: Any, trees: list[Any]) -> None:
    def read_entry() -> Entry:
        installed = manager.guard_manager
        return dynamo_entry.read(trace, installed, trees[0] if trees else installed)

    if trace.has_failed_backend:  # The failure's report follows.
        with suppress(Exception):  # Its dump then says that the guards are missing.
            trace.entry = read_entry()
    else:
        validation.validate(trace, validation.describe(code, trace.compile_id), read_entry)
