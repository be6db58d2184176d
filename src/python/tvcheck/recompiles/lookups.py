"""Why each earlier graph of a function rejected a call.

The checker evaluates shape guards itself, from the call's values. Only a guard that is not about
shapes is recorded, as text.
"""

import enum
import itertools
import linecache
import re
import weakref
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import torch

from ..dump.entry import json_number
from . import guard_tree
from .guard_tree import MISSING, Leaf, Scope
from .record import Json, Record

# The guards that keep no state and can be run on any value.
_RUNNABLE = frozenset(
    (
        "EQUALS_MATCH",
        "FALSE_MATCH",
        "ID_MATCH",
        "LENGTH_CHECK",
        "NO_HASATTR",
        "NONE_MATCH",
        "NOT_NONE",
        "TRUE_MATCH",
        "TYPE_MATCH",
    )
)
# The guards that keep state, or take a type for granted. Their text is evaluated in their place.
_READABLE = frozenset(("DICT_CONTAINS", "DICT_LENGTH", "OBJECT_ALIASING", "SET_CONTAINS"))
_SIZE_MISMATCH = re.compile(r"tensor '(.*)' (?:size|stride) mismatch")
_MOST_GUARDS = 5
_LONGEST_TEXT = 300

# The record of each graph in Dynamo's cache, by its guard manager.
records: weakref.WeakKeyDictionary[Any, Record] = weakref.WeakKeyDictionary()


class _Lookup(NamedTuple):
    graph: str
    manager: Any
    first_failure: str | None  # None where that is a guard on numbers


class _Following:
    """The guards of the graph that a rejected call led to."""

    def __init__(self, leaves: Sequence[Leaf]) -> None:
        self._leaves = leaves
        self.codes = {leaf.code for leaf in leaves}

    def lifts(self, failed: Leaf, value: Any) -> bool:
        """Whether it takes the value that the earlier graph was compiled for as well."""
        kinds = {leaf.kind for leaf in self._leaves if leaf.source == failed.source}
        if failed.kind == "EQUALS_MATCH" and type(value) is float:
            kinds.discard("TYPE_MATCH")
        return bool(self._leaves) and not kinds


class FailedCall:
    """Made before the compile, while PyTorch's global state is still the caller's."""

    def __init__(self, entries: Any, local_values: dict[str, Any]) -> None:
        self._locals = local_values
        self._values: Json = {}
        self._lookups = [
            _Lookup(str(entry.compile_id), entry.guard_manager, self._run(entry.guard_manager))
            for entry in _listed(entries)
        ]

    def latest_record(self) -> Record | None:
        known = filter(None, (records.get(each.manager) for each in self._lookups))
        return max(known, key=lambda each: each.start or 0, default=None)

    def as_json(self, next_guards: Sequence[Leaf]) -> Json:
        """`next_guards` are those of the graph that the call led to, and so hold of it."""
        following = _Following(next_guards)
        return {
            "lookups": [self._describe(lookup, following) for lookup in self._lookups],
            "call": [{"source": name, "value": value} for name, value in self._values.items()],
        }

    def _run(self, manager: Any) -> str | None:
        if reason := getattr(manager, "invalidation_reason", None):
            return str(reason)
        outcome = manager.check_verbose(self._locals)
        if outcome.result:
            return "the backend, or its options, changed"
        parts = [str(part) for part in outcome.verbose_code_parts] or ["an unknown guard"]
        if (record := records.get(manager)) is not None:
            self._note_values(record, Scope(manager, self._locals))
            if self._is_about_numbers(parts, record):
                return None
        return guard_tree.code_of(parts[0])

    def _note_values(self, record: Record, scope: Scope) -> None:
        for source in sorted(record.sources - self._values.keys()):
            value = scope.value(source)
            if type(value) in (int, float):
                self._values[source] = json_number(value)

    def _is_about_numbers(self, parts: list[str], record: Record) -> bool:
        if not record.shape_guards.isdisjoint(parts):
            return True
        if parts[0].startswith("'NoneType' object has no attribute"):
            # The guards on a view's base raise for a tensor that is no view.
            return any("._base." in source for source in record.sources - self._values.keys())
        if match := _SIZE_MISMATCH.match(parts[0]):
            return f"{match[1]}.size()[0]" in record.sources
        source = guard_tree.code_of(parts[0]).rpartition(" == ")[0]
        return source in record.sources and type(self._values.get(source)) is int

    def _describe(self, lookup: _Lookup, following: _Following) -> Json:
        """PyTorch stops at the first guard that fails, so a size can hide a changed flag."""
        failures: list[Json] = []
        if (record := records.get(lookup.manager)) is not None:
            search = _Search(record, Scope(lookup.manager, self._locals), following)
            failures += itertools.islice(search.failures(lookup.manager.root), _MOST_GUARDS)
        first = lookup.first_failure
        if first is not None and not any(each["source"] in first for each in failures):
            failures.insert(0, {"guard": first[:_LONGEST_TEXT]})
        return {"graph": lookup.graph, **({"other_guards": failures} if failures else {})}


