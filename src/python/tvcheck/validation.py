"""The last leg for a graph: write its dump, have it checked, and tell the user."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

from . import TranslationValidationError, checker, events, notices, settings
from .dump import assembly, storage
from .dump.entry import Entry
from .trace import Trace

_UNRECORDED = (
    "Code that PyTorch compiled without TV_CHECK and took from its cache has no steps to check.\n"
    "Set TORCHINDUCTOR_CACHE_DIR to an empty folder to have it compiled again."
)


def validate(trace: Trace, graph: dict[str, Any], read_entry: Callable[[], Entry]) -> None:
    """Check what `trace` has recorded since the last call. Raises only to report a verdict."""
    trace.recording = False
    trace.graph = trace.graph or graph
    options = settings.read()
    label = f"`{graph['name']}` ({graph['file']}:{graph['line']})"
    dump: dict[str, Any] = {"graph": graph}
    saved: Path | bytes = b""
    result = None
    with trace.containing_faults():
        if trace.fault is None:
            trace.entry = read_entry()
            dump = assembly.assemble(trace, graph, options.assumptions)
            for extend in events.dump_extenders:
                extend(trace, dump)
            saved = _save(dump, options.folder, label)
            result = checker.check(saved, options) if options.checks else None
    path = saved if isinstance(saved, Path) else None
    for listener in events.listeners:
        listener(events.Checked(dump, path, result, trace.fault))
    if trace.fault is not None:
        notices.warn(f"{label} went unchecked: {trace.fault}")
    # After a backend's failure, only a divergence adds to the error that is on its way.
    if result is None or (trace.has_failed_backend and result.verdict != "diverges"):
        return
    for warning in result.warnings:
        notices.warn(warning)
    if result.verdict == "valid":
        return
    report = result.report.rstrip()
    if result.verdict == "unknown" and "incomplete" in dump:
        report += f"\n\n{_UNRECORDED}"
    if path is not None:
        report += f"\n\nThe dump is {path}"
    raises = result.verdict in options.raises_on
    # With `suppress_errors`, Dynamo swallows the exception and runs the function eagerly.
    if not raises or torch._dynamo.config.suppress_errors:
        notices.warn(report)
    if raises:
        raise TranslationValidationError(report)


def _save(dump: dict[str, Any], folder: Path, label: str) -> Path | bytes:
    """The dump's file, or its content if there can be none."""
    content = json.dumps(dump, allow_nan=False).encode()
    try:
        return storage.write(content, folder, f"{dump['graph']['id']}-{dump['graph']['name']}")
    except OSError as error:
        notices.warn(f"the dump of {label} was not saved: {error}")
        return content
