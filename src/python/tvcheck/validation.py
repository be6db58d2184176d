"""The last leg for a graph: write its dump, have it checked, and tell the user."""

import json
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any

import torch

from . import TranslationValidationError, checker, events, notices, settings
from .dump import assembly, storage
from .dump.entry import Entry
from .trace import Trace

Json = dict[str, Any]

_UNRECORDED = (
    "Code that PyTorch compiled without TV_CHECK and took from its cache has no steps to check.\n"
    "Set TORCHINDUCTOR_CACHE_DIR to an empty folder to have it compiled again."
)


def validate(trace: Trace, graph: Json, read_entry: Callable[[], Entry]) -> None:
    """Check what `trace` has recorded since the last call. Raises only to report a verdict."""
    announce(check(trace, graph, read_entry)[0])


def check(
    trace: Trace,
    graph: Json,
    read_entry: Callable[[], Entry],
    more_fields: Callable[[], Json] = dict,
) -> tuple[events.Checked, Path | bytes]:
    """Also returns the dump's file, or its content if there can be none."""
    trace.recording = False
    trace.graph = trace.graph or graph
    options = settings.read()
    dump: Json = {"graph": graph}
    saved: Path | bytes = b""
    result = None
    with trace.containing_faults():
        if trace.fault is None:
            trace.entry = read_entry()
            dump = assembly.assemble(trace, graph, options.assumptions) | more_fields()
            for extend in events.dump_extenders:
                extend(trace, dump)
            saved = _save(dump, options.folder)
            result = checker.check(saved, options) if options.checks else None
    checked = events.Checked(dump, saved if isinstance(saved, Path) else None, result, trace.fault)
    for listener in events.listeners:
        listener(checked)
    if trace.fault is not None:
        notices.warn(f"{label(graph)} went unchecked: {trace.fault}")
    return checked, saved


def announce(checked: events.Checked) -> None:
    if (result := checked.result) is None:
        return
    for warning in result.warnings:
        notices.warn(warning)
    if result.verdict == "valid":
        return
    report = result.report.rstrip()
    if result.verdict == "unknown" and "incomplete" in checked.dump:
        report += f"\n\n{_UNRECORDED}"
    if checked.path is not None:
        report += f"\n\nThe dump is {checked.path}"
    raises = result.verdict in settings.read().raises_on
    # With `suppress_errors`, Dynamo swallows the exception and runs the function eagerly.
    if not raises or torch._dynamo.config.suppress_errors:
        run_folder = checked.path and checked.path.parent
        notices.warn(report, about=(run_folder, _finding(checked.dump, result)))
    if raises:
        raise TranslationValidationError(report)


def label(graph: Json) -> str:
    return f"`{graph['name']}` ({graph['file']}:{graph['line']})"


def _finding(dump: Json, result: checker.Result) -> Hashable:
    """The same for each recompile that meets the same trouble, though their reports differ."""
    answer = result.answer
    indices = [answer["step"]] if "step" in answer else answer.get("undecided", [])
    steps = (dump["steps"][index] for index in indices)
    troubles = frozenset((step["expr"], step["compiled"], str(step["stack"][-1])) for step in steps)
    return result.verdict, label(dump["graph"]), troubles


def _save(dump: Json, folder: Path) -> Path | bytes:
    content = json.dumps(dump, allow_nan=False).encode()
    try:
        return storage.write(content, folder, f"{dump['graph']['id']}-{dump['graph']['name']}")
    except OSError as error:
        notices.warn(f"the dump of {label(dump['graph'])} was not saved: {error}")
        return content
