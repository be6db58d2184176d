"""What a ShapeEnv has settled so far, for where there are no built guards to read."""

from collections.abc import Iterable, Iterator
from typing import Any

from ..claims.terms import Term, apply, value_range
from ..patching import versions
from ..text.printer import is_float_symbol
from .entry import Entry, Input


def conditions(shape_env: Any) -> list[Term]:
    replaced = [apply("==", symbol, value) for symbol, value in shape_env.replacements.items()]
    guards = [guard.expr for guard in shape_env.guards]
    return [*ranges(shape_env, shape_env.var_to_range), *guards, *replaced]


def ranges(shape_env: Any, symbols: Iterable[Any]) -> Iterator[Term]:
    for symbol in symbols:
        bounds = shape_env.var_to_range[symbol]
        if not bounds.is_bool:
            yield from value_range(symbol, bounds.lower, bounds.upper)


def sources(shape_env: Any, traced: dict[Any, Any]) -> dict[Any, str]:
    found: dict[str, Any] = {}
    for symbol, listed in shape_env.var_to_sources.items():
        if listed and symbol in traced and traced[symbol].is_Number:
            found.setdefault(versions.source_name(listed[0]), symbol)
    return {symbol: source for source, symbol in found.items()}


def number(symbol: Any, value: Any) -> int | float:
    return float(value) if is_float_symbol(symbol) else int(value)


def inputs(shape_env: Any) -> Entry:
    """An entry with no conditions, and an input for each symbol that has a source."""
    entry, traced = Entry(), versions.traced_values(shape_env)
    for symbol, source in sources(shape_env, traced).items():
        role = "size" if source.endswith("]") and ".size()[" in source else "scalar"
        entry.inputs[source] = Input(source, role, symbol, number(symbol, traced[symbol]))
        entry.sources[symbol] = source
    return entry
