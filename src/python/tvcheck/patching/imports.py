"""Puts off work until PyTorch has imported the module that it needs.

`import torch` loads neither sympy nor the compiler, and a program that never compiles should not
pay for them. An action runs in the importing thread as soon as its own module has run, while
others may be half loaded, so it should import nothing more of PyTorch.
"""

import contextlib
import importlib
import sys
import threading
from collections.abc import Callable, Iterable, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

from . import untraced

Action = Callable[[ModuleType], None]


class _ImportWatcher(threading.local):
    """A `sys.meta_path` finder that leaves the finding to the others."""

    is_finding = False

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in _waiting or self.is_finding:
            return None
        # Not `importlib.util.find_spec`: under the import lock it may wait for another thread.
        finders = (each for each in sys.meta_path if hasattr(each, "find_spec"))
        self.is_finding = True
        try:
            spec = next(
                filter(None, (each.find_spec(name, path, target) for each in finders)), None
            )
        finally:
            self.is_finding = False
        if spec is not None and spec.loader is not None:
            spec.loader = _ActingLoader(spec.loader)  # type: ignore[assignment]
        return spec


class _ActingLoader:
    def __init__(self, loader: Any) -> None:
        self._loader = loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        _act(module.__spec__.name)


_watcher = _ImportWatcher()
_waiting: dict[str, list[Action]] = {}


def after(modules: Iterable[str], action: Action) -> None:
    """Call `action` with each of the modules once it has run, which may be now."""
    if _watcher not in sys.meta_path:
        sys.meta_path.insert(0, _watcher)
    for name in modules:
        _waiting.setdefault(name, []).append(action)
    catch_up()


def catch_up() -> None:
    """Act on the modules whose import began before the wait, or went past the watcher."""
    for name in list(_waiting):
        if (module := sys.modules.get(name)) is not None:
            if name != "torch" and getattr(module.__spec__, "_initializing", False):
                with contextlib.suppress(ImportError):
                    importlib.import_module(name)  # waits for the thread that is running it
            _act(name)


def cancel(action: Action) -> None:
    for name, actions in list(_waiting.items()):
        actions[:] = [each for each in actions if each is not action]
        if not actions:
            _waiting.pop(name, None)
    if not _waiting and _watcher in sys.meta_path:
        sys.meta_path.remove(_watcher)


def exists(name: str) -> bool:
    """Whether PyTorch has the module, found without importing anything."""
    path = sys.modules["torch"].__path__
    for part in name.split(".")[1:]:
        if (spec := PathFinder.find_spec(part, path)) is None:
            return False
        path = list(spec.submodule_search_locations or ())
    return True


def _act(name: str) -> None:
    untraced.mark(_ImportWatcher.find_spec, _ActingLoader.__getattr__, _ActingLoader.exec_module)
    for action in _waiting.pop(name, ()):
        action(sys.modules[name])
