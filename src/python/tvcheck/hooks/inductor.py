"""Records Inductor's rewrites of size expressions, its value ranges and the asserts it emits."""

import sys
from types import ModuleType
from typing import Any

import sympy
from torch._inductor import bounds, graph, index_propagation, ir, sizevars
from torch.utils._sympy import functions, value_ranges

from .. import patches
from ..patches import Function
from ..terms import Term, apply, value_range
from ..trace import Trace, of_backend, of_rewrite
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


def install(compile_fx: ModuleType) -> None:
    patches.around(compile_fx, "fx_codegen_and_compile", of_backend, _around_compile)
    patches.around(graph.GraphLowering, "run", of_backend, _around_lowering)
    patches.around(ir.AssertScalar, "codegen", of_backend, _around_assert)

    def observe(owner: Any, name: str, observer: Function) -> None:
        patches.observe(owner, name, _trace_in_inductor, observer, covers_rewrites=True)

    observe(sizevars.SizeVarAllocator, "simplify", _record_simplification)
    observe(sizevars.SizeVarAllocator, "statically_known_multiple_of", _record_multiple)
    for name, meaning in _DIVISIONS.items():
        observe(getattr(functions, name), "__new__", _division_observer(meaning))
    # Inductor's modules each import this function by name.
    holders = [
        bounds,
        index_propagation,
        *(each for name, each in list(sys.modules.items()) if name.startswith("torch._inductor.")),
    ]
    for module in holders:
        if vars(module).get("bound_sympy") is value_ranges.bound_sympy:
            observe(module, "bound_sympy", _record_bounds)


def _trace_in_inductor(_: Any) -> Trace | None:
    trace = of_rewrite()
    return trace if trace is not None and trace.stage != "aot" else None


def _around_compile(trace: Trace, original: Function, *args: Any, **kwargs: Any) -> Any:
    first = trace.begin_section()
    outer = trace.precomputed
    try:
        with trace.compiling("backward" if kwargs.get("is_backward") else "inductor"):
            compiled = original(*args, **kwargs)
    except Exception:
        # AOTAutograd tries the backward graph early, and goes on without it if that fails.
        del trace.sections[first:]
        trace.begin_section()
        raise
    finally:
        trace.precomputed = outer
    if all(section.asserts is None for section in trace.sections[first:]):
        trace.section.incomplete = True  # It was lowered in another process.
    return compiled


def _around_lowering(trace: Trace, original: Function, lowering: Any, *args: Any) -> Any:
    with trace.containing_faults():
        trace.precomputed = lowering.sizevars.inv_precomputed_replacements
        trace.section.asserts = trace.section.asserts or []
    result = original(lowering, *args)
    with trace.containing_faults():
        trace.section.bound.update(lowering.bound_unbacked_symbols)
    return result


def _around_assert(trace: Trace, original: Function, node: Any, *args: Any) -> Any:
    with printed_code.capturing() as printed:
        result = original(node, *args)
    with trace.containing_faults():
        trace.section.asserts = [*(trace.section.asserts or ()), *map(trace.condition, printed)]
    return result


def _record_simplification(trace: Trace, result: Any, _: Any, expr: Any) -> None:
    if result is not expr and result != expr:
        trace.claim("simplification", expr, result)


def _record_multiple(trace: Trace, result: bool, _: Any, numerator: Any, denominator: Any) -> None:
    if result:
        trace.claim("divisibility", apply("%", numerator, denominator), sympy.S.Zero)


def _division_observer(meaning: Function) -> Function:
    def record(trace: Trace, result: Any, cls: type, *args: Any, **_: Any) -> None:
        unchanged = isinstance(result, cls) and result.args == args  # type: ignore[attr-defined]
        # Heuristics fold constants all the time, with hints in place of sizes.
        if not unchanged and not all(isinstance(each, (int, sympy.Number)) for each in args):
            trace.claim("division", meaning(*args), result)

    return record


def _record_bounds(trace: Trace, result: Any, expr: Any, ranges: Any = None) -> None:
    if not isinstance(expr, sympy.Expr) or expr.is_Number or result.is_bool:
        return
    conditions = value_range(expr, result.lower, result.upper)
    if conditions:
        given: list[Term] = []
        for symbol in sorted(expr.free_symbols & (ranges or {}).keys(), key=str):
            given += value_range(symbol, ranges[symbol].lower, ranges[symbol].upper)
        trace.claim("value range", apply("and", *conditions), sympy.true, tuple(given))
