"""Tensors of other sizes, filled so that a misplaced element shows and an index stays in range."""

import math
import weakref
from collections.abc import Mapping, Sequence
from typing import Any

import torch

from . import copies, memory, screening
from .copies import Layout
from .subject import LeftOutError, Subject

Model = Mapping[str, Any]
# Each is tried in turn until eager accepts the input.
INDEX_RANGES = ("as given", "within the least size", "zero")
_SAMPLED = 4096
_ORDINARY = 1e4  # Larger floats are a mask's.


def is_weight(source: str, tensor: Any) -> bool:
    return (
        isinstance(tensor, torch.nn.Parameter)
        or "._buffers[" in source
        or "._parameters[" in source
    )


def _layout_in(model: Model, source: str, tensor: torch.Tensor, is_dense: bool) -> Layout:
    traced = Layout.of(tensor)
    sizes = tuple(model.get(f"{source}.size()[{i}]", x) for i, x in enumerate(traced.sizes))
    strides = [model.get(f"{source}.stride()[{i}]", x) for i, x in enumerate(traced.strides)]
    if is_dense and sizes == traced.sizes:
        strides = list(traced.strides)
    elif is_dense:
        step = 1
        for dim in sorted(range(len(sizes)), key=lambda dim: (traced.strides[dim], -dim)):
            strides[dim], step = step, step * max(sizes[dim], 1)
    return Layout(sizes, tuple(strides), model.get(f"{source}.storage_offset()", traced.offset))


def numbers_of(source: str, value: Any) -> dict[str, int]:
    if not isinstance(value, torch.Tensor):
        return {source: value} if type(value) is int and abs(value) < 2**53 else {}
    return {
        **{f"{source}.size()[{i}]": x for i, x in enumerate(value.size())},
        **{f"{source}.stride()[{i}]": x for i, x in enumerate(value.stride())},
        f"{source}.storage_offset()": int(value.storage_offset()),
    }


def call(subject: Subject, model: Model, index_range: str, most_bytes: int) -> list[Any]:
    """The subject's call with the model's numbers. Weights that keep their shape stay."""
    inputs = [
        model.get(source, x) if type(x) is int else x
        for source, x in zip(subject.sources, subject.inputs, strict=False)
    ]
    layouts = {}
    for group in copies.by_storage(inputs):
        for place in group:
            source, tensor = subject.sources[place], inputs[place]
            layout = _layout_in(model, source, tensor, subject.takes_dense_inputs)
            stays = len(group) > 1 or is_weight(source, tensor) or place in subject.shared
            if layout != Layout.of(tensor) and len(group) > 1:
                raise LeftOutError("other sizes of inputs that share their memory")
            if min(*layout.sizes, *layout.strides, layout.offset, 0) < 0:
                raise LeftOutError("an input that no tensor can be")
            if layout != Layout.of(tensor) or not (stays or _carries_a_number(source, tensor)):
                layouts[place] = layout
    if sum(x.end * inputs[place].element_size() for place, x in layouts.items()) > most_bytes:
        raise LeftOutError(memory.TOO_MUCH)
    least = min((n for x in layouts.values() for n in x.sizes if n), default=1)
    limit = {"as given": None, "within the least size": least, "zero": 1}[index_range]
    for place, layout in layouts.items():
        inputs[place] = Likeness(inputs[place]).tensor(layout, place, limit)
    return inputs


def _carries_a_number(source: str, tensor: torch.Tensor) -> bool:
    """Dynamo passes a Python number so, and may have guarded its value."""
    return tensor.dim() == 0 and (tensor.is_cpu or "___as_tensor" in source)


