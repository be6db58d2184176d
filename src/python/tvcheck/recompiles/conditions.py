"""What a graph was compiled for, other than its shapes: integers, flags, dtypes and marks."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch

from ..patching import versions
from . import guard_tree
from .guard_tree import Leaf
from .record import Json

_INTEGER = re.compile(r"-?\d{1,15}")
_SUBMODULES = re.compile(r"(\._modules\[[^\]]*\])+")
_ADDRESS = re.compile(r" at 0x[0-9a-f]+")
_SINGLETONS = {"TRUE_MATCH": "True", "FALSE_MATCH": "False", "NONE_MATCH": "None"}
_LONGEST_VALUE = 80
# The attributes that Dynamo's functions leave on a tensor.
_MARKS = {
    "_dynamo_dynamic_indices": "mark_dynamic",
    "_dynamo_weak_dynamic_indices": "maybe_mark_dynamic",
    "_dynamo_unbacked_indices": "mark_unbacked",
    "_dynamo_static_indices": "mark_static",
}


def integer_constants(leaves: Iterable[Leaf]) -> dict[str, int]:
    """The Python integers that the graph is specialised for, such as an argument `n == 3`."""
    values = ((leaf.source, _compared_value(leaf)) for leaf in leaves)
    return {source: int(text) for source, text in values if text and _INTEGER.fullmatch(text)}


def settings(leaves: Iterable[Leaf]) -> list[Json]:
    """The guarded values that mean the same in another process.

    A model guards thousands, so those of its submodules are gathered by their last name.
    """
    found: defaultdict[str, set[str]] = defaultdict(set)
    found["torch.is_grad_enabled()"].add(str(torch.is_grad_enabled()))
    for device in ("cpu", "cuda"):
        dtype = torch.is_autocast_enabled(device) and torch.get_autocast_dtype(device)
        found[f"torch.autocast('{device}')"].add(str(dtype))
    for leaf in leaves:
        if (value := _setting(leaf)) is not None:
            source = f"len({leaf.source})" if leaf.kind == "LENGTH_CHECK" else leaf.source
            found[_SUBMODULES.sub(".*", source)].add(value)
    return [{"source": key, "value": _shortened(values)} for key, values in found.items()]


def _compared_value(leaf: Leaf) -> str | None:
    prefix = f"{leaf.source} == "
    is_comparison = leaf.kind == "EQUALS_MATCH" and leaf.code.startswith(prefix)
    return leaf.code.removeprefix(prefix) if is_comparison else None


def _setting(leaf: Leaf) -> str | None:
    if leaf.kind in _SINGLETONS:
        return _SINGLETONS[leaf.kind]
    if leaf.kind == "LENGTH_CHECK":
        return leaf.code.rpartition(" == ")[2] if " == " in leaf.code else "0"
    if tensor := guard_tree.tensor_guard(leaf):
        is_weight = "._parameters[" in leaf.source or "._buffers[" in leaf.source
        shape = f"[{', '.join(tensor.sizes)}]" if is_weight else f"{len(tensor.sizes)}-d"
        return f"{shape} {tensor.dtype} on {tensor.device}, requires_grad={tensor.requires_grad}"
    text = _compared_value(leaf)
    return None if text is None or _INTEGER.fullmatch(text) else _ADDRESS.sub("", text)


def _shortened(values: set[str]) -> str:
    text = " | ".join(sorted(values))
    if len(text) <= _LONGEST_VALUE:
        return text
    digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]
    return f"{text[: _LONGEST_VALUE - 20]}... ({digest})"


def dynamism() -> str:
    """What `torch.compile(dynamic=...)` came to."""
    config = torch._dynamo.config
    if not config.assume_static_by_default:
        return "dynamic"
    return "automatic" if config.automatic_dynamic_shapes else "static"


def marks(shape_env: Any, scope: guard_tree.Scope) -> list[Json]:
    """The sizes that the caller marked."""
    found = []
    for tracked in shape_env.tracked_fakes or ():
        name = versions.source_name(tracked.source)
        if isinstance(tracked.fake, torch.Tensor) and "._parameters[" not in name:
            attributes = getattr(scope.value(name), "__dict__", {})
            found += [
                {"source": f"{name}.size()[{index}]", "by": function}
                for attribute, function in _MARKS.items()
                for index in sorted(attributes.get(attribute) or ())
            ]
    return found
