"""What steers a compile run: the environment, and the arguments of open `validate` blocks."""

import math
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from . import notices

Mode = Literal["raise", "strict", "fallback", "warn", "record"]

# The verdicts on which each mode raises.
_RAISES_ON = {
    "raise": ("diverges", "dead"),
    "strict": ("diverges", "dead", "unknown"),
    "fallback": (),  # but for a refuted graph that nothing can stand in for
    "warn": (),
    "record": (),
}
_FAIL_ON = ("unknown", "unchecked", "skipped", "layout")
_COMPARES = ("first", "all", "0")
_DEFAULT_TIMEOUT = 10.0
_ACCEPTED_FILE = "tv-accepted.json"
# For each open block, outermost first: the fields that it sets.
_overrides: dict[object, dict[str, Any]] = {}


@dataclass(frozen=True)
class Settings:
    mode: str
    folder: Path
    timeout: float
    bisects: bool
    assumptions: tuple[str, ...]
    fail_on: frozenset[str]
    compares: str
    compare_bytes: int | None
    keeps_valid: bool
    compresses: bool

    @property
    def checks(self) -> bool:
        return self.mode != "record"

    def objection(
        self, verdict: str, skipped: int, is_incomplete: bool, differs: str | None
    ) -> str | None:
        """None if such a graph may run. Else what to add to its report, which may be nothing."""
        if verdict in _RAISES_ON[self.mode]:
            return ""
        holds = {
            "unknown": verdict == "unknown",
            "unchecked": verdict == "unchecked" or is_incomplete,
            "skipped": skipped > 0,
            "layout": differs == "strides",
        }
        for name in sorted(self.fail_on) if self.checks else ():
            if holds.get(name):
                return f"\n\nThis is an error because TV_CHECK_FAIL_ON has `{name}`."
        return None


def is_checking_run() -> bool:
    return os.environ.get("TV_CHECK", "") not in ("", "0", "record")


def _current_folder() -> list[Path]:
    try:
        return [Path.cwd()]
    except FileNotFoundError:
        return []


_start_folder = _current_folder()


def accepted_file() -> Path | None:
    """A job may leave the folder that it was started in, and its repository with that."""
    named = os.environ.get("TV_CHECK_ACCEPTED")
    if named:
        return None if named == "0" else Path(*_start_folder, named)
    folders = (each for x in _current_folder() + _start_folder for each in (x, *x.parents))
    return next(filter(os.path.exists, (each / _ACCEPTED_FILE for each in folders)), None)


def read() -> Settings:
    settings = Settings(
        mode=_mode(),
        folder=Path(os.environ.get("TV_CHECK_DIR") or "tv-dumps"),
        timeout=_positive("TV_CHECK_TIMEOUT")
        or (_positive("TORCHDYNAMO_TRANSLATION_VALIDATION_TIMEOUT") or 0) / 1000
        or _DEFAULT_TIMEOUT,
        bisects=os.environ.get("TORCHDYNAMO_TRANSLATION_NO_BISECT") != "1",
        assumptions=_conditions(os.environ.get("TV_CHECK_ASSUME", "")),
        fail_on=_fail_on(),
        compares=_choice("TV_CHECK_COMPARE", *_COMPARES),
        compare_bytes=int((_positive("TV_CHECK_COMPARE_MEMORY") or 0) * 2**20) or None,
        keeps_valid=_choice("TV_CHECK_KEEP", "all", "failed") == "all",
        compresses=_choice("TV_CHECK_COMPRESS", "0", "1") == "1",
    )
    for fields in list(_overrides.values()):
        settings = replace(settings, **fields)
    return settings


@contextmanager
def overridden(
    mode: Mode | None,
    folder: str | Path | None = None,
    timeout: float | None = None,
    assume: str | Sequence[str] | None = None,
    fail_on: str | Sequence[str] | None = None,
    compare: str | None = None,
) -> Iterator[None]:
    """What is None stays as it is."""
    if mode is not None and mode not in _RAISES_ON:
        raise ValueError(f"mode is {mode!r}, and must be one of {', '.join(_RAISES_ON)}")
    if timeout is not None and not 0 < timeout < math.inf:
        raise ValueError(f"timeout is {timeout!r}, and must be a positive number of seconds")
    if fail_on is not None and not _words(fail_on) <= {*_FAIL_ON}:
        raise ValueError(f"fail_on is {fail_on!r}, and may hold only {', '.join(_FAIL_ON)}")
    if compare is not None and compare not in _COMPARES:
        raise ValueError(f"compare is {compare!r}, and must be one of 'first', 'all' and '0'")
    fields = {
        "compares": compare,
        "mode": mode,
        "folder": None if folder is None else Path(folder),
        "timeout": timeout,
        "assumptions": None if assume is None else _conditions(assume),
        "fail_on": None if fail_on is None else _words(fail_on),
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
        notices.warn(
            f"TV_CHECK={mode} is none of 0, 1, strict, fallback, warn, record; taking it as 1"
        )
    return "raise"


def _choice(variable: str, *words: str) -> str:
    """The first word is the default."""
    word = os.environ.get(variable) or words[0]
    if word not in words:
        notices.warn(f"{variable}={word} is none of {', '.join(words)}; taking it as {words[0]}")
    return word if word in words else words[0]


def _fail_on() -> frozenset[str]:
    words = _words(os.environ.get("TV_CHECK_FAIL_ON", ""))
    if wrong := words.difference(_FAIL_ON):
        # As with TV_CHECK, a slip must not open the gate.
        listed = ", ".join(_FAIL_ON)
        notices.warn(f"TV_CHECK_FAIL_ON has `{min(wrong)}`, which is none of {listed}; taking all")
        return frozenset(_FAIL_ON)
    return words


def _words(texts: str | Sequence[str]) -> frozenset[str]:
    joined = texts if isinstance(texts, str) else ",".join(texts)
    return frozenset(joined.replace(",", " ").split())


def _conditions(texts: str | Sequence[str]) -> tuple[str, ...]:
    joined = texts if isinstance(texts, str) else ";".join(texts)
    return tuple(filter(None, map(str.strip, joined.split(";"))))


def _positive(variable: str) -> float | None:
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
    return value
