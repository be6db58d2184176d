"""Records what a ShapeEnv decides: branches, static answers, replacements and run-time checks."""

import functools
from types import ModuleType
from typing import Any

import sympy
import torch

from .. import origins, patches, versions
from ..terms import Term, apply, value_range
from ..trace import RUNTIME_CHECK, Trace, lookup, of_shape_env

# Stands for the emitted assert until the dump is put together.
_UNPAIRED = apply("bool", sympy.true)


def install(symbolic_shapes: ModuleType) -> None:
    env = symbolic_shapes.ShapeEnv
    patches.observe(env, "evaluate_expr", of_shape_env, _record_decision, covers_rewrites=True)
    patches.observe(
        env, "_maybe_evaluate_static", _trace_if_uncovered, _record_static, covers_rewrites=True
    )
    patches.observe(
        env, "_set_replacement", of_shape_env, _record_replacement, covers_rewrites=True
    )
    patches.around(env, "guard_or_defer_runtime_assert", of_shape_env, _around_check)
    patches.observe(env, "constrain_symbol_range", of_shape_env, _record_range)
    patches.observe(env, "create_unbacked_symbool", of_shape_env, _record_new_bool)
    patches.observe(env, "produce_guards_verbose", lookup, _note_guard_code, covers_rewrites=True)
    # PyTorch puts each guard down to the nearest frame outside these files.
    symbolic_shapes.uninteresting_files().update((patches.__file__, __file__))


def _trace_if_uncovered(shape_env: Any) -> Trace | None:
    trace = of_shape_env(shape_env)
    return None if trace is None or trace.covered else trace


def _given(trace: Trace) -> tuple[()] | None:
    return None if trace.in_program or (trace.is_export and origins.called_by_program()) else ()


def _depends_on_data(shape_env: Any, expr: Any) -> bool:
    traced = versions.traced_values(shape_env)
    return any(each in shape_env.var_to_range and each not in traced for each in expr.free_symbols)


def _is_oblivious(trace: Trace, shape_env: Any, expr: Any) -> bool:
    """A size-oblivious answer is the one for sizes from 2 up, given by design for 0 and 1 too."""
    if torch.fx.experimental._config.backed_size_oblivious or _depends_on_data(shape_env, expr):
        trace.skip("a size-oblivious decision, which takes a size to be at least 2", expr)
        return True
    return False


def _record_decision(
    trace: Trace,
    result: Any,
    shape_env: Any,
    orig_expr: Any,
    hint: Any = None,
    fx_node: Any = None,
    size_oblivious: bool = False,
    *_: Any,
    **__: Any,
) -> None:
    # A plain bool is the fallback of `guard_or_false` or `guard_or_true`, right either way.
    if result is orig_expr or isinstance(result, bool):
        return
    if not (size_oblivious and _is_oblivious(trace, shape_env, orig_expr)):
        kind = "branch" if result.is_Boolean else "specialisation"
        trace.claim(kind, orig_expr, result, _given(trace))


def _record_static(
    trace: Trace,
    result: Any,
    shape_env: Any,
    expr: Any,
    *,
    compute_hint: bool = False,
    size_oblivious: bool = False,
    axioms: Any = None,
    var_to_range: Any = None,
    **_: Any,
) -> None:
    if result is None or result is expr or compute_hint or not result.is_Atom or result.is_Symbol:
        return
    if size_oblivious and _is_oblivious(trace, shape_env, expr):
        return
    # What the caller says of loop indices is given. What it says of sizes is for guards to ensure.
    sizes = shape_env.var_to_range
    given: list[Term] = [each for each in axioms or () if not _free_symbols(each) <= sizes.keys()]
    for symbol, bounds in var_to_range or ():
        if symbol not in sizes:
            given += value_range(symbol, bounds.lower, bounds.upper)
    trace.claim("statically known", expr, result, tuple(given))


@functools.lru_cache(maxsize=4096)
def _free_symbols(expr: Any) -> set[Any]:
    return set(getattr(expr, "free_symbols", ()))


def _record_replacement(trace: Trace, _: None, shape_env: Any, a: Any, tgt: Any, msg: str) -> None:
    if shape_env.replacements.get(a) != tgt or msg == "rename_unbacked_to":
        return
    if msg == "eliminate_unbacked":  # A retrace found what the operator returns.
        trace.section.promises.append(trace.condition(apply("==", a, tgt)))
    else:
        trace.claim("replacement", a, tgt)


def _around_check(
    trace: Trace,
    original: patches.Function,
    shape_env: Any,
    orig_expr: Any,
    *args: Any,
    **kwargs: Any,
) -> Any:
    # The check goes first, since the replacements that it leads to hold only once it has passed.
    is_deferred = False
    with trace.containing_faults():
        is_deferred = isinstance(orig_expr, sympy.Basic) and (
            shape_env.prefer_deferred_runtime_asserts_over_guards
            or getattr(shape_env, "allow_complex_guards_as_runtime_asserts", False)
            or _depends_on_data(shape_env, orig_expr)
        )
        if is_deferred:
            _record_check(trace, shape_env, orig_expr, orig_expr.free_symbols)
    covered, trace.covered = trace.covered, True
    try:
        result = original(shape_env, orig_expr, *args, **kwargs)
    finally:
        trace.covered = covered
    with trace.containing_faults():
        if not (is_deferred and result):
            trace.claim("branch", orig_expr, sympy.sympify(bool(result)), _given(trace))
    return result


def _record_check(trace: Trace, shape_env: Any, condition: Term, symbols: set[Any]) -> None:
    # A symbol is pending until the operator that made it returns.
    if symbols.isdisjoint(shape_env.pending_fresh_unbacked_symbols):
        # An export's checks on sizes alone rest on the ranges of its trace, like its other steps.
        on_data = not symbols <= versions.traced_values(shape_env).keys()
        given = None if trace.stage == "dynamo" or (trace.is_export and on_data) else ()
        trace.claim(RUNTIME_CHECK, condition, _UNPAIRED, given)
    else:
        trace.section.promises.append(trace.condition(condition))


def _record_range(
    trace: Trace, _: None, shape_env: Any, s: Any, compiler_min: Any, compiler_max: Any
) -> None:
    for condition in value_range(s, compiler_min, compiler_max):
        _record_check(trace, shape_env, condition, {s})


def _record_new_bool(trace: Trace, result: Any, _: Any) -> None:
    for symbol in result.node._expr.free_symbols:
        trace.section.promises += map(trace.condition, value_range(symbol, 0, 1))


def _note_guard_code(
    trace: Trace, result: Any, *_: Any, langs: Any = ("python", "verbose_python"), **__: Any
) -> None:
    printed = dict(zip(langs, result, strict=True))
    if "python" in printed and "verbose_python" in printed:
        pairs = zip(printed["verbose_python"].exprs, printed["python"].exprs, strict=True)
        trace.guard_code.update(pairs)
