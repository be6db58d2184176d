"""Lists each application of the subsystem under test, which PyTorch counts but does not name."""

import contextlib
import functools
import os
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from ..patching import imports
from ..runner import notices


@functools.cache
def list_in_job() -> None:
    def install(compiler_bisector: ModuleType) -> None:
        with contextlib.suppress(AttributeError):  # The bisection then ends with a number alone.
            list_applications(compiler_bisector, announces=True)

    imports.after(["torch._inductor.compiler_bisector"], install)


def list_applications(compiler_bisector: Any, announces: bool) -> Callable[[], None]:
    """Returns the function that stops it."""
    bisector, counts = compiler_bisector.CompilerBisector, compiler_bisector.subsystem_call_counter
    own, original = vars(bisector)["disable_subsystem"], bisector.disable_subsystem

    def disable_subsystem(backend: str, subsystem: str, debug_info: Any = None) -> Any:
        number = counts[subsystem]
        is_disabled = original(backend, subsystem, debug_info)
        if counts[subsystem] > number:
            with contextlib.suppress(Exception):  # A job that runs elsewhere may have no such file.
                _note(subsystem, number, debug_info, announces)
        return is_disabled

    bisector.disable_subsystem = staticmethod(disable_subsystem)
    return lambda: setattr(bisector, "disable_subsystem", own)


def _note(subsystem: str, number: int, debug_info: Any, announces: bool) -> None:
    name = place = ""
    if str(number) == os.environ.get("TORCH_BISECT_MAX"):
        name, place = (" ".join(text.split()) for text in _describe(debug_info))
        if announces:
            where = f", at {place}" if place else ""
            notices.show(f"tv-check: bisect: number {number} of {subsystem} is {name}{where}")
    with open(os.environ["TV_CHECK_BISECT_LOG"], "a", encoding="utf-8") as log:
        log.write(f"{number}\t{name}\t{place}\n")


def _describe(debug_info: Any) -> tuple[str, str]:
    from ..claims import origins

    # PyTorch's own words give a lowering's node, but not its operator.
    asked_about = sys._getframe(3).f_locals
    subject = asked_about.get("op") or getattr(asked_about.get("n"), "target", None)
    name = str(subject or (debug_info() if debug_info else ""))
    if subject is None:
        return name, ""
    stack = origins.current("inductor").stack
    users = [frame for frame in stack if not frame.file.startswith(origins.TORCH_FOLDER)]
    return name, f"{users[-1].file}:{users[-1].line}" if users else ""
