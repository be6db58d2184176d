"""Eager runs that differ from the plain one in just what PyTorch leaves open.

Results are rounded otherwise, ties fall differently, and new memory holds other garbage. What
changes from one such run to the next says nothing about the compiler.
"""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import torch
from torch.utils import _pytree as pytree
from torch.utils._python_dispatch import TorchDispatchMode

from . import modes, rounding, ties
from .screening import plain_tensors

_UNINITIALISED = re.compile(r"(new_)?empty(_like|_strided|_permuted)?$")
_WITH_SUBGRAPHS = ("cond", "while_loop", "invoke_subgraph", "scan", "map_impl")
_ASSERTS_ON_DEVICE = re.compile(
    r"index|gather|scatter|embedding|take|^put|loss|cross_entropy|multinomial|bernoulli|assert"
    r"|one_hot|repeat_interleave|unpool|bincount|poisson"
)
_DECIDED_BY_DATA = {torch.Tag.dynamic_output_shape, torch.Tag.data_dependent_output}
_COMPOSITE = torch._C.DispatchKey.CompositeImplicitAutograd
_GARBAGE = (math.nan, 1e4, -1e4, 0.0)


class Probe(TorchDispatchMode):
    supports_higher_order_operators = True

    def __init__(self, number: int, devices: Sequence[torch.device]) -> None:
        super().__init__()
        self._number, self._devices = number, devices
        self._shaker = rounding.Shaker(number)
        self._generator = torch.Generator().manual_seed(number)
        self._random: dict[int, Any] = {}  # storages, held so that no other gets their key
        self.has_random_sizes = False
        self.has_random_error = False

    def depends_on_chance(self, value: Any) -> bool:
        if self.has_random_sizes or not self._random:
            return self.has_random_sizes
        return any(_key(each) in self._random for each in plain_tensors(value))

    def shake_inputs(self, inputs: Sequence[Any], shared: frozenset[int]) -> None:
        seen = {_key(inputs[place]) for place in shared}
        with torch._C._DisableTorchDispatch(), torch.no_grad():
            for each in plain_tensors(inputs):
                if _key(each) not in seen:
                    seen.add(_key(each))
                    self._shaker.shake_input(each)

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if not isinstance(func, torch._ops.OpOverload):
            if func.name() in _WITH_SUBGRAPHS:
                args = [self._watching(each) if callable(each) else each for each in args]
            return self._run(func, func.name(), args, kwargs, [])
        if func.namespace == "aten" and torch._C._dispatch_has_kernel_for_dispatch_key(
            func.name(), _COMPOSITE
        ):
            with self:  # Under inference_mode it comes whole.
                return func._op_dk(_COMPOSITE, *args, **kwargs)
        if func.is_view or torch.Tag.inplace_view in func.tags:
            result = func(*args, **kwargs)
            if func.overloadpacket.__name__.startswith("resize"):  # What it adds is garbage.
                self._take_as_random(plain_tensors(result))
            return result
        written = plain_tensors(list(rounding.written_arguments(func, args, kwargs)))
        return self._run(func, func.overloadpacket.__name__, args, kwargs, written)

    def _run(self, func: Any, name: str, args: Any, kwargs: Any, written: list[Any]) -> Any:
        is_aten = func.namespace in ("aten", "prims")
        if self._devices and is_aten and _ASSERTS_ON_DEVICE.search(name):
            _rehearse(func, args, kwargs)
        may_draw = not is_aten or torch.Tag.nondeterministic_seeded in func.tags
        before = modes.random_states(self._devices) if may_draw else []
        is_random = self.depends_on_chance((args, kwargs))
        precise = [] if may_draw or is_random else rounding.precisely(func, args, kwargs)
        try:
            result = ties.broken(func, args, kwargs, self._generator)
        except Exception:
            self.has_random_error |= is_random
            raise
        results = [*plain_tensors(result), *written]
        if may_draw and not all(map(torch.equal, before, modes.random_states(self._devices))):
            is_random = True
        if is_random:
            self._take_as_random(results)
            self.has_random_sizes |= is_aten and _makes_a_size(func, args)
        elif is_aten and _UNINITIALISED.match(name):
            self._fill(results)
        else:
            # An operand that comes back as a result may be the job's own weight.
            done = {*map(_key, plain_tensors((args, kwargs)))} - {*map(_key, written)}
            references = precise if len(precise) == len(results) else [None] * len(results)
            for each, reference in dict(zip(results, references, strict=True)).items():
                if _key(each) not in done:
                    self._shaker.shake_result(name, each, reference, args)
        return result

    def _take_as_random(self, tensors: Sequence[torch.Tensor]) -> None:
        self._random |= {_key(each): each.untyped_storage() for each in tensors}

    def _watching(self, function: Any) -> Any:
        def run(*args: Any) -> Any:
            with self:
                return function(*args)

        return run

    def _fill(self, tensors: Sequence[torch.Tensor]) -> None:
        for each in tensors:
            kinds = _GARBAGE if rounding.is_inexact(each) else (0, 1)
            count = each.untyped_storage().nbytes() // each.element_size()
            each.as_strided((count,), (1,), 0).fill_(kinds[self._number % len(kinds)])


def _rehearse(func: Any, args: Any, kwargs: Any) -> None:
    """On the CPU a shaken value that is out of range raises. On a GPU it would end the job."""
    args, kwargs = pytree.tree_map_only(
        torch.Tensor, lambda x: x.to("cpu", copy=True), (args, kwargs)
    )
    with suppress(NotImplementedError):
        func(*args, **kwargs)


def _key(tensor: torch.Tensor) -> int:
    return int(tensor.untyped_storage()._cdata)


def _makes_a_size(func: Any, args: Any) -> bool:
    """`index` has the tag for its masks, but its other indices decide no size."""
    if func.overloadpacket is torch.ops.aten.index:
        return any(each.dtype == torch.bool for each in plain_tensors(args[1]))
    return not _DECIDED_BY_DATA.isdisjoint(func.tags)
