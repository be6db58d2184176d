"""Puts off work until PyTorch has imported the module that it needs.

`import torch` loads neither sympy nor the compiler, and a program that never compiles should not
pay for them.
"""

import sys
import threading
from collections.abc import Callable, Iterable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

Action = Callable[[ModuleType], None]


class _ImportWatcher(threading.local):
    """A `sys.meta_path` finder that leaves the finding to the others.

    PyTorch's modules import each other in circles, so actions wait until the outermost is done.
    """

    depth = 0

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not name.startswith("torch.") or self.depth > 0 or not _waiting:
            return None
        for finder in sys.meta_path:
            find = None if finder is self else getattr(finder, "find_spec", None)
            if find is not None and (spec := find(name, path, target)) is not None:
                if spec.loader is not None:
                    spec.loader = _ActingLoader(spec.loader)
                return spec  # type: ignore[no-any-return]
        return None


class _ActingLoader:
    def __init__(self, loader: Any) -> None:
        self._loader = loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        _watcher.depth += 1
        try:
            self._loader.exec_module(module)
            _act_on_what_is_ready()
        finally:
            _watcher.depth -= 1


_watcher = _ImportWatcher()
_waiting: list[tuple[str, Action]] = []


def after(modules: Iterable[str], action: Action) -> None:
    """Call `action` with each of the modules once it has run, which may be now."""
    if _watcher not in sys.meta_path:
        sys.meta_path.insert(0, _watcher)
    _waiting.extend((name, action) for name in modules)
    _act_on_what_is_ready()


def cancel(action: Action) -> None:
    _waiting[:] = [each for each in _waiting if each[1] is not action]
    if not _waiting and _watcher in sys.meta_path:
        sys.meta_path.remove(_watcher)


def _act_on_what_is_ready() -> None:
    _watcher.depth += 1
    try:
        while ready := next((each for each in _waiting if each[0] in sys.modules), None):
            _waiting.remove(ready)
            name, action = ready
            action(sys.modules[name])
    finally:
        _watcher.depth -= 1
