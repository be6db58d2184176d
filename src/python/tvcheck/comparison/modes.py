"""The state in which a graph is run, and keeping that run from the job's own state."""

import ctypes
import functools
import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

import torch
from torch.utils._python_dispatch import _disable_current_modes

from ..patching import wrappers

_M_PERTURB = -6
# glibc fills new blocks with the complement of this number's low byte. All ones make a NaN.
_FILL_WITH_ONES = 0x100


class Modes(NamedTuple):
    has_grad: bool
    is_inference: bool
    autocast: tuple[tuple[str, bool, torch.dtype], ...]
    is_deterministic: tuple[bool, bool]

    @classmethod
    def now(cls) -> "Modes":
        accelerator = torch.accelerator.current_accelerator()
        devices = ["cpu", *([accelerator.type] if accelerator else [])]
        return cls(
            torch.is_grad_enabled(),
            torch.is_inference_mode_enabled(),
            tuple((x, torch.is_autocast_enabled(x), torch.get_autocast_dtype(x)) for x in devices),
            (
                torch.are_deterministic_algorithms_enabled(),
                torch.is_deterministic_algorithms_warn_only_enabled(),
            ),
        )

    def _apply(self) -> None:
        torch._C._set_grad_enabled(self.has_grad)
        for device, is_on, dtype in self.autocast:
            torch.set_autocast_enabled(device, is_on)
            torch.set_autocast_dtype(device, dtype)
        is_on, only_warns = self.is_deterministic
        torch._C._set_deterministic_algorithms(is_on, warn_only=only_warns)

    @contextmanager
    def entered(self) -> Iterator[None]:
        """A graph may leave a mode changed, so each is put back."""
        before = Modes.now()
        with ExitStack() as stack:
            stack.callback(before._apply)
            if self.is_inference != before.is_inference:
                stack.enter_context(torch.inference_mode(self.is_inference))
            self._apply()
            yield


@contextmanager
def apart_from_job(devices: Sequence[torch.device]) -> Iterator[None]:
    """Within it no hook or mode is called, the job's or ours, and no random number is used up."""
    with ExitStack() as stack:
        stack.enter_context(wrappers.muted())
        stack.enter_context(warnings.catch_warnings())
        warnings.simplefilter("ignore")
        stack.enter_context(torch._guards.tracing(None))
        stack.enter_context(torch._guards.compile_context(None))
        stack.enter_context(_disable_current_modes())
        stack.enter_context(torch._C.DisableTorchFunction())
        stack.enter_context(torch.autograd.set_detect_anomaly(False))
        if torch._C._autograd._top_saved_tensors_default_hooks(True) is not None:
            hooks = torch.autograd.graph.saved_tensors_hooks
            stack.enter_context(hooks(torch.Tensor.detach, lambda saved: saved))
        # Leaving the outermost autocast block would empty the job's cache of cast weights.
        torch.autocast_increment_nesting()
        stack.callback(torch.autocast_decrement_nesting)
        stack.callback(torch.set_autocast_cache_enabled, torch.is_autocast_cache_enabled())
        torch.set_autocast_cache_enabled(False)
        stack.enter_context(same_random_numbers(devices))
        yield


def random_states(devices: Sequence[torch.device]) -> list[torch.Tensor]:
    return [torch.get_rng_state(), *(torch.get_device_module(x).get_rng_state(x) for x in devices)]


@contextmanager
def same_random_numbers(devices: Sequence[torch.device]) -> Iterator[None]:
    on_cpu, *others = random_states(devices)
    try:
        yield
    finally:
        torch.set_rng_state(on_cpu)
        for device, state in zip(devices, others, strict=True):
            torch.get_device_module(device).set_rng_state(state, device)


@functools.cache
def _mallopt() -> Any:
    return getattr(ctypes.CDLL(None), "mallopt", lambda *_: 0)


@contextmanager
def poisoned_heap() -> Iterator[None]:
    """Else an element that no kernel writes may hold the right value, left there by eager."""
    _mallopt()(_M_PERTURB, _FILL_WITH_ONES)
    try:
        yield
    finally:
        users = os.environ.get("MALLOC_PERTURB_", "")
        _mallopt()(_M_PERTURB, int(users) if users.isdecimal() else 0)
