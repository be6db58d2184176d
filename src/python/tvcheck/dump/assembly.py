"""Puts a trace and its entry together as the JSON object that `tv-check` reads."""

import linecache
from collections.abc import Iterator, Sequence
from typing import Any

import torch

from ..claims.modules import Buffer, Module, Value
from ..claims.origins import TORCH_FOLDER, Frame, Origin
from ..claims.trace import RUNTIME_CHECK, Section, Trace
from ..patching import versions
from ..patching.coverage import Gap
from ..text.printer import is_float_symbol
from . import assumptions, runtime_checks
from .entry import Binding, Entry, Guard, Input, json_number
from .rendering import Rendering, Step

Json = dict[str, Any]


def assemble(trace: Trace, graph: Json, assumed: Sequence[str], gaps: Sequence[Gap]) -> Json:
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
        rendering.steps(sections, {kind for gap in gaps for kind in gap.loss.kinds}),
        runtime_checks.emitted(trace, sections, rendering, with_graph=not earlier),
    )
    modules = rendering.modules(sections)
    passed = runtime_checks.emitted(trace, earlier, rendering) if earlier else []
    guards = entry.guards + rendering.guards(entry.enforced)
    assume = assumptions.of_graph(trace, rendering, assumed)
    bounds, promised = assumptions.promises(trace.sections, rendering)

    conditions = (*guards, *entry.dropped_guards, *assume)
    sources = [each.input.source for each in bindings]
    sources += [source for guard in conditions for source in guard.sources]
    stacks = Stacks(Frame(graph["file"], graph["line"], graph["name"]))
    optional = {
        "assume": [_condition(guard) for guard in dict.fromkeys(assume + promised)],
        "premises": entry.premises,
        "asserts": [each.term for each in passed],
        "dropped_guards": [_condition(guard) for guard in entry.dropped_guards],
        "skipped": [
            {"reason": reason, "count": count}
            for reason, count in {**rendering.skipped, **entry.skipped}.items()
        ],
        **_gaps(trace, sections, gaps),
    }
    inputs = _inputs(trace, rendering, sources, bounds)
    if not entry.is_traced_call_known:
        inputs = [{name: each[name] for name in each if name != "hint"} for each in inputs]
    dump = {
        **_header(graph),
        "inputs": inputs,
        "guards": [_condition(guard) for guard in guards],
        **{name: value for name, value in optional.items() if value},
        "steps": [_step(step, stacks) for step in steps],
    }
    codes = [code for step in steps for code in (*step[:2], *(step.given or ()), *step.path)]
    codes += [guard.code for guard in (*guards, *assume, *promised)] + [x.term for x in passed]
    for value in (each for module in modules for each in (*module.arguments, *module.names)):
        codes += [value.expr or "", *value.sizes, *value.strides]
    if modules:
        dump["code"] = [_module(module, stacks) for module in modules]
    if used := rendering.printer.definitions_in(codes):
        dump["defs"] = [{"name": name, "expr": code} for code, name in used]
    return dump


def unchecked(graph: Json, reason: str) -> Json:
    """Stands in a run's folder for a graph that has no dump, so that the folder does not pass."""
    return {**without_claims(graph), "incomplete": ["steps", "guards"], "unchecked": reason}


def without_claims(graph: Json) -> Json:
    return {**_header(graph), "inputs": [], "guards": [], "steps": []}


def _header(graph: Json) -> Json:
    producer = f"torch {torch.__version__}"
    return {"format": "tv-dump", "version": 1, "producer": producer, "graph": graph}


def _gaps(trace: Trace, sections: Sequence[Section], gaps: Sequence[Gap]) -> Json:
    lost = dict.fromkeys(filter(None, (section.incomplete for section in sections)))
    is_incomplete = lost or any(trace.coverage.took_place(gap.loss.incomplete) for gap in gaps)
    listed = [("the backend's steps", why) for why in lost] + [(x.loss.what, x.why) for x in gaps]
    return {
        "incomplete": ["steps"] if is_incomplete else [],
        "gaps": [{"what": what, "why": why} for what, why in listed],
    }


def _binding_steps(bindings: Sequence[Binding], rendering: Rendering, stage: str) -> Iterator[Step]:
    for each, origin in bindings:
        if (code := rendering.code(each.traced_as)) is not None:
            yield Step(each.source, code, None, f"input {each.role}", stage, origin)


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
        if symbol in trace.choices:
            facts["type"] = "bool"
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
    scope = {"steps_only": True} if guard.is_for_steps_only else {}
    return {"expr": guard.code, "reason": guard.reason, **scope} if guard.reason else guard.code


class Stacks:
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


def _step(step: Step, stacks: Stacks) -> Json:
    fields: Json = {"expr": step.expr, "compiled": step.compiled}
    if step.given is not None or step.path:
        fields["given"] = (*step.path, *(step.given or ()))
    if step.kind == RUNTIME_CHECK:
        fields["check"] = True
    if step.origin.node is not None:
        fields["node"] = step.origin.node
    return {**fields, "stage": step.stage, "kind": step.kind, "stack": stacks.of(step.origin)}


def _module(module: Module, stacks: Stacks) -> Json:
    return {
        "stage": module.stage,
        "text": module.text,
        "arguments": list(map(_value, module.arguments)),
        "names": list(map(_value, module.names)),
        "buffers": [_buffer(each, stacks) for each in module.buffers],
        "uses": module.uses,
        "vector_bytes": module.vector_bytes,
    }


def _value(value: Value) -> Json:
    if value.dtype is None:
        return {"name": value.name} | ({} if value.expr is None else {"expr": value.expr})
    return {
        "name": value.name,
        "dtype": value.dtype,
        "sizes": value.sizes,
        "strides": value.strides,
    }


def _buffer(buffer: Buffer, stacks: Stacks) -> Json:
    fields = {"node": buffer.origin.node, "uninitialised": buffer.is_uninitialised}
    known = {name: value for name, value in fields.items() if value}
    return {"name": buffer.name, **known, "stack": stacks.of(buffer.origin)}
