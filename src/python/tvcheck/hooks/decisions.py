"""Records what a ShapeEnv decides: branches, static answers, replacements and run-time checks."""

import functools
from typing import Any

import sympy
import torch

from ..claims import origins
from ..claims.terms import Term, apply, value_range
from ..claims.trace import RUNTIME_CHECK, UNPAIRED, Trace, lookup, of_shape_env
from ..patching import versions
from ..patching.handlers import Steps, after, around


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


@after(of_shape_env, covers_rewrites=True)
def record_decision(
    trace: Trace, result: Any, shape_env: Any, orig_expr: Any, _: Any, __: Any, size_oblivious: bool
) -> None:
    # A plain bool is the fallback of `guard_or_false` or `guard_or_true`, right either way.
    if result is orig_expr or isinstance(result, bool):
        return
    if not (size_oblivious and _is_oblivious(trace, shape_env, orig_expr)):
        kind = "branch" if result.is_Boolean else "specialisation"
        trace.claim(kind, orig_expr, result, _given(trace))


@after(_trace_if_uncovered, covers_rewrites=True)
def record_static(
    trace: Trace,
    result: Any,
    shape_env: Any,
    expr: Any,
    compute_hint: bool,
    size_oblivious: bool,
    axioms: Any,
    var_to_range: Any,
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


@after(of_shape_env, covers_rewrites=True)
def record_replacement(trace: Trace, _: None, shape_env: Any, a: Any, tgt: Any, msg: str) -> None:
    if shape_env.replacements.get(a) != tgt or msg == "rename_unbacked_to":
        return
    if msg == "eliminate_unbacked":  # A retrace found what the operator returns.
        trace.section.promises.append(trace.condition(apply("==", a, tgt)))
    else:
        trace.claim("replacement", a, tgt)


@around(of_shape_env)
def around_check(trace: Trace, shape_env: Any, orig_expr: Any) -> Steps:
    # The check goes first, since the replacements that it leads to hold only once it has passed.
    is_deferred = isinstance(orig_expr, sympy.Basic) and (
        shape_env.prefer_deferred_runtime_asserts_over_guards
        or getattr(shape_env, "allow_complex_guards_as_runtime_asserts", False)
        or _depends_on_data(shape_env, orig_expr)
    )
    if is_deferred:
        _record_check(trace, shape_env, orig_expr, orig_expr.free_symbols)
    covered, trace.covered = trace.covered, True
    try:
        result = yield
    finally:
        trace.covered = covered
    if not (is_deferred and result):
        trace.claim("branch", orig_expr, sympy.sympify(bool(result)), _given(trace))


def _record_check(trace: Trace, shape_env: Any, condition: Term, symbols: set[Any]) -> None:
    if trace.repeats_checks:
        return
    # A symbol is pending until the operator that made it returns.
    if symbols.isdisjoint(shape_env.pending_fresh_unbacked_symbols):
        # An export's checks on sizes alone rest on the ranges of its trace, like its other steps.
        on_data = not symbols <= versions.traced_values(shape_env).keys()
        is_late = trace.stage == "inductor" and not on_data and not isinstance(condition, sympy.Eq)
        if is_late and trace.late_checks is not None:
            trace.late_checks.append(condition)
            return
        given = None if trace.stage == "dynamo" or (trace.is_export and on_data) else ()
        trace.claim(RUNTIME_CHECK, condition, UNPAIRED, given)
    else:
        trace.section.promises.append(trace.condition(condition))


@after(of_shape_env)
def record_range(
    trace: Trace, _: None, shape_env: Any, s: Any, compiler_min: Any, compiler_max: Any
) -> None:
    for condition in value_range(s, compiler_min, compiler_max):
        _record_check(trace, shape_env, condition, {s})


@after(of_shape_env)
def record_new_bool(trace: Trace, result: Any, _: Any) -> None:
    for symbol in result.node._expr.free_symbols:
        trace.section.promises += map(trace.condition, value_range(symbol, 0, 1))


@after(lookup, covers_rewrites=True)
def note_guard_code(trace: Trace, result: Any, _: Any, langs: Any) -> None:
    printed = dict(zip(langs or ("python", "verbose_python"), result, strict=True))
    if "python" in printed and "verbose_python" in printed:
        pairs = zip(printed["verbose_python"].exprs, printed["python"].exprs, strict=True)
        trace.guard_code.update(pairs)
