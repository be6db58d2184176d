"""Puts the wrappers of one target in place, and takes them off again."""

import inspect
import sys
from types import ModuleType
from typing import Any

from ..runner import notices
from . import wrappers
from .wrappers import Patch

_INHERITED = object()


class Target:
    def __init__(self, patches: list[Patch]) -> None:
        self.patches = patches
        self.module = patches[0].hook.module
        self._path = patches[0].hook.target.partition(":")[2].split(".")
        self._owner: Any = None
        self._name = ""
        self._replaced: Any = None  # what the owner held before
        self._placed: Any = None

    def is_in_place(self) -> bool:
        """False once somebody has put a function there that need not lead to ours."""
        if self._owner is None:
            return False
        held = vars(self._owner).get(self._name, _INHERITED)
        ours = _function(self._placed)
        return held is self._placed or (
            inspect.unwrap(_function(held), stop=lambda each: each is ours) is ours
        )

    def install(self, module: ModuleType) -> None:
        self.remove()
        try:
            owner: Any = module
            for names in self._path[:-1]:
                owner = getattr(owner, _existing(owner, names))
            name = _existing(owner, self._path[-1])
        except AttributeError as error:
            self.give_up(str(error))
            return
        held = inspect.getattr_static(owner, name)
        function = _function(held)
        # Somebody may have put back a wrapper of ours that has since been retired.
        while wrappers.is_ours(function):
            function = function.__wrapped__
        for patch in self.patches:
            try:
                function, patch.trouble = wrappers.wrap(patch, function), None
            except (TypeError, ValueError) as error:
                patch.trouble = str(error)
            except Exception as error:
                patch.trouble = notices.describe(error)
        is_descriptor = isinstance(held, (staticmethod, classmethod))
        self._owner, self._name = owner, name
        self._replaced = vars(owner).get(name, _INHERITED)
        self._placed = type(held)(function) if is_descriptor else function
        self._swap(self._replaced, self._placed)

    def give_up(self, trouble: str) -> None:
        for patch in self.patches:
            patch.trouble = None if patch.hook.optional else trouble

    def remove(self) -> None:
        """Another's wrapper around ours stays. Ours then only pass calls on."""
        for patch in self.patches:
            patch.wrapper = None
        if self._owner is not None:
            self._swap(self._placed, self._replaced)
            self._owner = None

    def _swap(self, old: Any, new: Any) -> None:
        holders = [self._owner]
        # Other modules of PyTorch import a function by name.
        if isinstance(self._owner, ModuleType) and getattr(old, "__module__", "") == self.module:
            holders += (each for name, each in sys.modules.copy().items() if name[:6] == "torch.")
        for holder in holders:
            if getattr(holder, "__dict__", {}).get(self._name, _INHERITED) is old:
                if new is _INHERITED:
                    delattr(holder, self._name)
                else:
                    setattr(holder, self._name, new)


def _existing(owner: Any, names: str) -> str:
    for name in names.split("|"):
        if hasattr(owner, name):
            return name
    raise AttributeError("this PyTorch has no such function")


def _function(held: Any) -> Any:
    return held.__func__ if isinstance(held, (staticmethod, classmethod)) else held
