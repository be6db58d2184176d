"""What makes two calls comparable: the same function, the same shapes, the same machine."""

import contextlib
import dataclasses
import functools
import hashlib
import inspect
import os
import platform
from collections.abc import Iterator
from pathlib import Path
from types import CodeType
from typing import Any, NamedTuple

import torch

_DEEPEST_NESTING = 4
_MOST_SHOWN = 8


class Function(NamedTuple):
    name: str
    variant: str  # tells apart modules of one class, and closures of one function
    code: str  # changes when it is edited


def digest(*parts: Any) -> str:
    return hashlib.sha256(repr(parts).encode(errors="replace")).hexdigest()[:16]


def module_of(function: Any) -> Any:
    """`torch.compile` hands Dynamo a module's bound `__call__`, or a function that wraps it."""
    for each in (getattr(function, "__self__", None), getattr(function, "__wrapped__", None)):
        if isinstance(each, torch.nn.Module):
            return each
    return None


def of_function(function: Any) -> Function:
    module, variant = module_of(function), []
    if module is not None:
        variant = [[type(each).__name__ for each in module.modules()], list(_weights(module))]
    if module is not None and getattr(function, "__func__", None) in (
        None,
        type(module).__call__,
        type(module)._call_impl,
    ):
        function, name = module.forward, type(module).__qualname__
    else:
        function = inspect.unwrap(function)
        while isinstance(function, functools.partial):
            variant.append(_plain([*function.args, *function.keywords.values()]))
            function = inspect.unwrap(function.func)
        name = getattr(function, "__qualname__", type(function).__qualname__)
    code = getattr(function, "__code__", None) or getattr(function.__call__, "__code__", None)
    if code is None:
        return Function(name, digest(variant), "")
    for cell in getattr(function, "__closure__", None) or ():
        with contextlib.suppress(ValueError):  # not yet assigned
            variant.append(_plain([cell.cell_contents]))
    if code.co_name == "<lambda>":
        variant.append([_hash_code(code)])
    return Function(f"{Path(code.co_filename).name}:{name}", digest(variant), _hash_code(code))


def _weights(module: Any) -> Iterator[Any]:
    for each in module.parameters():
        yield None if torch.nn.parameter.is_lazy(each) else (tuple(each.shape), str(each.dtype))


def _plain(values: list[Any]) -> list[Any]:
    return [each for each in values if isinstance(each, (int, float, str))]


def _hash_code(code: CodeType) -> str:
    nested = [_hash_code(each) for each in code.co_consts if isinstance(each, CodeType)]
    return digest(code.co_code, code.co_names, _plain(list(code.co_consts)), nested)


def of_call(module: Any, args: Any, kwargs: Any) -> tuple[str, ...]:
    """Holds no names and no values but flags, so it may be shared."""
    parts = [*_describe([args, kwargs], _DEEPEST_NESTING + 2)]
    modes = {
        "no_grad": not torch.is_grad_enabled(),
        "autocast": torch._C._is_any_autocast_enabled(),
        "eval": module is not None and not module.training,
    }
    return (*parts, *(name for name, is_on in modes.items() if is_on))


def _describe(value: Any, depth: int) -> Iterator[str]:
    if isinstance(value, torch.Tensor):
        sizes = "nested" if value.is_nested else ",".join(map(str, value.shape))
        device = "" if value.is_cpu else f"@{value.device.type}"
        grad = "+grad" if value.requires_grad else ""
        yield f"{str(value.dtype).removeprefix('torch.')}[{sizes}]{device}{grad}"
    elif isinstance(value, bool):
        yield str(value)
    elif depth and isinstance(value, (tuple, list, dict)):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _describe(each, depth - 1)
    elif depth and dataclasses.is_dataclass(value):
        yield from _describe(getattr(value, "__dict__", None), depth)


def shown(call: tuple[str, ...]) -> str:
    more = [f"and {len(call) - _MOST_SHOWN} more"] if len(call) > _MOST_SHOWN else []
    return " ".join([*call[:_MOST_SHOWN], *more]) or "no tensors"


def of_machine() -> str:
    """By its hardware, since the name of a container's host is new each time."""
    parts = [_processor(), f"{os.cpu_count()} CPUs", f"{torch.get_num_threads()} in use"]
    if torch.cuda.is_initialized():
        parts.append(torch.cuda.get_device_name())
    return ", ".join([*parts, f"torch {torch.__version__.partition('+')[0]}"])


@functools.cache
def _processor() -> str:
    with contextlib.suppress(OSError), open("/proc/cpuinfo", errors="replace") as lines:
        for line in lines:
            if line.startswith("model name"):
                return " ".join(line.partition(":")[2].split())
    return platform.processor() or platform.machine()
