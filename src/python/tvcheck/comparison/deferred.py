"""Keeps a call until the job has had its backward graph compiled, to compare the gradients then."""

import dataclasses
import weakref
from collections.abc import Callable
from typing import Any

from . import made_up, modes
from .subject import Subject


class Deferred:
    def __init__(self, subject: Subject, uncompiled_backwards: int) -> None:
        self._kept = made_up.remembered(subject.inputs, subject.restrides)
        self._subject = dataclasses.replace(subject, inputs=[])
        self._uncompiled_backwards = uncompiled_backwards

    def __reduce__(self) -> tuple[Any, ...]:
        return bool, ()  # What holds it may be pickled, and needs none of it.

    def subject(self, start: float) -> Subject | None:
        """None while the backward graph of another part is still to be compiled."""
        if self._uncompiled_backwards != 1:
            return None
        with modes.apart_from_job([]):
            inputs, is_made_up = made_up.recalled(self._kept)
        return dataclasses.replace(
            self._subject, inputs=inputs, has_made_up_data=is_made_up, is_late=True, start=start
        )

    def count_backward(self) -> None:
        self._uncompiled_backwards -= 1
        if not self._uncompiled_backwards:
            self._kept = []


def defer(subject: Subject, uncompiled_backwards: int, shape_env: Any) -> Callable[[], Any]:
    """It lives as long as the ShapeEnv, which it leads back to, and so no trace may hold it."""
    shape_env._tvcheck_deferred = Deferred(subject, uncompiled_backwards)
    return weakref.ref(shape_env._tvcheck_deferred)
