"""Puts each group of hooks in place when PyTorch imports the module that it needs."""

import importlib
import sys
from types import ModuleType

from . import imports, notices, patches

# The module of PyTorch to wait for, and the modules under `hooks` to install once it has run.
_HOOKS = {
    "torch.fx.experimental.symbolic_shapes": ("arithmetic", "decisions"),
    "torch._dynamo": ("dynamo", "recompiles", "failures"),
    "torch._functorch._aot_autograd.runtime_wrappers": ("backward",),
    "torch._functorch._aot_autograd.autograd_cache": ("autograd_cache", "cache_lookups"),
    "torch._inductor.compile_fx": (
        "inductor",
        "loops",
        "printed_code",
        "graph_cache",
        "cache_lookups",
    ),
    "torch._inductor.codegen.simd": ("index_width",),
    "torch.export._trace": ("export",),
}
_active = False


def is_active() -> bool:
    return _active


def activate() -> None:
    global _active
    if not _active:
        _active = True
        imports.after(_HOOKS, _install)


def deactivate() -> None:
    global _active
    _active = False
    imports.cancel(_install)
    patches.remove_all()


def _install(module: ModuleType) -> None:
    try:
        for name in _HOOKS[module.__name__]:
            importlib.import_module(f"{__package__}.hooks.{name}").install(module)
    except Exception as error:
        # With some hooks missing, a graph would pass on a part of its claims.
        deactivate()
        version = getattr(sys.modules.get("torch"), "__version__", "")
        notices.warn(
            f"graphs go unchecked: PyTorch {version} is not supported ({notices.describe(error)})"
        )
