"""Warnings for the user, each shown once.

They go through `logging`: a warnings filter could turn them into exceptions inside the compiler.
"""

import logging

_shown: set[str] = set()


def warn(message: str) -> None:
    if message not in _shown:
        _shown.add(message)
        logging.getLogger("tvcheck").warning("tv-check: warning: %s", message)


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"
