"""Puts the condition that stopped a compile to the prover, as a dump of its own.

Its guards are what could be known, and its steps claim that the condition follows.
"""

from collections.abc import Iterator
from typing import Any

import sympy

from ..claims.terms import Term, UnsupportedTermError, apply, is_finite, value_range
from ..dump import decided
from ..dump.entry import Entry, Guard, json_number
from ..patching import versions
from ..program.inputs import Declared, Json, declared_sizes
from ..text.printer import Printer, is_float_symbol, symbol_name
from .attempt import Attempt, GuardOrigin
from .findings import stack_of

# PyTorch lets a declared range hold 0 and 1 though it traces from here up.
_LEAST_TRACED_SIZE = 2


def about_data(attempt: Attempt, condition: Any) -> Json | None:
    shape_env = attempt.shape_env
    checks = [
        each.expr for listed in shape_env.deferred_runtime_asserts.values() for each in listed
    ]
    facts = [*decided.conditions(shape_env), *checks]
    # For a number the claim is only a first guess at its value.
    guess = "0" if isinstance(condition, sympy.Expr) else "True"
    return _dump(attempt, facts, [(condition, guess, None)])


def about_constraints(attempt: Attempt) -> tuple[Json | None, GuardOrigin | None]:
    """Also returns where the first of the conditions arose."""
    shape_env = attempt.shape_env
    declared = declared_sizes(shape_env, attempt.tracked)
    equalities = list(_declared_equalities(attempt))
    facts = [each for symbol, size in declared.items() for each in _declared_range(symbol, size)]
    facts += [apply("==", *sides) for sides in equalities]
    facts += decided.ranges(
        shape_env, (each for each in shape_env.var_to_range if each not in declared)
    )
    ranged = {symbol for symbol, size in declared.items() if size.bounds is not None}
    conditions = {}
    # Some versions export an operator's conditions on sizes as asserts, and narrow ranges by them.
    asserts = [
        each
        for each in shape_env.deferred_runtime_asserts.get(None, ())
        if any(_is_narrowed(shape_env, symbol, declared) for symbol in each.expr.free_symbols)
    ]
    for guard in [*shape_env.guards, *asserts]:
        symbols, origin = guard.expr.free_symbols, _origin_of(attempt, guard.expr)
        if symbols.isdisjoint(declared):
            facts.append(guard.expr)
        elif isinstance(guard.expr, sympy.Eq) and any(
            set(guard.expr.args) == set(sides) for sides in equalities
        ):
            continue
        elif symbols <= ranged and (len(symbols) == 1 or attempt.stage == "export"):
            conditions[guard.expr] = origin
        else:
            # Any guard is allowed on such a size, as long as it is left more than one value.
            for symbol in sorted(symbols & declared.keys(), key=str):
                if (value := shape_env.replace(symbol)).is_number:
                    conditions[apply("==", symbol, value)] = origin
    steps = [(condition, "True", origin) for condition, origin in conditions.items()]
    # If the program's own need is not met, that is the one to name.
    steps.sort(key=lambda step: bool(step[2] and step[2].step_fields))
    return _dump(attempt, facts, steps), next(filter(None, (step[2] for step in steps)), None)


def _is_narrowed(shape_env: Any, symbol: Any, declared: dict[Any, Declared]) -> bool:
    if symbol not in declared:
        return False
    lower, upper = declared[symbol].bounds or (0, None)
    known = shape_env.var_to_range[symbol]
    is_capped = is_finite(known.upper) and (upper is None or known.upper < upper)
    is_raised = known.lower > max(lower, _LEAST_TRACED_SIZE)
    return bool(symbol in shape_env.replacements or is_capped or is_raised)


def _origin_of(attempt: Attempt, guard: Any) -> GuardOrigin | None:
    """PyTorch may log a guard in one form and keep it in another."""
    known = attempt.guard_origins
    alike = (known[each] for each in reversed(known) if each.free_symbols == guard.free_symbols)
    return known.get(guard) or next(alike, None)


def entry_so_far(shape_env: Any) -> Entry:
    """Stands in for guards that were never built: what the trace had decided by then."""
    entry, printer = decided.inputs(shape_env), Printer(shape_env.unbacked_renamings)
    for term in decided.conditions(shape_env):
        try:
            text = printer.text(term)
        except UnsupportedTermError:
            continue
        if text.symbols <= entry.sources.keys() and not printer.definitions:
            entry.guards.append(Guard(text.code, (), "decided before the compile failed"))
        printer = Printer(shape_env.unbacked_renamings) if printer.definitions else printer
    return entry


def _declared_range(symbol: Any, size: Declared) -> tuple[Term, ...]:
    lower, upper = size.bounds or (0, None)
    return value_range(symbol, max(lower, _LEAST_TRACED_SIZE), upper or float("inf"))


def _declared_equalities(attempt: Attempt) -> Iterator[tuple[Any, Any]]:
    def symbol(source: Any) -> Any:
        if isinstance(source, sympy.Basic):
            return source
        return attempt.shape_env.source_to_var.get(versions.source_name(source))

    declared = attempt.equalities
    for left, right in declared.source_pairs if declared else ():
        if symbol(left) is not None and symbol(right) is not None:
            yield symbol(left), symbol(right)
    for left, root, derive in declared.derived_equalities if declared else ():
        if symbol(left) is not None and symbol(root) is not None:
            yield symbol(left), derive(symbol(root))


def _dump(
    attempt: Attempt, facts: list[Term], claims: list[tuple[Term, str, GuardOrigin | None]]
) -> Json | None:
    """None if there is nothing to ask, or a part cannot be said: an answer could then be wrong."""
    printer = Printer(attempt.shape_env.unbacked_renamings)
    try:
        asked = [printer.text(condition) for condition, _, _ in claims]
        known = [printer.text(fact) for fact in facts]
    except UnsupportedTermError:
        return None
    if not asked:
        return None
    traced = versions.traced_values(attempt.shape_env)
    sources = decided.sources(attempt.shape_env, traced)
    inputs = []
    for symbol in sorted({each for text in asked + known for each in text.symbols}, key=str):
        fields: Json = {"symbol": symbol_name(symbol)}
        if symbol in sources:
            fields |= {"source": sources[symbol]}
            fields |= {"hint": json_number(decided.number(symbol, traced[symbol]))}
        inputs.append(fields | ({"type": "float"} if is_float_symbol(symbol) else {}))
    steps: list[Json] = []
    for text, (_, guess, origin) in zip(asked, claims, strict=True):
        steps.append({"expr": text.code, "compiled": guess})
        if origin is not None:
            steps[-1] |= {
                "node": origin.origin.node,
                "stack": stack_of(origin.origin, attempt.graph),
            }
            steps[-1] |= origin.step_fields
    return {
        "format": "tv-dump",
        "version": 1,
        "inputs": inputs,
        "defs": [{"name": name, "expr": code} for code, name in printer.definitions.items()],
        "guards": list(dict.fromkeys(text.code for text in known)),
        "steps": steps,
    }