class _Search:
    """Runs the guards of one graph one by one, but for those that the checker evaluates."""

    def __init__(self, record: Record, scope: Scope, following: _Following) -> None:
        self._record = record
        self._scope = scope
        self._following = following
        self._read: set[str] = set()  # A guard on two values stands at both.

    def failures(self, root: Any) -> Iterator[Json]:
        yield from self._failures_under(root)
        yield from filter(None, map(self._placed_failure, guard_tree.late_aliasing_leaves(root)))

    def _failures_under(self, manager: Any) -> Iterator[Json]:
        for leaf in guard_tree.leaves_of(manager):
            if (failure := self._placed_failure(leaf)) is not None:
                yield failure
                return  # The guards below may take this one for granted.
        for child in guard_tree.children(manager):
            yield from self._failures_under(child)

    def _placed_failure(self, leaf: Leaf) -> Json | None:
        if leaf.code in self._following.codes or (failure := self._failure(leaf)) is None:
            return None
        if self._following.lifts(leaf, self._scope.value(leaf.source)):
            failure["lifted"] = True
        return {"source": leaf.source, **failure, **self._place(leaf.source)}

    def _failure(self, leaf: Leaf) -> Json | None:
        if leaf.kind in _READABLE:
            is_new_failure = leaf.code not in self._read and self._scope.value(leaf.code) is False
            self._read.add(leaf.code)
            return {"guard": leaf.code[:_LONGEST_TEXT]} if is_new_failure else None
        if leaf.kind not in _RUNNABLE and leaf.kind != "TENSOR_MATCH":
            return None
        if (value := self._scope.value(leaf.source)) is MISSING:
            return None
        if tensor := guard_tree.tensor_guard(leaf):
            return self._tensor_failure(leaf.source, tensor, value)
        if leaf.kind == "EQUALS_MATCH" and self._is_known_integer(leaf, value):
            return None
        if leaf.kind == "TENSOR_MATCH" or _holds(leaf, value):
            return None
        return {"guard": leaf.code[:_LONGEST_TEXT], "value": _shown(value, leaf.kind)}

    def _is_known_integer(self, leaf: Leaf, value: Any) -> bool:
        return type(value) is int and leaf.source in self._record.sources

    def _tensor_failure(
        self, source: str, guard: guard_tree.TensorGuard, value: Any
    ) -> Json | None:
        if not isinstance(value, torch.Tensor):
            return {"guard": f"isinstance({source}, torch.Tensor)", "value": _shown(value, "")}
        facts = [
            (".dtype", guard.dtype, value.dtype, {}),
            (".requires_grad", guard.requires_grad, value.requires_grad, {}),
            (".dim()", len(guard.sizes), value.dim(), {"about": "rank"}),
        ]
        if f"{source}.size()[0]" not in self._record.sources and not value.is_nested:
            facts += [
                (f".size()[{index}]", size, actual, {"about": "parameter"})
                for index, (size, actual) in enumerate(zip(guard.sizes, value.size(), strict=False))
                if size != "None"
            ]
        for name, expected, actual, extra in facts:
            if str(expected) != str(actual):
                return {"guard": f"{source}{name} == {expected}", "value": str(actual), **extra}
        return None

    def _place(self, source: str) -> Json:
        frame = self._record.first_reads.get(source)
        if frame is None:
            return {}
        code = linecache.getline(frame.file, frame.line).rstrip()
        return {"frame": {**frame._asdict(), **({"code": code} if code else {})}}


def _holds(leaf: Leaf, value: Any) -> bool:
    try:
        return bool(leaf.run(value))
    except Exception:
        return False


def _shown(value: Any, kind: str) -> str:
    """Never the `repr` of a class of the user's, which may do anything."""
    name = type(value).__name__
    if kind == "LENGTH_CHECK" and type(value) in (list, tuple, dict, set):
        return f"a {name} of {len(value)}"
    if type(value) in (bool, int, float, str, type(None), torch.dtype, torch.device):
        return repr(value)[:60]
    if isinstance(value, enum.Enum):
        return f"{name}.{value._name_}"
    return f"another {name}" if kind in ("ID_MATCH", "EQUALS_MATCH") else f"of type {name}"


def _listed(entries: Any) -> list[Any]:
    """Some versions of Dynamo pass a list, and others the head of a linked one."""
    if isinstance(entries, list):
        return entries
    listed = []
    while entries is not None:
        listed.append(entries)
        entries = entries.next
    return listed
