"""Puts a trace and its entry together as the JSON object that `tv-check` reads."""

import linecache
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch

from .. import versions
from ..origins import TORCH_FOLDER, Frame, Origin
from ..text.printer import is_float_symbol
from ..trace import RUNTIME_CHECK, Condition, Section, Trace
from . import assumptions, runtime_checks
from .entry import Binding, Entry, Guard, Input, json_number
from .rendering import Rendering, Step

Json = dict[str, Any]


def assemble(trace: Trace, graph: Json, assumed: Sequence[str]) -> Json:
    entry: Entry = trace.entry
    # A backward graph that is compiled late runs only after the forward graph has passed.
    earlier, sections = (
        trace.sections[: trace.first_unchecked],
        trace.sections[trace.first_unchecked :],
    )
    trace.sections[0].bound.update(entry.sources)
    rendering = Rendering(trace, sections, entry)
    bindings = [] if earlier else entry.bindings

    steps = list(_binding_steps(bindings, rendering, trace.stage))
    steps += runtime_checks.pair_with_asserts(
        rendering.steps(claim for section in sections for claim in section.claims),
        rendering.conditions(_emitted(sections, [] if earlier else trace.graph_asserts)),
    )
    passed = rendering.conditions(_emitted(earlier, trace.graph_asserts) if earlier else ())
    assume = [guard for text in assumed if (guard := assumptions.resolve(text, entry))]
    for (each, _), reason in entry.trusted:
        if (code := rendering.code(each.traced_as)) is not None:
            assume.append(Guard(f"{each.source} == {code}", (each.source,), reason))
    bounds, promised = _promises(trace.sections, rendering)

    conditions = (*entry.guards, *entry.dropped_guards, *assume)
    sources = [each.input.source for each in bindings]
    sources += [source for guard in conditions for source in guard.sources]
    stacks = _Stacks(Frame(graph["file"], graph["line"], graph["name"]))
    optional = {
        "defs": [
            {"name": name, "expr": code} for code, name in rendering.printer.definitions.items()
        ],
        "assume": [_condition(guard) for guard in assume + promised],
        "asserts": [each.term for each in passed],
        "dropped_guards": [_condition(guard) for guard in entry.dropped_guards],
        "skipped": [
            {"reason": reason, "count": count}
            for reason, count in {**rendering.skipped, **entry.skipped}.items()
        ],
        "incomplete": ["steps"] if any(section.incomplete for section in sections) else [],
    }
    return {
        "format": "tv-dump",
        "version": 1,
        "producer": f"torch {torch.__version__}",
        "graph": graph,
        "inputs": _inputs(trace, rendering, sources, bounds),
        "guards": [_condition(guard) for guard in entry.guards],
        **{name: value for name, value in optional.items() if value},
        "steps": [_step(step, stacks) for step in steps],
    }


def _emitted(sections: Sequence[Section], in_graph: list[Condition]) -> list[Condition]:
    generated = [section.asserts for section in sections if section.asserts is not None]
    return [each for asserts in generated for each in asserts] if generated else in_graph


def _binding_steps(bindings: Sequence[Binding], rendering: Rendering, stage: str) -> Iterator[Step]:
    for each, origin in bindings:
        if (code := rendering.code(each.traced_as)) is not None:
            yield Step(each.source, code, None, f"input {each.role}", stage, origin)


def _promises(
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


def _inputs(
    trace: Trace, rendering: Rendering, sources: list[str], bounds: dict[str, Json]
) -> list[Json]:
    entry: Entry = trace.entry
    traced = versions.traced_values(trace.shape_env())
    symbols = {source: symbol for symbol, source in entry.sources.items()}
    inputs = []
    for source in dict.fromkeys([*symbols, *sources]):
        named = {"symbol": symbols[source].name} if source in symbols else {}
        inputs.append({"source": source, **named, **_facts(entry.inputs[source])})
    declared = {symbol.name for symbol in entry.sources}
    for name, symbol in sorted(rendering.symbols.items()):
        if name in declared:
            continue
        is_float = is_float_symbol(symbol)
        facts: Json = {"type": "float"} if is_float else {}
        if symbol in traced:
            facts["hint"] = json_number((float if is_float else int)(traced[symbol]))
        inputs.append({"symbol": name, **facts, **bounds.get(name, {})})
    return inputs


def _facts(each: Input) -> Json:
    facts: Json = {}
    if isinstance(each.hint, float):
        facts["type"] = "float"
    if each.hint is not None:
        facts["hint"] = json_number(each.hint)
    if each.role != "scalar":
        facts["min"] = 0
    return facts


def _condition(guard: Guard) -> Json | str:
    return {"expr": guard.code, "reason": guard.reason} if guard.reason else guard.code


class _Stacks:
    """Many steps share a stack. One that has none is put down to the compiled function."""

    def __init__(self, function: Frame) -> None:
        self._function = function
        self._known: dict[tuple[Frame, ...], list[Json]] = {}

    def of(self, origin: Origin) -> list[Json]:
        stack = origin.stack or (self._function,)
        if stack not in self._known:
            frames = [frame._asdict() for frame in stack]
            own = [each for each in frames if not each["file"].startswith(TORCH_FOLDER)]
            for frame in (*own[-1:], frames[-1]):
                if code := linecache.getline(frame["file"], frame["line"]).rstrip():
                    frame["code"] = code
            self._known[stack] = frames
        return self._known[stack]


def _step(step: Step, stacks: _Stacks) -> Json:
    fields: Json = {"expr": step.expr, "compiled": step.compiled}
    if step.given is not None:
        fields["given"] = step.given
    if step.kind == RUNTIME_CHECK:
        fields["check"] = True
    if step.origin.node is not None:
        fields["node"] = step.origin.node
    return {**fields, "stage": step.stage, "kind": step.kind, "stack": stacks.of(step.origin)}
