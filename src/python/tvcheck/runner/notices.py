"""Warnings for the user, each shown once.

They go through `logging`: a warnings filter could turn them into exceptions inside the compiler.
"""

import logging
import re
from collections.abc import Hashable

_shown: set[Hashable] = set()
# What would steer a terminal, or turn the text around.
_CONTROLS = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)


def printable(text: str) -> str:
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def warn(message: str, about: Hashable = None) -> None:
    """Of messages that are `about` the same thing, only the first is shown."""
    show(f"tv-check: warning: {message}", about)


def show(text: str, about: Hashable = None) -> None:
    if (key := about or text) not in _shown:
        _shown.add(key)
        logging.getLogger("tvcheck").warning("%s", printable(text))


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"
