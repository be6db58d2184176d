"""What steers a compile run: the environment, and the arguments of open `validate` blocks."""

import math
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from . import notices

Mode = Literal["raise", "strict", "warn", "record"]

# The verdicts on which each mode raises.
_RAISES_ON = {
    "raise": ("diverges", "dead"),
    "strict": ("diverges", "dead", "unknown"),
    "warn": (),
    "record": (),
}
_DEFAULT_TIMEOUT = 10.0
# For each open block, outermost first: the fields that it sets.
_overrides: dict[object, dict[str, Any]] = {}


@dataclass(frozen=True)
class Settings:
    mode: str
    folder: Path
    timeout: float
    bisects: bool
    assumptions: tuple[str, ...]

    @property
    def checks(self) -> bool:
        return self.mode != "record"

    @property
    def raises_on(self) -> tuple[str, ...]:
        return _RAISES_ON[self.mode]


def read() -> Settings:
    settings = Settings(
        mode=_mode(),
        folder=Path(os.environ.get("TV_CHECK_DIR") or "tv-dumps"),
        timeout=_seconds("TV_CHECK_TIMEOUT", 1)
        or _seconds("TORCHDYNAMO_TRANSLATION_VALIDATION_TIMEOUT", 1000)
        or _DEFAULT_TIMEOUT,
        bisects=os.environ.get("TORCHDYNAMO_TRANSLATION_NO_BISECT") != "1",
        assumptions=_conditions(os.environ.get("TV_CHECK_ASSUME", "")),
    )
    for fields in list(_overrides.values()):
        settings = replace(settings, **fields)
    return settings


@contextmanager
def overridden(
    mode: Mode | None,
    folder: str | Path | None,
    timeout: float | None,
    assume: str | Sequence[str] | None,
) -> Iterator[None]:
    """What is None stays as it is."""
    if mode is not None and mode not in _RAISES_ON:
        raise ValueError(f"mode is {mode!r}, and must be one of {', '.join(_RAISES_ON)}")
    if timeout is not None and not 0 < timeout < math.inf:
        raise ValueError(f"timeout is {timeout!r}, and must be a positive number of seconds")
    fields = {
        "mode": mode,
        "folder": None if folder is None else Path(folder),
        "timeout": timeout,
        "assumptions": None if assume is None else _conditions(assume),
    }
    block = object()
    _overrides[block] = {name: value for name, value in fields.items() if value is not None}
    try:
        yield
    finally:
        del _overrides[block]


def _mode() -> str:
    mode = os.environ.get("TV_CHECK", "")
    if mode in _RAISES_ON:
        return mode
    # With TV_CHECK off, this is read only within a `validate` block.
    if mode not in ("", "0", "1"):
        notices.warn(f"TV_CHECK={mode} is none of 0, 1, strict, warn, record; taking it as 1")
    return "raise"


def _conditions(texts: str | Sequence[str]) -> tuple[str, ...]:
    joined = texts if isinstance(texts, str) else ";".join(texts)
    return tuple(filter(None, map(str.strip, joined.split(";"))))


def _seconds(variable: str, units_per_second: int) -> float | None:
    text = os.environ.get(variable)
    if not text:
        return None
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0 < value < math.inf:
        notices.warn(f"{variable}={text} is not a positive number, and is ignored")
        return None
    return value / units_per_second
