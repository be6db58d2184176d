"""Reads TV_CHECK_CANARY, and waits for Dynamo to be imported."""

import functools
import os
from types import ModuleType

from ..patching import imports
from ..runner import notices


@functools.cache
def start() -> None:
    mode = os.environ["TV_CHECK_CANARY"]
    if mode not in ("baseline", "1"):
        notices.warn(f"TV_CHECK_CANARY={mode} is none of 0, baseline, 1; nothing is measured")
        return

    def install(_: ModuleType) -> None:
        try:
            from . import calls

            calls.install(is_baseline=mode == "baseline")
        except Exception as error:
            notices.warn(f"the canary does not support this PyTorch ({notices.describe(error)})")

    imports.after(["torch._dynamo"], install)
