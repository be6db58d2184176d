"""The environment variables that steer a compile run."""

import math
import os
from dataclasses import dataclass
from pathlib import Path

from . import notices

# The verdicts on which each value of TV_CHECK raises.
_RAISES_ON = {
    "1": ("diverges", "dead"),
    "strict": ("diverges", "dead", "unknown"),
    "warn": (),
    "record": (),
}
_DEFAULT_TIMEOUT = 10.0


@dataclass(frozen=True)
class Settings:
    checks: bool
    raises_on: tuple[str, ...]
    folder: Path
    timeout: float
    bisects: bool
    assumptions: tuple[str, ...]


def read() -> Settings:
    mode = os.environ.get("TV_CHECK", "1")
    if mode not in _RAISES_ON:
        notices.warn(f"TV_CHECK={mode} is none of 0, {', '.join(_RAISES_ON)}; taking it as 1")
        mode = "1"
    assumptions = (text.strip() for text in os.environ.get("TV_CHECK_ASSUME", "").split(";"))
    return Settings(
        checks=mode != "record",
        raises_on=_RAISES_ON[mode],
        folder=Path(os.environ.get("TV_CHECK_DIR") or "tv-dumps"),
        timeout=_seconds("TV_CHECK_TIMEOUT", 1)
        or _seconds("TORCHDYNAMO_TRANSLATION_VALIDATION_TIMEOUT", 1000)
        or _DEFAULT_TIMEOUT,
        bisects=os.environ.get("TORCHDYNAMO_TRANSLATION_NO_BISECT") != "1",
        assumptions=tuple(filter(None, assumptions)),
    )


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
