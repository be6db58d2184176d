"""Finds the inputs whose storage offset matters though the program never reads it.

No guard covers a static offset, and a kernel gets only a pointer past it.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import sympy
import torch

from ..claims import origins, scalars
from ..claims.origins import Origin
from ..claims.trace import Trace
from ..patching import versions
from .entry import Binding, Entry, storage_key

# The operators that take an offset into the storage, and its place among their arguments.
_STRIDED = {"as_strided": 3, "as_strided_": 3, "as_strided_copy": 3, "as_strided_scatter": 4}


class Use(NamedTuple):
    tensor: str  # its source
    is_overlap: bool  # or else it is restrided from an offset that the program gives
    origin: Origin


def uses_in(gm: Any, parts: set[str]) -> list[Use]:
    inputs: dict[int, list[Any]] = defaultdict(list)
    for node in gm.graph.find_nodes(op="placeholder"):
        if (key := _storage_of(node)) is not None and node.meta["grapharg"].source is not None:
            inputs[key].append(node)
    uses = [
        Use(_source(each), False, origins.of_node(node))
        for node in _restridings(gm)
        for each in inputs.get(_storage_of(node.args[0]) or 0, ())
    ]
    for group in inputs.values():
        for each in _overlapping(group) if len(group) > 1 else ():
            parts.add("overlap")
            uses.append(Use(_source(each), True, origins.of_node(next(iter(each.users), each))))
    return uses


def bind(trace: Trace, entry: Entry) -> None:
    has_merged_inputs = any(section.has_merged_inputs for section in trace.sections)
    has_kernels = any(section.asserts is not None for section in trace.sections)
    for use in trace.offset_uses:
        offset = entry.inputs.get(f"{use.tensor}.storage_offset()")
        if offset is None or not (has_merged_inputs if use.is_overlap else has_kernels):
            continue
        is_followed = offset.traced_as.free_symbols and versions.inductor_subtracts_input_offsets()
        if not use.is_overlap and not is_followed:
            offset = offset._replace(traced_as=sympy.S.Zero)
        entry.bindings.append(Binding(offset, use.origin))


def _source(placeholder: Any) -> str:
    return versions.source_name(placeholder.meta["grapharg"].source)


def _storage_of(node: Any) -> int | None:
    value = scalars.example_value(node) if isinstance(node, torch.fx.Node) else None
    return storage_key(value) if isinstance(value, torch.Tensor) else None


def _restridings(gm: Any) -> Iterator[Any]:
    for module in gm.modules():
        for node in module.graph.nodes if isinstance(module, torch.fx.GraphModule) else ():
            name = getattr(node.target, "__name__", str(node.target)).partition(".")[0]
            if name not in _STRIDED or not node.op.startswith("call_") or not node.args:
                continue
            offset = (*node.args[_STRIDED[name] :], node.kwargs.get("storage_offset"))[0]
            # A view that is only returned is made again from the real input.
            is_only_returned = name == "as_strided" and all(x.op == "output" for x in node.users)
            if offset is not None and not (is_only_returned and module is gm):
                yield node


def _overlapping(group: list[Any]) -> list[Any]:
    """Of inputs that share their storage, those that overlap, if any of them is written to."""
    fakes = [scalars.example_value(node) for node in group]
    if not any(fake.is_inference() or fake._version for fake in fakes):
        return []
    real = [node.meta["grapharg"].example for node in group]
    indices = torch._C._dynamo.guards.compute_overlapping_tensors(real, symbolic=False)
    return [group[index] for index in sorted(indices)]
