"""Puts each hook of the table in place when PyTorch has imported its module."""

import functools
import os
import sys
import threading
from types import ModuleType

from . import imports, table
from .targets import Target
from .wrappers import Patch

PATCHES = [Patch(hook) for hook in table.HOOKS]
_TARGETS = [
    Target([patch for patch in PATCHES if patch.hook.target == target])
    for target in dict.fromkeys(hook.target for hook in table.HOOKS)
]
_installing = threading.RLock()
os.register_at_fork(
    before=_installing.acquire,
    after_in_parent=_installing.release,
    after_in_child=_installing.release,
)
_active = False
_exists = functools.cache(imports.exists)


def is_active() -> bool:
    return _active


def activate() -> None:
    global _active
    if not _active:
        _active = True
        imports.after(dict.fromkeys(target.module for target in _TARGETS), _install)


def deactivate() -> None:
    global _active
    with _installing:
        _active = False
        imports.cancel(_install)
        for target in _TARGETS:
            target.remove()


def refresh() -> None:
    """As a compile begins: see to the hooks that others have replaced, or that have no module."""
    imports.catch_up()
    with _installing:
        for target in _TARGETS if _active else ():
            if (module := sys.modules.get(target.module)) is None:
                if not _exists(target.module):
                    target.give_up("this PyTorch has no such module")
            elif not target.is_in_place() and not _is_half_loaded(module):
                target.install(module)


def missing() -> list[Patch]:
    return [patch for patch in PATCHES if patch.trouble is not None]


def loses_claims() -> bool:
    return any(patch.hook.loss.bears_on_verdicts for patch in missing())


def _is_half_loaded(module: ModuleType) -> bool:
    return getattr(module.__spec__, "_initializing", False)


def _install(module: ModuleType) -> None:
    with _installing:
        for target in _TARGETS:
            if _active and target.module == module.__name__:
                target.install(module)
