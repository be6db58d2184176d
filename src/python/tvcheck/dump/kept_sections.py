"""Keeps the sections of a cold compile inside PyTorch's cache entry, for the runs that hit it.

They are one JSON string, so the entry loads where this package is absent, and they go wherever
the entry goes: a remote cache, a bundle of artifacts, the bin.
"""

import json
from collections import Counter
from collections.abc import Iterable
from typing import Any

import sympy
import torch

from ..claims import modules
from ..claims.origins import Frame, Origin
from ..claims.terms import Code, Term, Unsupported
from ..claims.trace import Claim, Condition, Section, Trace
from .rendering import Rendering

# The name changes with the layout, so that another layout reads as no record.
_ATTRIBUTE = "_tvcheck_sections_3"
_NO_RECORD = "it came from a cache entry that does not have them"


def has_record(cache_entry: Any) -> bool:
    return _ATTRIBUTE in vars(cache_entry)


def note_lookup(trace: Trace, key: str, arguments: Iterable[Any]) -> None:
    trace.cache_lookups[key] = trace.begin_section(), _symbolic(arguments)


def keep(trace: Trace, key: str, cache_entry: Any) -> None:
    """Attach all that was recorded since `key` was looked up."""
    if key not in trace.cache_lookups:
        return
    first, arguments = trace.cache_lookups[key]
    sections = trace.sections[first:]
    rendering = Rendering(trace, sections)
    origins: dict[Origin, int] = {}

    def rows(records: Iterable[Any], count: int = 2) -> list[Any]:
        """Each record's first fields, and the number of its origin."""
        return [(*each[:count], origins.setdefault(each.origin, len(origins))) for each in records]

    generated = [section.asserts for section in sections if section.asserts is not None]
    record = {
        "steps": rows(rendering.steps(sections), 5),
        "promises": rows(
            rendering.conditions(each for section in sections for each in section.promises)
        ),
        "asserts": rows(rendering.conditions(each for asserts in generated for each in asserts))
        if generated
        else None,
        "modules": rendering.modules(sections),
        "origins": list(origins),
        "defs": rendering.printer.definitions,
        "arguments": [str(each) if each.is_Symbol else None for each in arguments],
        "inputs": [name for name, each in rendering.symbols.items() if rendering.is_input(each)],
        "bound": [name for name, each in rendering.symbols.items() if each in rendering.bound],
        "lowered": [name for name, each in rendering.symbols.items() if each in rendering.lowered],
        "merged": any(section.has_merged_inputs for section in sections),
        "symbols": list(rendering.symbols),
        "skipped": rendering.skipped,
        "incomplete": next(filter(None, (section.incomplete for section in sections)), None),
    }
    vars(cache_entry)[_ATTRIBUTE] = json.dumps(record)


def restore(trace: Trace, cache_entry: Any, arguments: Iterable[Any]) -> None:
    """Add what the cold compile recorded, or else note that it is missing."""
    kept = vars(cache_entry).get(_ATTRIBUTE)
    trace.begin_section()
    if kept is None:
        trace.section.incomplete = _NO_RECORD
    else:
        _fill(trace.section, json.loads(kept), _symbolic(arguments))


def _symbolic(arguments: Iterable[Any]) -> list[Any]:
    """The expressions that a graph's arguments bring, by position. Their names may differ."""
    values = []
    for argument in arguments:
        if isinstance(argument, torch.Tensor) and argument.layout == torch.strided:
            values += [*argument.size(), *argument.stride(), argument.storage_offset()]
            # A float comes as a tensor that remembers its symbol.
            values.append(getattr(argument, "_item_memo", None))
        else:
            values.append(argument)
    symbolic = (each for each in values if isinstance(each, (torch.SymInt, torch.SymFloat)))
    exprs = (each.node.expr for each in symbolic if hasattr(each.node, "_expr"))
    return [expr for expr in exprs if not expr.is_Number]


def _fill(section: Section, record: dict[str, Any], arguments: list[Any]) -> None:
    names: dict[str, Term] = {name: sympy.Symbol(name) for name in record["symbols"]}
    for name in record["bound"]:
        names[name] = sympy.Symbol(name, **{"real" if name.startswith("zuf") else "integer": True})
        section.bound.add(names[name])
    section.lowered = {names[name] for name in record["lowered"]}
    section.has_merged_inputs = record["merged"]
    for name in record["inputs"]:
        names[name] = Unsupported("a cached step about a size that the cached graph is not passed")
    if len(arguments) != len(record["arguments"]):
        section.incomplete = _NO_RECORD
        return
    for name, argument in reversed(list(zip(record["arguments"], arguments, strict=True))):
        if name is not None:
            names[name] = argument
    for code, name in record["defs"].items():
        names[name] = Code(code, names)
    origins = [
        Origin(node, tuple(Frame(*frame) for frame in stack)) for node, stack in record["origins"]
    ]
    terms: dict[str, Code] = {}

    def term(code: str) -> Code:
        return terms.setdefault(code, Code(code, names))

    def conditions(rows: list[Any]) -> list[Condition]:
        return [Condition(term(code), stage, origins[origin]) for code, stage, origin in rows]

    for expr, compiled, given, kind, stage, origin in record["steps"]:
        conjuncts = None if given is None else tuple(map(term, given))
        section.claims.append(
            Claim(term(expr), term(compiled), conjuncts, kind, stage, origins[origin])
        )
    section.modules = [modules.from_rows(each).mapped(term) for each in record["modules"]]
    section.promises = conditions(record["promises"])
    section.asserts = None if record["asserts"] is None else conditions(record["asserts"])
    section.skipped = Counter(record["skipped"])
    section.incomplete = record["incomplete"]
