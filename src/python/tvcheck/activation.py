"""Puts each group of hooks in place when PyTorch imports the module that it needs.

`import torch` loads neither sympy nor the compiler, and a program that never compiles should not
pay for them.
"""

import importlib
import sys
import threading
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from . import notices, patches

# The module of PyTorch to wait for, and the modules under `hooks` to install once it has run.
_HOOKS = {
    "torch.fx.experimental.symbolic_shapes": ("arithmetic", "decisions"),
    "torch._dynamo": ("dynamo", "recompiles"),
    "torch._functorch._aot_autograd.runtime_wrappers": ("backward",),
    "torch._functorch._aot_autograd.autograd_cache": ("autograd_cache",),
    "torch._inductor.compile_fx": ("inductor", "loops", "printed_code", "graph_cache"),
    "torch._inductor.codegen.simd": ("index_width",),
    "torch.export._trace": ("export",),
}


class _ImportWatcher(threading.local):
    """A `sys.meta_path` finder that leaves the finding to the others.

    PyTorch's modules import each other in circles, so hooks wait until the outermost is done.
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
                    spec.loader = _InstallingLoader(spec.loader)
                return spec  # type: ignore[no-any-return]
        return None


class _InstallingLoader:
    def __init__(self, loader: Any) -> None:
        self._loader = loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        _watcher.depth += 1
        try:
            self._loader.exec_module(module)
            _install_what_is_ready()
        finally:
            _watcher.depth -= 1


_watcher = _ImportWatcher()
_waiting: list[str] = []


def activate() -> None:
    if _watcher not in sys.meta_path:
        sys.meta_path.insert(0, _watcher)
        _waiting[:] = _HOOKS
        _install_what_is_ready()


def deactivate() -> None:
    if _watcher in sys.meta_path:
        sys.meta_path.remove(_watcher)
    _waiting.clear()
    patches.remove_all()


def _install_what_is_ready() -> None:
    _watcher.depth += 1
    try:
        while ready := next((name for name in _waiting if name in sys.modules), None):
            _waiting.remove(ready)
            for name in _HOOKS[ready]:
                importlib.import_module(f"{__package__}.hooks.{name}").install(sys.modules[ready])
    except Exception as error:
        # With some hooks missing, a graph would pass on a part of its claims.
        deactivate()
        version = getattr(sys.modules.get("torch"), "__version__", "")
        notices.warn(
            f"graphs go unchecked: PyTorch {version} is not supported ({notices.describe(error)})"
        )
    finally:
        _watcher.depth -= 1
