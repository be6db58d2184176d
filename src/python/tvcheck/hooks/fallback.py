"""Has Dynamo run a frame as plain Python once its graph is refuted."""

import weakref
from typing import Any

import torch

from ..patching import versions
from ..patching.handlers import Steps, around
from ..runner import fallback, settings


@around(lambda _: True if settings.read().mode == "fallback" else None)
def around_conversion(_: Any, converter: Any, frame: Any, frame_state: Any) -> Steps:
    if converter._export:
        return None
    try:
        with fallback.possible():
            yield
    except fallback.GivenUpError:
        return _own_code(frame, frame_state["_id"])
    return None


def _own_code(frame: Any, frame_id: int) -> Any:
    """A cache entry, since with `fullgraph=True` a frame that is only skipped is an error."""
    types = torch._dynamo.types
    guards = torch._dynamo.guards.GuardManagerWrapper()
    # All modules of `torch.nn` are entered through one function.
    if frame.f_code is torch._dynamo.external_utils.wrap_inline(len).__code__:
        wrapped = weakref.ref(frame.f_locals["fn"])
        versions.add_guard(
            guards.root.add_lambda_guard,
            lambda values: values["fn"] is wrapped(),
            ["another module than the one that runs eagerly"],
        )
    # Dynamo reads these to say why it compiles the same code again.
    guards.global_scope, guards.closure_vars = {"G": frame.f_globals}, {}
    torch._dynamo.utils.orig_code_map[frame.f_code] = frame.f_code
    guards.populate_diff_guard_manager()
    compiles = torch._dynamo.convert_frame.FRAME_COMPILE_COUNTER[frame_id]
    compile_id = torch._guards.CompileId(frame_id=frame_id, frame_compile_id=compiles - 1)
    # What it calls would be compiled piece by piece, and refuted again.
    strategy = types.FrameExecStrategy(types.FrameAction.DEFAULT, types.FrameAction.RUN_ONLY)
    return types.ConvertFrameReturn(
        strategy, guarded_code=types.GuardedCode(frame.f_code, guards, compile_id)
    )
