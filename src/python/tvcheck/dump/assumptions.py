"""The conditions that a dump takes on trust."""

import json
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ..claims.terms import Term, apply
from ..claims.trace import Section, Trace
from ..patching import versions
from ..runner import checker, notices
from .entry import Entry, Guard, json_number
from .rendering import Rendering

Json = dict[str, Any]


def of_graph(trace: Trace, rendering: Rendering, typed: Sequence[str]) -> list[Guard]:
    """To be asked once the steps are printed. `typed` are the conditions of TV_CHECK_ASSUME."""
    entry: Entry = trace.entry
    assumed = list(_resolved(typed, entry))
    for (each, _), reason in entry.trusted:
        if (code := rendering.code(each.traced_as)) is not None:
            assumed.append(Guard(f"{each.source} == {code}", (each.source,), reason))
    by_steps = rendering.guards(entry.assumed_by_steps)
    assumed += rendering.guards((*entry.assumed, *_compilers_own(trace, rendering)))
    return assumed + [each._replace(is_for_steps_only=True) for each in by_steps]


def _resolved(conditions: Sequence[str], entry: Entry) -> Iterator[Guard]:
    """`tv-check` spells each with the graph's sources, unless it names what the graph lacks."""
    if not conditions:
        return
    symbols = {source: {"symbol": symbol.name} for symbol, source in entry.sources.items()}
    inputs = [{"source": source, **symbols.get(source, {})} for source in entry.inputs]
    names = {"format": "tv-dump", "version": 1, "inputs": inputs, "guards": [], "steps": []}
    output = checker.output_of(["resolve", "--", "-", *conditions], json.dumps(names).encode())
    for answer in map(json.loads, output.split("\n")[:-1]):
        if "expr" in answer:
            yield Guard(answer["expr"], tuple(answer["inputs"]), "TV_CHECK_ASSUME")
        elif "problem" in answer:
            notices.warn(
                f"TV_CHECK_ASSUME: `{answer['condition']}` is not an expression that can be used, "
                f"and is ignored ({answer['problem']})"
            )


def _compilers_own(trace: Trace, rendering: Rendering) -> Iterator[tuple[Term, str]]:
    """PyTorch gives symbols to tensors that it makes for itself, such as a saved random state."""
    shape_env = trace.shape_env()
    traced = versions.traced_values(shape_env)
    for symbol in list(rendering.symbols.values()):
        is_free = symbol in traced and symbol not in trace.entry.new_symbols
        sources = shape_env.var_to_sources.get(symbol) if is_free else None
        if sources and all(versions.is_compilers_own(source) for source in sources):
            reason = "a size of a tensor that PyTorch made for itself, which no caller can change"
            yield apply("==", symbol, traced[symbol]), reason


def promises(
    sections: Sequence[Section], rendering: Rendering
) -> tuple[dict[str, Json], list[Guard]]:
    """What operators promise of their results: constant bounds by symbol, and the rest."""
    bounds: dict[str, Json] = {}
    others = []
    for promise in rendering.conditions(each for section in sections for each in section.promises):
        left, _, right = promise.term.partition(" <= ")
        if not right:
            right, _, left = promise.term.partition(" >= ")
        if left.removeprefix("-").isdigit() and right in rendering.symbols:
            _tighten(bounds.setdefault(right, {}), "min", max, int(left))
        elif right.removeprefix("-").isdigit() and left in rendering.symbols:
            _tighten(bounds.setdefault(left, {}), "max", min, int(right))
        else:
            others.append(Guard(promise.term, (), "promised by the operator that gives the value"))
    return bounds, others


def _tighten(bounds: Json, end: str, tighter: Callable[[int, int], int], value: int) -> None:
    bounds[end] = json_number(tighter(value, int(bounds.get(end, value))))
