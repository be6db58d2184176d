"""Records what Inductor does to index formulas on the strength of their loops' ranges."""

from typing import Any

import sympy

from ..claims.terms import Substituted, Term, apply, loop_ranges
from ..claims.trace import Trace, of_rewrite
from ..patching.handlers import after


@after(of_rewrite, covers_rewrites=True)
def record_index(trace: Trace, result: Any, _: Any, expr: Any, var_ranges: dict[Any, Any]) -> None:
    if result != expr:
        trace.claim("index simplification", expr, result, loop_ranges(var_ranges))


@after(of_rewrite, covers_rewrites=True)
def record_merge(
    trace: Trace, result: Any, _: Any, index_vars: Any, sizes: Any, index_formulas: Any
) -> None:
    """The merged loops must reach the same elements in the same order."""
    new_sizes, _, prune = result
    if len(new_sizes) == len(sizes):
        return
    trace.claim("loop merging", apply("*", *sizes), apply("*", *new_sizes or [1]))
    loops = list(zip(index_vars, sizes, strict=True))
    ranges = loop_ranges({index: size for index, size in loops if isinstance(index, sympy.Symbol)})

    # A loop that stays takes over the removed loops just outside it, whose indices become 0.
    values: dict[str, Term] = {
        index.name: 0 for index in index_vars if isinstance(index, sympy.Symbol)
    }
    start = 0
    for kept, new_size in zip(prune(range(len(sizes))), new_sizes, strict=True):
        (position, _), *inner = run = loops[start : kept + 1]
        for index, size in inner:
            position = apply("+", apply("*", position, size), index)
        values[index_vars[kept].name] = position
        if inner:
            trace.claim("loop merging", apply("*", *(size for _, size in run)), new_size, ranges)
        start = kept + 1
    for formula in index_formulas:
        if isinstance(formula, sympy.Expr):
            trace.claim(
                "loop merging", formula, Substituted(formula, tuple(values.items())), ranges
            )
