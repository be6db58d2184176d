"""Keeps Dynamo out of our frames.

It watches every call under a compiled function, such as those of a `backward()` there. To trace
ours would cost time, add graphs, and shift the ids of the user's own.
"""

import sys
from collections.abc import Callable
from typing import Any

from ..runner import notices


def mark(*functions: Callable[..., Any]) -> None:
    """Dynamo then skips these functions, and all that they call."""
    try:
        frames = sys.modules["torch"]._C._dynamo.eval_frame
        skip = frames._FrameAction.SKIP
        for function in functions:
            frames.set_code_exec_strategy(function.__code__, frames._FrameExecStrategy(skip, skip))
    except (AttributeError, TypeError) as error:
        notices.warn(f"Dynamo may trace tv-check's own code: {notices.describe(error)}")
