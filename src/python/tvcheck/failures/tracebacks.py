"""Reads an exception's causes and frames, and takes our own frames out of them."""

import os
import traceback
from types import FrameType

from ..claims.origins import ADAPTER_FOLDER, TORCH_FOLDER, Frame

_STANDARD_LIBRARY = os.path.dirname(os.__file__)


def causes(error: BaseException, earlier: BaseException | None) -> list[BaseException]:
    """`error` and what led to it, hidden causes too, as far back as `earlier`."""
    found = [error]
    for each in found:
        for cause in (vars(each).get("inner_exception"), each.__cause__, each.__context__):
            is_new = cause is not earlier and not any(cause is known for known in found)
            if isinstance(cause, BaseException) and is_new:
                found.append(cause)
    return found


def frames(errors: list[BaseException]) -> list[FrameType]:
    """Innermost first."""
    outermost_first = (
        frame for each in errors for frame, _ in traceback.walk_tb(each.__traceback__)
    )
    return list(dict.fromkeys(outermost_first))[::-1]


def is_users(file: str) -> bool:
    in_library = file.startswith(_STANDARD_LIBRARY) and "-packages" not in file
    return not (in_library or file.startswith((TORCH_FOLDER, ADAPTER_FOLDER, "<frozen", "<eval_")))


def user_stack(error: BaseException) -> tuple[Frame, ...]:
    """The user's frames that ran as plain Python, outermost first."""
    return tuple(
        Frame(frame.f_code.co_filename, line, frame.f_code.co_name)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if is_users(frame.f_code.co_filename)
    )


def hide_hooks(errors: list[BaseException]) -> None:
    """Leave the tracebacks as they would be without our wrappers."""
    for error in errors:
        kept, entry = [], error.__traceback__
        while entry is not None:
            if not entry.tb_frame.f_code.co_filename.startswith(ADAPTER_FOLDER):
                kept.append(entry)
            entry = entry.tb_next
        for outer, inner in zip(kept, [*kept[1:], None], strict=False):
            outer.tb_next = inner
        error.__traceback__ = kept[0] if kept else None
