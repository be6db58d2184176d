"""Gathers a graph's `compile` field while it is compiled, and adds it to the dump."""

import functools
import json
import os
import time
import uuid
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .. import events, notices
from ..origins import Frame
from ..trace import Trace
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


_records: weakref.WeakKeyDictionary[Trace, Record] = weakref.WeakKeyDictionary()
# The records whose dumps are on their way to a file, by the id of the dump.
_unsaved: dict[int, Record] = {}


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


def add_to_dump(trace: Trace, dump: Json) -> None:
    record = _records.pop(trace, Record())
    if record.start is None:  # an export, which has no cache to miss
        return
    with containing_faults():
        record.sources.update(each["source"] for each in dump["inputs"] if "source" in each)
        record.shape_guards.update(trace.guard_code)
        seconds = time.perf_counter() - record.start
        rank = os.environ.get("RANK", "")
        dump["compile"] = {
            "version": _VERSION,
            "process": _process(os.getpid()),
            **({"rank": int(rank)} if rank.isdecimal() and len(rank) < 10 else {}),
            "start": round(time.time() - seconds, 4),
            "seconds": round(seconds, 4),
            **record.fields,
        }
        record.fields = {}
        _unsaved[id(dump)] = record


def note_saved(checked: events.Checked) -> None:
    record = _unsaved.pop(id(checked.dump), None)
    if record is not None and checked.path is not None:
        record.path = checked.path
        if checked.dump.get("compile", {}).get("lookups"):
            exit_summary.request(checked.path.parent)


def add_refusal(record: Record, refusal: Json) -> None:
    """A call past the recompile limit gets no graph, so the dump of an earlier one tells of it."""
    if record.path is None or not record.path.exists():
        return
    dump = json.loads(record.path.read_bytes())
    if "refused" in dump["compile"]:
        return
    dump["compile"]["refused"] = refusal
    partial = record.path.with_suffix(".partial")
    try:
        partial.write_text(json.dumps(dump, allow_nan=False))
        partial.replace(record.path)
    finally:
        partial.unlink(missing_ok=True)
    exit_summary.request(record.path.parent)


@functools.cache
def _process(_pid: int) -> str:
    """Tells this process's dumps from others', wherever they are copied to."""
    return uuid.uuid4().hex[:12]
