"""Runs an operator so that what it may choose among equals is chosen at random."""

from typing import Any

import torch

# Those that return positions, and the place of `dim` among their arguments.
_RANKING = {
    "argmax": 1, "argmin": 1, "max.dim": 1, "min.dim": 1, "median.dim": 1, "nanmedian.dim": 1,
    "mode": 1, "sort": 1, "sort.stable": None, "topk": 2, "kthvalue": 2,
}  # fmt: skip
# Those that write at indices, of which two may be the same.
_WRITING = ("index_put", "_index_put_impl", "_unsafe_index_put", "scatter.src", "index_copy", "put")
_UNPOOLING = {"max_unpool2d": -2, "max_unpool3d": -3}  # and their first spatial dimension


def broken(func: Any, args: Any, kwargs: Any, generator: torch.Generator) -> Any:
    is_aten = getattr(func, "namespace", "") == "aten"
    name = func.name().removeprefix("aten::") if is_aten else ""
    if name in _RANKING and not kwargs.get("stable") and args[0].dim() and args[0].numel():
        return _ranked(func, _RANKING[name], args, kwargs, generator)
    result = func(*args, **kwargs)
    plain = name.replace("_.", ".").removesuffix("_").removesuffix(".hacked_twin")
    if (
        plain in (*_WRITING, *_UNPOOLING)
        and (hits := _hits(plain, result, args, kwargs)) is not None
        and (hits > 1).any()
    ):
        other = ~result if result.dtype == torch.bool else result + 1 + result.abs()
        result.copy_(
            other.where(hits > 1, result)
            if not result.is_floating_point()
            else result.masked_fill(hits > 1, torch.nan)
        )
    return result


def _ranked(
    func: Any, place: int | None, args: Any, kwargs: Any, generator: torch.Generator
) -> Any:
    tensor, *rest = args
    dim = args[place] if place is not None and place < len(args) else kwargs.get("dim", -1)
    if func.name() in ("aten::argmax", "aten::argmin") and (len(args) < 2 or args[1] is None):
        order = torch.randperm(tensor.numel(), generator=generator, device="cpu").to(tensor.device)
        return torch.take(order, func(tensor.flatten()[order].view(tensor.size()), *rest, **kwargs))
    order = torch.randperm(tensor.size(dim), generator=generator, device="cpu").to(tensor.device)
    plain = func(*args, **kwargs)  # for its layout
    shuffled = func(tensor.index_select(dim, order), *rest, **kwargs)
    if isinstance(plain, torch.Tensor):
        return plain.copy_(torch.take(order, shuffled))
    is_unsorted = func.name() == "aten::topk" and len(args) > 4 and not args[4]
    values, positions = shuffled[0], torch.take(order, shuffled[1])
    if is_unsorted:
        mixed = torch.randperm(values.size(dim), generator=generator, device="cpu").to(
            values.device
        )
        values, positions = values.index_select(dim, mixed), positions.index_select(dim, mixed)
    return plain[0].copy_(values), plain[1].copy_(positions)


def _hits(name: str, result: torch.Tensor, args: Any, kwargs: Any) -> torch.Tensor | None:
    """How often each element is written, unless the writes add up."""
    zeros = torch.zeros(result.size(), dtype=torch.int32, device=result.device)
    if name in _UNPOOLING:
        flat, places = zeros.flatten(_UNPOOLING[name]), args[1].flatten(_UNPOOLING[name])
        return flat.scatter_add(-1, places, zeros.new_ones(places.size())).view(result.size())
    if name == "scatter.src":
        return zeros.scatter_add(args[1], args[2], zeros.new_ones(args[2].size()))
    if name == "index_copy":
        return zeros.index_add(args[1], args[2], zeros.new_ones(args[3].size()))
    if (*args[3:], kwargs.get("accumulate"))[0]:
        return None
    if name == "put":
        return zeros.put(args[1], zeros.new_ones(args[1].size()), True)
    return torch.ops.aten.index_put(zeros, args[1], zeros.new_ones(()), True)
