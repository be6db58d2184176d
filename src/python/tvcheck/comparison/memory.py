"""How much memory a comparison would take, and how much it may."""

import math
import os
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch

from ..claims import scalars
from ..dump.entry import storage_key
from . import copies, screening
from .captured import Captured, Numbers
from .subject import Subject

TOO_MUCH = "a run that needs more memory than TV_CHECK_COMPARE_MEMORY allows"
_MOST_ON_HOST = 8 << 30


class Need(NamedTuple):
    """In bytes."""

    peak: int
    computed: int  # all the values of the graph together, which stands for its work


def allowed(accelerators: Sequence[torch.device]) -> int:
    """A quarter of the host's, or half of what an accelerator has free."""
    limits = [min(_MOST_ON_HOST, os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 4)]
    devices = map(torch.get_device_module, accelerators)
    free = [
        x.mem_get_info(at)[0] // 2
        for x, at in zip(devices, accelerators, strict=True)
        if hasattr(x, "mem_get_info")
    ]
    return int(min(free or limits))


def needed(subject: Subject, inputs: Sequence[Any]) -> Need:
    """An estimate, from the sizes that the shape rules give."""
    total = 2 * copies.bytes_needed(inputs, subject.restrides, subject.shared)
    trained = [x for x in inputs if isinstance(x, torch.Tensor) and x.requires_grad]
    is_training = bool(trained) and subject.modes.has_grad
    if is_training:
        total += 2 * sum(each.numel() * each.element_size() for each in trained)
    if subject.graph is None:
        return Need(total, 0)
    total += copies.bytes_needed(list(subject.graph.copied.values()), subject.restrides, ())
    sizes = _bytes_by_storage(subject.graph, inputs)
    returned = sum(sizes.get(_storage(node), 0) for node in subject.graph.result_nodes())
    computed, scores = sum(sizes.values()), _attention_scores(subject.graph, inputs)
    # Autograd keeps nearly every value. Without it, a few are alive at a time.
    alive = computed if is_training else 4 * max(sizes.values(), default=0)
    return Need(total + 2 * returned + alive + scores, computed + scores)


def _attention_scores(graph: Captured, inputs: Sequence[Any]) -> int:
    """Run eagerly, flex attention keeps several float32 copies of all its scores."""
    numbers, total = Numbers(graph.placeholders, inputs), 0
    for node in graph.nodes:
        if screening.name_of(node).endswith("flex_attention"):
            query, key = (numbers.of(scalars.example_value(x).size()) for x in node.args[:2])
            total += 16 * math.prod(query[:-1]) * key[-2]
    return total


def _storage(node: Any) -> int | None:
    value = scalars.example_value(node) if isinstance(node, torch.fx.Node) else None
    return storage_key(value) if isinstance(value, torch.Tensor) else None


def _bytes_by_storage(graph: Captured, inputs: Sequence[Any]) -> dict[int | None, int]:
    numbers = Numbers(graph.placeholders, inputs)
    sizes: dict[int | None, int] = {None: 0}
    for node in graph.nodes:
        if (key := _storage(node)) not in sizes:
            value = scalars.example_value(node)
            is_new = node.op.startswith("call_") and not value.is_nested
            sizes[key] = math.prod(numbers.of(value.size())) * value.element_size() if is_new else 0
    return sizes
