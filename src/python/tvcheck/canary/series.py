"""The measurements of one function on one set of shapes, and their files."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..runner import checker, files, notices
from .meters import MemoryMeter, Stopwatch

_MEMORY_SAMPLES = 2
_TIME_SAMPLES = 25
# A first judgement comes this early.
_EARLY_TIME_SAMPLES = 5


@dataclass
class Series:
    path: Path
    fields: dict[str, Any]
    is_warm: bool = False
    is_saved: bool = True
    seconds: list[float] = field(default_factory=list)
    sizes: list[float] = field(default_factory=list)

    def next_meter(self) -> Stopwatch | MemoryMeter | None:
        """The calls that measure memory come first, and so serve to warm up for the timed ones."""
        if not self.is_warm:
            return None
        if len(self.sizes) < _MEMORY_SAMPLES:
            return MemoryMeter() if MemoryMeter.is_available() else None
        # A profiler of the user's slows every operator.
        is_due = len(self.seconds) < _TIME_SAMPLES and MemoryMeter.is_available()
        return Stopwatch() if is_due else None

    def add(self, meter: Stopwatch | MemoryMeter, value: float) -> None:
        (self.seconds if isinstance(meter, Stopwatch) else self.sizes).append(value)
        self.is_saved = False
        if len(self.seconds) in (_EARLY_TIME_SAMPLES, _TIME_SAMPLES):
            save_and_judge([self])


def folder() -> Path:
    return Path(os.environ.get("TV_CHECK_CANARY_DIR") or "tv-canary").absolute()


def save_and_judge(listed: list[Series]) -> None:
    for series in listed:
        series.is_saved = True
        samples = {"seconds": series.seconds, "bytes": series.sizes}
        content = {"format": "tv-canary", "version": 1, **series.fields, **samples}
        files.write_whole(series.path, f"{json.dumps(content)}\n".encode())
        if "backend" in series.fields:
            _judge(series)


def _judge(series: Series) -> None:
    row = json.loads(checker.output_of(["canary", "--json", str(series.path)]))
    about = row["function"], row["backend"]
    if "warning" in row:
        report = series.path.with_suffix(".report.txt")
        files.write_whole(report, row["report"].encode())
        notices.warn(f"{row['warning']}. A redacted report is in {report}", (*about, "regression"))
    elif row["verdict"] in ("no baseline", "code changed"):
        notices.warn(
            f"`{row['function']}` has no baseline for {row['inputs']} with this code and machine; "
            "run once with TV_CHECK_CANARY=baseline",
            (*about, "no baseline"),
        )
