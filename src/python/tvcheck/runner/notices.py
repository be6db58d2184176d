"""Warnings for the user, each shown once.

They go through `logging`: a warnings filter could turn them into exceptions inside the compiler.
"""

import logging
from collections.abc import Hashable

_shown: set[Hashable] = set()


def warn(message: str, about: Hashable = None) -> None:
    """Of messages that are `about` the same thing, only the first is shown."""
    show(f"tv-check: warning: {message}", about)


def show(text: str, about: Hashable = None) -> None:
    if (key := about or text) not in _shown:
        _shown.add(key)
        logging.getLogger("tvcheck").warning("%s", text)


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"
