"""Copies of a call's tensors that keep their strides, offsets and shared memory."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import torch


class Layout(NamedTuple):
    sizes: tuple[int, ...]
    strides: tuple[int, ...]
    offset: int

    @classmethod
    def of(cls, tensor: torch.Tensor) -> "Layout":
        return cls(tuple(tensor.size()), tuple(tensor.stride()), int(tensor.storage_offset()))

    @property
    def end(self) -> int:
        """One past its last element in the storage."""
        if 0 in self.sizes:
            return self.offset
        reach = sum((size - 1) * step for size, step in zip(self.sizes, self.strides, strict=True))
        return self.offset + reach + 1


class Copies(NamedTuple):
    inputs: list[Any]
    # By the place of an input: the tensor that gets its gradient.
    leaves: dict[int, torch.Tensor]


def over(storage: Any, layout: Layout, dtype: torch.dtype) -> torch.Tensor:
    """A tensor that autograd does not take for a view."""
    empty = torch.empty(0, dtype=dtype, device=storage.device)
    return empty.set_(storage, layout.offset, layout.sizes, layout.strides)


def _alias(tensor: torch.Tensor, storage: Any) -> torch.Tensor:
    with torch._C._InferenceMode(tensor.is_inference()):
        alias = over(storage, Layout.of(tensor), tensor.dtype)
    torch._C._set_conj(alias, tensor.is_conj())
    torch._C._set_neg(alias, tensor.is_neg())
    return alias


class _Computed(torch.autograd.Function):
    """Makes a leaf an intermediate value, which a graph may write to."""

    @staticmethod
    def forward(_: Any, leaf: torch.Tensor) -> torch.Tensor:
        return _alias(leaf, leaf.untyped_storage())

    @staticmethod
    def backward(_: Any, *gradients: Any) -> Any:
        return gradients[0]


def as_input(alias: torch.Tensor, requires_grad: bool, is_leaf: bool) -> torch.Tensor:
    if not requires_grad and not alias.requires_grad:
        return alias
    with torch._C._InferenceMode(alias.is_inference()), torch.enable_grad():
        alias.requires_grad_(requires_grad)
        return alias if is_leaf or not requires_grad else _Computed.apply(alias)


def by_storage(inputs: Sequence[Any]) -> list[list[int]]:
    """The places of the tensors, grouped by the memory that they share."""
    groups = defaultdict(list)
    for place, each in enumerate(inputs):
        if isinstance(each, torch.Tensor):
            groups[each.untyped_storage()._cdata].append(place)
    return list(groups.values())


def _byte_range(tensors: Sequence[torch.Tensor], is_whole: bool) -> tuple[int, int]:
    if is_whole or len(tensors) > 1:
        return 0, tensors[0].untyped_storage().nbytes()
    layout, width = Layout.of(tensors[0]), tensors[0].element_size()
    return layout.offset * width, layout.end * width


def bytes_needed(inputs: Sequence[Any], is_whole: bool, shared: Collection[int]) -> int:
    total = 0
    for group in by_storage(inputs):
        if not all(place in shared for place in group):
            start, end = _byte_range([inputs[place] for place in group], is_whole)
            total += end - start if inputs[group[0]].is_cpu else end  # Untouched pages are free.
    return total


def of(inputs: Sequence[Any], is_whole: bool, shared: Collection[int] = ()) -> Copies:
    """With `is_whole`, the parts of a storage that lie outside its tensors are copied too."""
    made = Copies(list(inputs), {})
    for group in by_storage(inputs):
        tensors = [inputs[place] for place in group]
        storage = tensors[0].untyped_storage()
        if not all(place in shared for place in group):
            start, end = _byte_range(tensors, is_whole)
            original, storage = storage, torch.UntypedStorage(end, device=storage.device)
            span = Layout((end - start,), (1,), start)
            if end > start:
                over(storage, span, torch.uint8).copy_(over(original, span, torch.uint8))
        _rebuild(made, group, storage)
    return made


def _rebuild(made: Copies, group: list[int], storage: Any) -> None:
    """AOTAutograd rebuilds inputs that overlap from their base, so that has to be there."""
    twins: dict[int, torch.Tensor] = {}
    for place in group:
        tensor = made.inputs[place]
        root = tensor._base if len(group) > 1 and _is_plain_view(tensor) else tensor
        if id(root) not in twins:
            leaf = _alias(root, storage)
            twins[id(root)] = as_input(leaf, root.requires_grad, root.is_leaf)
            if root.requires_grad:
                made.leaves[place] = leaf
        if id(tensor) not in twins:
            with torch.set_grad_enabled(tensor.grad_fn is not None):
                twins[id(tensor)] = twins[id(root)].as_strided(*Layout.of(tensor))
        made.inputs[place] = twins[id(tensor)]


def _is_plain_view(tensor: torch.Tensor) -> bool:
    base = tensor._base
    return base is not None and all(
        read(base) == read(tensor)
        for read in (lambda x: x.dtype, lambda x: x.requires_grad, torch.is_conj, torch.is_neg)
    )


def computable(tensor: torch.Tensor) -> torch.Tensor:
    """Of floats. The narrow ones lack operators, and would round a difference."""
    if tensor.dtype == torch.complex32:
        return tensor.to(torch.complex64)
    return tensor.float() if tensor.element_size() <= 2 else tensor


def are_same(a: torch.Tensor, b: torch.Tensor) -> bool:
    if a.size() != b.size() or a.dtype != b.dtype:
        return False
    if a.dtype == torch.complex32 or (a.element_size() == 1 and a.is_floating_point()):
        a, b = computable(a), computable(b)
    return torch.equal(a, b) or bool(((a == b) | (a.isnan() & b.isnan())).all())


def have_same_layout(sizes: Sequence[int], a: Sequence[int], b: Sequence[int]) -> bool:
    return 0 in sizes or all(n == 1 or x == y for n, x, y in zip(sizes, a, b, strict=True))


def accelerators(inputs: Sequence[Any]) -> list[torch.device]:
    return list(
        {
            x.device: None
            for x in inputs
            if isinstance(x, torch.Tensor) and x.device.type not in ("cpu", "meta")
        }
    )
