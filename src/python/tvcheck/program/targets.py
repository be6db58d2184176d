"""The dotted name under which a script can reach a node's target."""

import functools
import importlib
from typing import Any

import torch

# A function that is in several goes by the first.
_NAMESPACES = (
    "operator",
    "math",
    "torch",
    "torch.nn.functional",
    "torch.linalg",
    "torch.fft",
    "torch.special",
    "torch._C._nn",
    "torch._C._functorch",
    "torch._C",
    "torch.amp.autocast_mode",
    "builtins",
)


def name_of(target: Any) -> str:
    if isinstance(target, str):
        return f"torch.Tensor.{target}"
    if isinstance(target, torch._ops.HigherOrderOperator):
        return f"torch.ops.higher_order.{target.name()}"
    if isinstance(target, (torch._ops.OpOverload, torch._ops.OpOverloadPacket)):
        return f"torch.ops.{target}"
    if (known := _known().get(id(target))) is not None:
        return known[0]
    name = getattr(target, "__name__", type(target).__name__)
    if getattr(torch.Tensor, name, None) is target:
        return f"torch.Tensor.{name}"
    return f"{getattr(target, '__module__', None) or 'unknown'}.{name}"


def is_builtin(name: str) -> bool:
    """Whether PyTorch or Python itself defines what `name_of` named."""
    if name.startswith("torch.ops."):
        return name.split(".")[2] in ("aten", "prims", "higher_order")
    return name.startswith(("torch.", "operator.", "math.", "builtins."))


@functools.cache
def _known() -> dict[int, tuple[str, Any]]:
    """Each entry holds its function, so that no other object can come to have its id."""
    names: dict[int, tuple[str, Any]] = {}
    for namespace in _NAMESPACES:
        members = vars(importlib.import_module(namespace)).items()
        for name, member in sorted(members, key=lambda item: item[0].startswith("_")):
            if callable(member):
                names.setdefault(id(member), (f"{namespace}.{name}", member))
    return names
