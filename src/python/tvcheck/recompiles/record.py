"""Gathers a graph's `compile` field while it is compiled, and adds it to the dump."""

import functools
import os
import time
import uuid
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..claims.origins import Frame
from ..claims.trace import Trace
from ..dump import storage
from ..runner import notices
from . import exit_summary

Json = dict[str, Any]

_VERSION = 1


@dataclass
class Record:
    """It lives as long as the graph's guards do, for the later calls that they reject."""

    start: float | None = None  # by `time.perf_counter`
    fields: Json = field(default_factory=dict)
    # The sources of the numbers whose guards the checker can evaluate by itself.
    sources: set[str] = field(default_factory=set)
    # How the guard tree describes its shape guards.
    shape_guards: set[str] = field(default_factory=set)
    # Where the program first read each guarded value.
    first_reads: dict[str, Frame] = field(default_factory=dict)
    path: Path | None = None
    # Fills in what only the built guards can tell.
    finish: Callable[[], None] | None = None


_records: weakref.WeakKeyDictionary[Trace, Record] = weakref.WeakKeyDictionary()


def of(trace: Trace) -> Record:
    return _records.setdefault(trace, Record())


@contextmanager
def containing_faults() -> Iterator[None]:
    """No verdict rests on this record, so a fault here stops neither the compile nor the check."""
    try:
        yield
    except Exception as error:
        notices.warn(f"the causes of recompiles are not fully recorded: {notices.describe(error)}")


def start_backward(trace: Trace) -> None:
    """Begin the record of a backward graph that is compiled after its forward graph has run."""
    _records[trace] = Record(time.perf_counter(), {"backward": True})


def add_to_dump(trace: Trace, dump: Json) -> Record:
    record = _records.pop(trace, Record())
    with containing_faults():
        if record.finish is not None and "failure" not in dump:
            record.finish()
    if record.start is None:  # an export, which has no cache to miss
        return record
    with containing_faults():
        record.sources.update(each["source"] for each in dump["inputs"] if "source" in each)
        record.shape_guards.update(trace.guard_code)
        seconds = time.perf_counter() - record.start
        rank = storage.rank()
        dump["compile"] = {
            "version": _VERSION,
            "process": _process(os.getpid()),
            **({} if rank is None else {"rank": rank}),
            "start": round(time.time() - seconds, 4),
            "seconds": round(seconds, 4),
            **record.fields,
        }
        record.fields = {}
    return record


def note_saved(record: Record, dump: Json, path: Path) -> None:
    record.path = path
    if dump.get("compile", {}).get("lookups"):
        exit_summary.request(path.parent)


def add_refusal(record: Record, refusal: Json) -> None:
    """A call past the recompile limit gets no graph, so the dump of an earlier one tells of it."""
    if record.path is None or not record.path.exists():
        return
    with storage.amending(record.path) as dump:
        dump["compile"].setdefault("refused", refusal)
    exit_summary.request(record.path.parent)


@functools.cache
def _process(_pid: int) -> str:
    """Tells this process's dumps from others', wherever they are copied to."""
    return uuid.uuid4().hex[:12]
