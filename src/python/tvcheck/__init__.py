"""Translation validation for torch.compile and torch.export, switched on by TV_CHECK.

Only the names in `__all__` are public. Every `import torch` imports this file, so it imports
nothing more until TV_CHECK asks for it.
"""

import os

__all__ = ["TranslationValidationError", "autoload"]


class TranslationValidationError(AssertionError):
    """A compiled graph failed validation. The message is the report of `tv-check`.

    Dynamo lets an AssertionError through intact, and wraps other exceptions in its own.
    """


def autoload() -> None:
    """Start validating if TV_CHECK is set. `import torch` calls this; a second call is harmless."""
    if os.environ.get("TV_CHECK", "") not in ("", "0"):
        from .activation import activate

        activate()
