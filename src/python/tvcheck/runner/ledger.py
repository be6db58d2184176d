"""The verdicts of this process, and the line that sums them up as it ends."""

import contextlib
import os
import shlex
import sys
import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ..dump import storage
from ..patching import activation, table
from . import exiting, notices, settings
from .events import Checked

_MOST_REASONS = 8


class Row(NamedTuple):
    graph: dict[str, Any]
    path: Path | None
    verdict: str
    reason: str
    skipped: int
    not_compared: tuple[str, ...]


class _Thread(threading.local):
    count = 0


_rows: list[Row] = []
_thread = _Thread()
premises: list[str] = []  # those that hold for every graph
os.register_at_fork(after_in_child=_rows.clear)


def add(checked: Checked, in_place_of: Row | None = None) -> None:
    verdict = "failed to compile" if "failure" in checked.dump else checked.verdict
    may_run = verdict in ("valid", "accepted", "unknown") and settings.read().compares != "0"
    left_out = checked.skipped, checked.not_compared if may_run else ()
    row = Row(checked.dump["graph"], checked.path, verdict, _reason(checked), *left_out)
    if in_place_of is None:
        _rows.append(row)
    else:
        _rows[_rows.index(in_place_of)] = row
    _thread.count += 1
    show_at_exit()


def count() -> int:
    """How many verdicts this thread has come to."""
    return _thread.count


def latest(compile_id: str) -> Row | None:
    return next((row for row in reversed(_rows) if row.graph["id"] == compile_id), None)


def add_premise(premise: str) -> None:
    """From now on the verdicts rest on it, those already given too."""
    if premise in premises:
        return
    premises.append(premise)
    notices.warn(f"the verdicts now assume that {premise}")
    for path in filter(None, (row.path for row in _rows)):
        with contextlib.suppress(FileNotFoundError), storage.amending(path) as dump:
            dump.setdefault("premises", []).append(premise)


def label(graph: dict[str, Any]) -> str:
    return f"`{graph['name']}` ({graph['file']}:{graph['line']})"


def about_dump(path: Path | None, finding: str | None) -> str:
    """The last lines of a report."""
    if path is None:
        return ""
    accept = f"To let this finding pass: tv-check accept {shlex.quote(str(path))}\n"
    return f"\n\n{accept if finding else ''}The dump is {path}"


def _reason(checked: Checked) -> str:
    if checked.fault is not None or checked.result is None:
        return checked.fault or ""
    if checked.verdict == "accepted":
        return ", ".join(checked.result.accepted)
    if checked.verdict == "unknown" and checked.is_incomplete:
        return "; ".join(gap["why"] for gap in checked.dump.get("gaps", ()))
    if checked.verdict == "unknown" and (undecided := checked.result.answer.get("undecided")):
        return f"{counted(len(undecided), 'step')} stayed undecided"
    if checked.verdict == "unknown" and "far_off" in checked.result.answer:
        return "its generated code fails at a size that is far off"
    return f"see {checked.path}" if checked.path else ""


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def totals(verdicts: list[str]) -> str:
    counts = Counter(verdicts)
    order = sorted(counts, key=lambda verdict: (verdict != "valid", -counts[verdict]))
    return f"{counted(len(verdicts), 'graph')}: {', '.join(f'{counts[x]} {x}' for x in order)}"


def not_compared(reasons_by_graph: Iterable[Iterable[str]]) -> Iterator[str]:
    counts = Counter(reason for reasons in reasons_by_graph for reason in reasons)
    for reason, times in counts.most_common(_MOST_REASONS):
        yield f"not compared with eager, in {counted(times, 'graph')}: {reason}"
    if len(counts) > _MOST_REASONS:
        yield f"and for {len(counts) - _MOST_REASONS} more reasons, which are in the dumps"


def _lines() -> Iterator[str]:
    rows = [row for row in _rows if row.verdict != "recorded"]
    if rows:
        yield f"tv-check: {totals([row.verdict for row in rows])}"
    elif any(patch.hook.loss is table.FRAMES for patch in activation.missing()):
        yield "tv-check: no graph was checked"
    else:
        return
    reasons = Counter(
        f"{row.verdict}: {label(row.graph)}: {row.reason}".removesuffix(": ")
        for row in rows
        if row.verdict != "valid"
    )
    for reason, times in reasons.most_common(_MOST_REASONS):
        yield f"  {reason}" + (f" ({times} times)" if times > 1 else "")
    if len(reasons) > _MOST_REASONS:
        yield f"  and {len(reasons) - _MOST_REASONS} more, which tv-check lists from the dumps"
    if skipped := sum(row.skipped for row in rows):
        yield f"  skipped: {counted(skipped, 'claim')}, whose reasons tv-check gives from the dumps"
    yield from (f"  {line}" for line in not_compared(row.not_compared for row in rows))
    for what, why in {
        each.hook.loss.what: each.explanation for each in activation.missing()
    }.items():
        yield f"  not recorded: {what} ({why})"
    yield from (f"  assuming that {premise}" for premise in premises)


def show_at_exit() -> None:
    exiting.at_exit(_show)


def _show() -> None:
    # A `validate` block has its own result.
    if settings.is_checking_run() and sys.stderr is not None:
        with contextlib.suppress(OSError, ValueError):
            sys.stderr.write("".join(f"{notices.printable(line)}\n" for line in _lines()))
            sys.stderr.flush()
