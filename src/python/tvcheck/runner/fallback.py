"""TV_CHECK=fallback: the stretches of a compile in which a refuted graph can still be given up."""

from .. import TranslationValidationError
from ..patching.thread_flag import ThreadFlag


class GivenUpError(TranslationValidationError):
    """The graph has been reported. Whoever made falling back `possible` catches this."""


_possibility = ThreadFlag()
possible = _possibility.raised


def is_possible() -> bool:
    return _possibility.is_set
