"""Records Inductor's rewrites of size expressions, its value ranges, index widths and asserts."""

import sys
from typing import Any

import sympy

from ..claims.terms import Term, apply, value_range
from ..claims.trace import Trace, of_backend, of_rewrite
from ..patching.handlers import Function, Steps, after, around
from . import printed_code

# What each of PyTorch's division classes stands for, before its constructor simplifies it.
_DIVISIONS: dict[str, Function] = {
    "FloorDiv": lambda base, divisor: apply("//", base, divisor),
    "ModularIndexing": lambda base, divisor, modulus: apply(
        "%", apply("//", base, divisor), modulus
    ),
    "Mod": lambda base, modulus: apply("%", base, modulus),
    "PythonMod": lambda base, modulus: apply("%", base, modulus),
}
_NONE: dict[Any, Any] = {}


def _trace_in_inductor(_: Any) -> Trace | None:
    trace = of_rewrite()
    return trace if trace is not None and trace.stage != "aot" else None


def _trace_of_range(_: Any) -> Trace | None:
    """A ShapeEnv's own ranges end in its decisions, which are claims already."""
    caller = sys._getframe(3).f_globals.get("__name__", "")
    return None if caller.startswith(("torch.fx.", "torch.utils.")) else _trace_in_inductor(None)


def _abbreviations() -> dict[Any, Any]:
    sizevars = getattr(sys.modules["torch._inductor.virtualized"].V.graph, "sizevars", None)
    return _NONE if sizevars is None else sizevars.inv_precomputed_replacements


@around(of_backend)
def around_compile(trace: Trace, is_backward: bool | None) -> Steps:
    first = trace.begin_section()
    outer, trace.abbreviations = trace.abbreviations, _abbreviations
    try:
        with trace.compiling("backward" if is_backward else "inductor"):
            yield
    except Exception:
        # AOTAutograd tries the backward graph early, and goes on without it if that fails.
        del trace.sections[first:]
        trace.begin_section()
        raise
    finally:
        trace.abbreviations = outer
    if all(section.asserts is None for section in trace.sections[first:]):
        trace.section.incomplete = "Inductor lowered the graph out of sight, as in another process"


@around(of_backend)
def around_lowering(trace: Trace, lowering: Any) -> Steps:
    trace.section.asserts = trace.section.asserts or []
    yield
    trace.section.bound.update(lowering.bound_unbacked_symbols)
    trace.section.lowered.update(lowering.bound_unbacked_symbols)


@after(of_backend)
def note_loops(trace: Trace, _: None, scheduler: Any) -> None:
    """Other hooks must fire where a kernel has loops of Inductor's own."""
    nodes = (node for group in scheduler.nodes for node in group.get_nodes())
    if any(type(node).__name__ == "SchedulerNode" and not node.is_template() for node in nodes):
        trace.coverage.parts.add("loops")


@around(of_backend)
def around_assert(trace: Trace) -> Steps:
    with printed_code.capturing() as printed:
        yield
    trace.section.asserts = [*(trace.section.asserts or ()), *map(trace.condition, printed)]


@after(_trace_in_inductor, covers_rewrites=True)
def record_simplification(trace: Trace, result: Any, _: Any, expr: Any) -> None:
    if result is not expr and result != expr:
        trace.claim("simplification", expr, result)


@after(_trace_in_inductor, covers_rewrites=True)
def record_multiple(trace: Trace, result: bool, _: Any, numerator: Any, denominator: Any) -> None:
    if result:
        trace.claim("divisibility", apply("%", numerator, denominator), sympy.S.Zero)


@after(_trace_in_inductor, covers_rewrites=True)
def record_division(trace: Trace, result: Any, cls: Any, *operands_and_name: Any) -> None:
    *given, name = operands_and_name
    operands = tuple(each for each in given if each is not None)
    unchanged = isinstance(result, cls) and result.args == operands
    # Heuristics fold constants all the time, with hints in place of sizes.
    if not unchanged and not all(isinstance(each, (int, sympy.Number)) for each in operands):
        trace.claim("division", _DIVISIONS[name](*operands), result)


@after(of_backend)
def record_index_width(trace: Trace, fits: bool, numel: Any, buffers: Any) -> None:
    """The decision to compute a GPU kernel's indices in 32 bits."""
    if fits:
        sizes = [each.get_layout().storage_size() for each in buffers if each.has_tensor_output()]
        for size in (numel, *sizes):
            trace.claim("32-bit indexing", size, apply("int32", size))


@after(_trace_of_range, covers_rewrites=True)
def record_bounds(trace: Trace, result: Any, expr: Any, ranges: Any) -> None:
    if not isinstance(expr, sympy.Expr) or expr.is_Number or result.is_bool:
        return
    conditions = value_range(expr, result.lower, result.upper)
    if conditions:
        given: list[Term] = []
        for symbol in sorted(expr.free_symbols & (ranges or {}).keys(), key=str):
            given += value_range(symbol, ranges[symbol].lower, ranges[symbol].upper)
        trace.claim("value range", apply("and", *conditions), sympy.true, tuple(given))
