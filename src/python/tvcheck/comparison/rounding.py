"""Moves an operator's results at random, by a few times the error that eager itself makes."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import torch
from torch.utils import _pytree as pytree

from .screening import plain_tensors

# Another formula gives another last digit, even where eager's own result is exact.
_NEVER_EXACT = re.compile(
    r"div|mean|pow|sqrt|norm|var|std|softmax|log|exp|recip|avg|linspace|upsample"
)
_ACCUMULATES = re.compile(r"sum|mean|var|std|norm|prod|softmax|dot|mm$|loss")
_PROBABILITIES = ("sigmoid", "_softmax")
_MOVES = re.compile(r"clone|copy|cat|stack|view|index|gather|where|fill|pad")
# How many times eager's own error a result is moved by, at most.
_FOR_SINGLE, _FOR_HALF = 16.0, 3.0
_SINGLE_ROUNDOFF = 2.0**-24
# Summing n terms one after another costs about n roundings divided by this.
_TERMS_PER_ROUNDING = 128
_LONG_SUM = 4096
ORDINARY = 1e15  # Larger magnitudes are a mask's, and say nothing of a tensor's scale.


class Shaker:
    """Numbers 2k and 2k + 1 err in opposite directions, so one of them crosses a near threshold."""

    def __init__(self, number: int) -> None:
        self._seed, self._sign = number // 2, (-1) ** number
        self._generators: dict[torch.device, torch.Generator] = {}

    def shake_input(self, tensor: torch.Tensor) -> None:
        """Whole numbers, such as a mask's, are exact in every formula."""
        if is_inexact(tensor) and not _are_whole(tensor):
            self._shake(tensor.data, None, 0.0)

    def shake_result(
        self, name: str, result: torch.Tensor, precise: torch.Tensor | None, operands: Any
    ) -> None:
        if not is_inexact(result) or not result.numel():
            return
        terms = _terms_summed(result, plain_tensors(operands)) if _ACCUMULATES.search(name) else 0
        if precise is not None and precise.size() != result.size():
            precise = None
        if result.dtype in (torch.float64, torch.complex128):  # Nothing is wider.
            is_exact = _are_whole(result) or _MOVES.search(name) is not None
        else:
            is_exact = _are_whole(result) if precise is None else _equal(result, precise)
        if not is_exact or terms >= _LONG_SUM or _NEVER_EXACT.search(name):
            self._shake(result, precise, terms / _TERMS_PER_ROUNDING)
            if name in _PROBABILITIES and not result.is_complex():  # A loss refuses any others.
                result.clamp_(0, 1)

    def _shake(self, result: torch.Tensor, precise: torch.Tensor | None, roundings: float) -> None:
        wide = result.to(_wider(result.dtype))
        size = wide.abs().nan_to_num(0.0, 0.0, 0.0)
        limits = torch.finfo(result.dtype)
        error = size * (limits.eps / 2)
        if roundings:
            roundoff = min(limits.eps / 2, _SINGLE_ROUNDOFF)
            error += (size + _root_mean_square(size)) * roundoff * roundings
        if precise is not None:
            own = (wide - precise).abs().nan_to_num(0.0, 0.0, 0.0).to(error.dtype)
            error += own + (own > 0).to(error.dtype) * (limits.smallest_normal * limits.eps)
            error += _root_mean_square(own) * (size > 0)
            wide = wide.where(wide.isfinite() | ~precise.isfinite(), math.nan)  # an overflow
        amplitude = (_FOR_HALF if limits.bits <= 16 else _FOR_SINGLE) * self._sign
        shaken = wide + self._noise(result) * error * amplitude
        if not result.is_complex():
            shaken = shaken.where(~wide.isfinite(), shaken.clamp(limits.min, limits.max))
        with suppress(RuntimeError):  # An expanded tensor cannot be written to.
            result.copy_(shaken)

    def _noise(self, like: torch.Tensor) -> torch.Tensor:
        if (device := like.device) not in self._generators:
            self._generators[device] = torch.Generator(device).manual_seed(self._seed)
        generator = self._generators[device]
        return torch.rand(like.size(), generator=generator, device=device) * 2 - 1


def written_arguments(func: Any, args: Any, kwargs: Any) -> Iterator[Any]:
    for place, each in enumerate(func._schema.arguments):
        if each.alias_info is not None and each.alias_info.is_write:
            yield args[place] if place < len(args) else kwargs.get(each.name)


def precisely(func: Any, args: Any, kwargs: Any) -> list[torch.Tensor]:
    """What the operator returns and writes when its floats are wider. Empty if it cannot."""
    dtypes = [x.dtype for x in plain_tensors((args, kwargs)) if is_inexact(x)]
    if kwargs.get("dtype") is not None and kwargs["dtype"].is_floating_point:
        dtypes.append(kwargs["dtype"])
    if not dtypes:
        return []
    is_single = any(each.itemsize > 2 for each in dtypes)

    def widen(value: Any) -> Any:
        dtype = value.dtype if isinstance(value, torch.Tensor) else value
        if isinstance(dtype, torch.dtype) and (dtype.is_floating_point or dtype.is_complex):
            dtype = _wider(torch.float32 if is_single and not dtype.is_complex else dtype)
        return value.to(dtype, copy=True) if isinstance(value, torch.Tensor) else dtype

    try:
        args, kwargs = pytree.tree_map(widen, (args, kwargs))
        return plain_tensors([func(*args, **kwargs), *written_arguments(func, args, kwargs)])
    except Exception:
        return []


def is_inexact(tensor: torch.Tensor) -> bool:
    return bool(tensor.is_floating_point() or tensor.is_complex())


def _are_whole(tensor: torch.Tensor) -> bool:
    wide = tensor.to(_wider(tensor.dtype))
    return not tensor.is_complex() and torch.equal(wide, wide.round())


def _equal(result: torch.Tensor, precise: torch.Tensor) -> bool:
    return bool(((result.to(precise.dtype) == precise) | precise.isnan()).all())


def _wider(dtype: torch.dtype) -> torch.dtype:
    if dtype.is_complex:
        return torch.complex128
    return torch.float32 if dtype.itemsize <= 2 else torch.float64


def _root_mean_square(magnitudes: torch.Tensor) -> torch.Tensor:
    return magnitudes.where(magnitudes < ORDINARY, 0).square().mean().sqrt()


def _terms_summed(result: torch.Tensor, operands: Sequence[torch.Tensor]) -> int:
    return max((max(x.numel() // result.numel(), *x.size(), 1) for x in operands), default=0)
