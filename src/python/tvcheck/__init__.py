"""Translation validation for torch.compile and torch.export, switched on by TV_CHECK.

Only the names in `__all__` are public. Every `import torch` imports this file, so it imports
nothing more until a variable asks for it.
"""

import importlib
import os
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .bisection.in_process import Bisection, bisect
    from .comparing import compare
    from .warming_up import WarmUp, warm_up
    from .watching import Graph, Run, validate

__all__ = [
    "Bisection",
    "Graph",
    "Run",
    "TranslationValidationError",
    "WarmUp",
    "autoload",
    "bisect",
    "compare",
    "validate",
    "warm_up",
]

# The module of each name that is imported at its first use.
_LAZY = {
    "Bisection": "bisection.in_process",
    "bisect": "bisection.in_process",
    "compare": "comparing",
    "Graph": "watching",
    "Run": "watching",
    "validate": "watching",
    "WarmUp": "warming_up",
    "warm_up": "warming_up",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_LAZY[name]}"), name)


class TranslationValidationError(AssertionError):
    """A compiled graph failed validation. The message is the report of `tv-check`.

    Dynamo lets an AssertionError through intact, and wraps other exceptions in its own.
    """


def autoload() -> None:
    """Start what the environment asks for. `import torch` calls this; a second call is harmless."""
    if os.environ.get("TV_CHECK", "") not in ("", "0"):
        from .patching.activation import activate
        from .runner.ledger import show_at_exit

        activate()
        show_at_exit()
    if os.environ.get("TV_CHECK_CANARY", "") not in ("", "0"):
        from .canary.start import start

        start()
    if os.environ.get("TV_CHECK_BISECT_LOG"):
        from .bisection.applications import list_in_job

        list_in_job()
