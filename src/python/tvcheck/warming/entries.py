"""Sees each entry into a compiled graph, cache hits included, and the sizes that it comes with.

Dynamo runs a graph as a rewritten code object, so a profile function sees it like any call.
"""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import CodeType, FrameType
from typing import Any, NamedTuple

import torch

from ..patching import untraced
from ..recompiles import lookups
from ..recompiles.guard_tree import Scope
from ..recompiles.record import Record

# The checker's own bound, up to which JSON's numbers are exact.
_LARGEST = 2**53


class Entry(NamedTuple):
    dump: Path
    values: tuple[tuple[str, int], ...]
    parent: int | None  # the entry within which it took place


class _Graph(NamedTuple):
    function: CodeType
    manager: Any
    record: Record | None


class _Thread(threading.local):
    def __init__(self) -> None:
        self.open: list[tuple[FrameType, int]] = []


class Watcher:
    def __init__(self) -> None:
        # The functions that ran a graph of which there is no dump.
        self.unrecorded: list[CodeType] = []
        self._entries: list[Entry] = []
        # By the id of the code, which is kept so that no other gets its id.
        self._graphs: dict[int, tuple[CodeType, _Graph | None]] = {}
        self._sources: dict[CodeType, set[str]] = {}
        self._thread = _Thread()
        self._lock = threading.Lock()

    @contextmanager
    def watching(self) -> Iterator[list[Entry]]:
        """The list has the entries of the block, in order."""
        self._entries, self._thread = [], _Thread()
        untraced.mark(Watcher.notice)
        own, others = sys.getprofile(), threading.getprofile()
        set_everywhere = getattr(threading, "setprofile_all_threads", threading.setprofile)
        set_everywhere(self.notice)
        sys.setprofile(self.notice)
        try:
            yield self._entries
        finally:
            set_everywhere(others)
            sys.setprofile(own)

    def dumps(self) -> list[Path]:
        """Of every graph of the functions that were entered, since all count towards the limit."""
        entries = (entry for function in self._sources for entry in _cache_entries(function))
        records = filter(None, (lookups.records.get(entry.guard_manager) for entry in entries))
        return [each.path for each in records if each.path is not None and each.path.exists()]

    def notice(self, frame: FrameType, event: str, _: Any) -> None:
        if event == "call":
            code = frame.f_code
            if id(code) not in self._graphs:
                self._graphs[id(code)] = code, _graph_of(code)
            if (graph := self._graphs[id(code)][1]) is not None:
                self._enter(frame, graph)
        elif event == "return" and (stack := self._thread.open) and stack[-1][0] is frame:
            stack.pop()

    def _enter(self, frame: FrameType, graph: _Graph) -> None:
        if graph.record is None or graph.record.path is None or not graph.record.path.exists():
            self.unrecorded.append(graph.function)
            return
        sources = self._sources.setdefault(graph.function, set())
        sources |= graph.record.sources
        scope = Scope(graph.manager, dict(frame.f_locals))
        found = ((source, scope.value(source)) for source in sorted(sources))
        values = tuple(each for each in found if type(each[1]) is int and abs(each[1]) <= _LARGEST)
        stack = self._thread.open
        with self._lock:
            self._entries.append(Entry(graph.record.path, values, stack[-1][1] if stack else None))
            stack.append((frame, len(self._entries) - 1))


def _cache_entries(function: CodeType) -> list[Any]:
    return list(torch._C._dynamo.eval_frame._debug_get_cache_entry_list(function))


def _graph_of(code: CodeType) -> _Graph | None:
    if (function := torch._dynamo.utils.orig_code_map.get(code)) is None:
        return None
    for entry in _cache_entries(function):
        if entry.code is code:
            return _Graph(function, entry.guard_manager, lookups.records.get(entry.guard_manager))
    return None


@contextmanager
def paused() -> Iterator[None]:
    """For a compile, whose millions of calls enter no graph of the program's."""
    current = sys.getprofile()
    is_ours = isinstance(getattr(current, "__self__", None), Watcher)
    if is_ours:
        sys.setprofile(None)
    try:
        yield
    finally:
        if is_ours:
            sys.setprofile(current)
