"""TV_CHECK=fallback: the stretches of a compile in which a refuted graph can still be given up."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from .. import TranslationValidationError


class GivenUpError(TranslationValidationError):
    """The graph has been reported. Whoever made falling back `possible` catches this."""


class _Thread(threading.local):
    is_possible = False


_thread = _Thread()


def is_possible() -> bool:
    return _thread.is_possible


@contextmanager
def possible() -> Iterator[None]:
    outer, _thread.is_possible = _thread.is_possible, True
    try:
        yield
    finally:
        _thread.is_possible = outer
