"""The last leg for a graph: write its dump, and have it checked."""

import contextlib
from collections.abc import Callable
from pathlib import Path
from types import CodeType
from typing import Any

from ..claims.trace import Trace
from ..comparison import plan
from ..comparison.record import Record
from ..dump import assembly, storage
from ..dump.entry import Entry
from ..patching import coverage
from ..recompiles import record
from . import checker, events, ledger, notices, settings, tidying
from .announcing import announce
from .ledger import label

Json = dict[str, Any]


def describe(code: CodeType, graph_id: str) -> Json:
    place = {"file": code.co_filename, "line": code.co_firstlineno}
    return {"name": code.co_name, "id": graph_id, **place}


def part_of(trace: Trace, part: str) -> Json:
    """Describes a graph that is compiled later, from the one that `trace` recorded."""
    whole = trace.graph or {}
    return {**whole, "id": f"{whole['id']}/{part}"}


def validate(trace: Trace, graph: Json, read_entry: Callable[[], Entry]) -> None:
    """Check what `trace` has recorded since the last call. Raises only to report a verdict."""
    announce(check(trace, graph, read_entry)[0])


def give_up(graph: Json, reason: str) -> None:
    """Count a graph as unchecked. Raises only if TV_CHECK_FAIL_ON asks for that."""
    announce(_publish(_unchecked(graph, reason)))


def withdraw(earlier: ledger.Row, reason: str) -> None:
    """As `give_up`, for a graph that has had a verdict on less than now runs."""
    if earlier.verdict in ("diverges", "dead"):
        return
    dump = assembly.unchecked(earlier.graph, reason)
    if earlier.path is not None:
        with contextlib.suppress(OSError), storage.amending(earlier.path) as saved:
            saved.update(unchecked=reason, incomplete=saved.get("incomplete", ["steps"]))
    announce(_publish(events.Checked(dump, earlier.path, None, reason), earlier))


def check(
    trace: Trace,
    graph: Json,
    read_entry: Callable[[], Entry],
    failure_fields: Callable[[], Json] | None = None,
) -> tuple[events.Checked, Path | bytes]:
    """Also returns the dump's file, or its content if there can be none."""
    trace.recording = False
    trace.graph = trace.graph or graph
    options = settings.read()
    dump: Json = {}
    saved: Path | bytes | None = None
    result = None
    with trace.containing_faults():
        # A compile that failed stopped short of hooks that would have fired.
        gaps = coverage.missing_hooks() if failure_fields else _gaps(trace)
        if trace.fault is None:
            trace.entry = read_entry()
            dump = assembly.assemble(trace, graph, options.assumptions, gaps)
            dump |= failure_fields() if failure_fields else {}
            content, saved = _complete_and_save(trace, dump, options)
            result = checker.check(saved, options) if options.checks else None
            if result is not None and failure_fields is None:
                saved, result = _compare(trace, dump, content, saved, result, options)
    trace.subject = None
    if saved is None:
        return _publish(_unchecked(graph, trace.fault or "")), b""
    path = saved if isinstance(saved, Path) else None
    return _publish(events.Checked(dump, path, result, trace.fault)), saved


def _compare(
    trace: Trace,
    dump: Json,
    content: bytes,
    saved: Path | bytes,
    result: checker.Result,
    options: settings.Settings,
) -> tuple[Path | bytes, checker.Result]:
    """The claims come first, so that no refuted graph runs in this process."""
    seen = plan.compare(trace, dump, result, options)
    seen.add_to(dump)
    if trace.program and "difference" in seen.runs:
        dump.setdefault("program", trace.program)
    if not seen.runs and not seen.warning:  # The dump has one more field, and its verdict stays.
        added = storage.encode({"comparison": dump["comparison"]})
        return _save_again(dump, b"%s, %s" % (content[:-1], added[1:]), saved), result
    saved = _save_again(dump, storage.encode(dump), saved)
    return saved, _with_remarks(checker.check(saved, options), seen)


def judge_comparison(seen: Record) -> None:
    """For a difference that belongs to no one graph. Raises only to report it."""
    options = settings.read()
    dump = assembly.without_claims(seen.graph)
    seen.add_to(dump)
    saved = _save(dump, storage.encode(dump), options)
    result = _with_remarks(checker.check(saved, options), seen)
    announce(
        _publish(events.Checked(dump, saved if isinstance(saved, Path) else None, result, None))
    )


def _with_remarks(result: checker.Result, seen: Record) -> checker.Result:
    """Adds what no dump may hold."""
    contents = seen.contents if result.is_refuted else ""
    report = "\n\n".join(filter(None, (result.report.rstrip(), contents)))
    return result._replace(
        report=report, warnings=[*result.warnings, *filter(None, [seen.warning])]
    )


def _gaps(trace: Trace) -> list[coverage.Gap]:
    gaps = trace.coverage.gaps(trace.shape_env())
    for gap in gaps:
        if trace.coverage.took_place(gap.loss.unchecked):
            trace.fault = trace.fault or gap.why
        else:
            notices.warn(f"not recorded: {gap.loss.what} ({gap.why})")
    for name in coverage.unknown_operations() if trace.coverage.took_place(["symbols"]) else ():
        trace.skip(f"any use of the operation {name}, which is new in this PyTorch", None)
    return gaps


def _complete_and_save(
    trace: Trace, dump: Json, options: settings.Settings
) -> tuple[bytes, Path | bytes]:
    if ledger.premises:
        dump["premises"] = [*dump.get("premises", ()), *ledger.premises]
    # A script can get at the backend's steps only by giving it the same graph.
    if trace.program and any(step["stage"] not in ("dynamo", "export") for step in dump["steps"]):
        dump.setdefault("program", trace.program)
    recompile = record.add_to_dump(trace, dump)
    content = storage.encode(dump)
    saved = _save(dump, content, options)
    if isinstance(saved, Path):
        record.note_saved(recompile, dump, saved)
    return content, saved


def _unchecked(graph: Json, reason: str) -> events.Checked:
    dump = assembly.unchecked(graph, reason)
    saved = _save(dump, storage.encode(dump), settings.read())
    return events.Checked(dump, saved if isinstance(saved, Path) else None, None, reason)


def _publish(checked: events.Checked, in_place_of: ledger.Row | None = None) -> events.Checked:
    ledger.add(checked, in_place_of)
    tidying.note(checked)
    for listener in events.listeners:
        listener(checked)
    if checked.fault is not None:
        notices.warn(f"{label(checked.dump['graph'])} went unchecked: {checked.fault}")
    return checked


def _save(dump: Json, content: bytes, options: settings.Settings) -> Path | bytes:
    try:
        title = f"{dump['graph']['id']}-{dump['graph']['name']}"
        return storage.write(content, options.folder, title, options.compresses)
    except OSError as error:
        notices.warn(f"the dump of {label(dump['graph'])} was not saved: {error}")
        return content


def _save_again(dump: Json, content: bytes, saved: Path | bytes) -> Path | bytes:
    if isinstance(saved, Path):
        try:
            storage.rewrite(saved, content)
        except OSError as error:
            notices.warn(f"the dump of {label(dump['graph'])} lacks its comparison: {error}")
        else:
            return saved
    return content