def _sample_of(tensor: torch.Tensor) -> torch.Tensor:
    if tensor.is_contiguous() or tensor.numel() <= _SAMPLED:
        flat = tensor.flatten()
        return flat[:: max(1, len(flat) // _SAMPLED) | 1].to("cpu", copy=True)
    places = torch.arange(0, tensor.numel(), tensor.numel() // _SAMPLED | 1, device=tensor.device)
    return tensor[torch.unravel_index(places, tensor.size())].cpu()


class Likeness:
    """Enough of a tensor to make others like it, and to find it again while it lives."""

    def __init__(self, tensor: torch.Tensor) -> None:
        self._original = weakref.ref(tensor)
        self._layout = Layout.of(tensor)
        self._dtype, self._device = tensor.dtype, tensor.device
        self._flags = tensor.requires_grad, tensor.is_leaf
        self._bits = tensor.is_conj(), tensor.is_neg(), tensor.is_inference()
        self._sample = _sample_of(tensor.detach())

    def is_of(self, tensor: torch.Tensor) -> bool:
        return self._original() is tensor

    def again(self, seed: int) -> torch.Tensor:
        original = self._original()
        if (
            original is not None
            and Layout.of(original) == self._layout
            and original.requires_grad == self._flags[0]
            and original.untyped_storage().nbytes()
        ):
            return original
        return self.tensor(self._layout, seed, None)

    def tensor(self, layout: Layout, seed: int, index_limit: int | None) -> torch.Tensor:
        generator = torch.Generator().manual_seed(seed)
        is_conjugate, is_negated, is_inference = self._bits
        with torch.inference_mode(is_inference):
            if self._dtype.is_floating_point or self._dtype.is_complex:
                data = self._floats(layout.end, generator)
            else:
                data = self._integers(layout.end, generator, index_limit)
            if self._is_sorted():
                data = data.sort().values
            data = data.to(self._device, self._dtype)
            made = copies.over(data.untyped_storage(), layout, self._dtype)
        torch._C._set_conj(made, is_conjugate)
        torch._C._set_neg(made, is_negated)
        return copies.as_input(made, *self._flags)

    def _is_sorted(self) -> bool:
        """Boundaries and offsets have to be, and no operator checks it."""
        if self._dtype.is_complex or self._dtype == torch.bool or self._sample.numel() < 2:
            return False
        rows = self._sample.double()
        if rows.numel() == math.prod(self._layout.sizes) and self._layout.sizes[-1] > 1:
            rows = rows.view(-1, self._layout.sizes[-1])
        steps = rows.diff()
        return bool((steps >= 0).all() and (steps > 0).any())

    def _floats(self, count: int, generator: torch.Generator) -> torch.Tensor:
        if self._dtype.is_complex:
            return torch.randn(count, generator=generator, dtype=torch.complex128, device="cpu")
        sample = self._sample.double()
        ordinary = sample[sample.abs() < _ORDINARY]
        low, high = map(float, ordinary.aminmax()) if ordinary.numel() else (0.0, 0.0)
        if low == high:
            low, high = sorted((low / 2, low)) if low else (0.0, 1.0)
        return low + (high - low) * torch.rand(
            count, generator=generator, dtype=torch.float64, device="cpu"
        )

    def _integers(self, count: int, generator: torch.Generator, limit: int | None) -> torch.Tensor:
        sample = (
            self._sample.long()
            if self._sample.numel()
            else torch.zeros(1, dtype=torch.long, device="cpu")
        )
        chosen = sample[torch.randint(len(sample), (count,), generator=generator, device="cpu")]
        return chosen if limit is None or self._dtype == torch.bool else chosen % limit


def remembered(inputs: Sequence[Any], is_whole: bool) -> list[Any]:
    """Stands for a call without keeping its large tensors alive."""
    kept = list(inputs)
    for group in copies.by_storage(inputs):
        tensors = [inputs[place] for place in group]
        is_small = copies.bytes_needed(tensors, is_whole, ()) < screening.LARGE_BYTES
        if is_small and not isinstance(tensors[0], torch.nn.Parameter):
            stand_ins: Sequence[Any] = copies.of(tensors, is_whole).inputs
        elif len(group) > 1 and not all(isinstance(each, torch.nn.Parameter) for each in tensors):
            raise LeftOutError("the gradients of large inputs that share their memory")
        else:
            stand_ins = [Likeness(each) for each in tensors]
        for place, each in zip(group, stand_ins, strict=True):
            kept[place] = each
    return kept


def recalled(kept: Sequence[Any]) -> tuple[list[Any], bool]:
    """The call, and whether some of its data had to be made up."""
    inputs = [x.again(place) if isinstance(x, Likeness) else x for place, x in enumerate(kept)]
    return inputs, any(
        isinstance(x, Likeness) and not x.is_of(y) for x, y in zip(kept, inputs, strict=True)
    )
