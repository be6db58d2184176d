"""Wraps each function that a user compiles, to measure the calls that the program makes anyway."""

import atexit
import functools
import inspect
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from torch._C._dynamo.eval_frame import set_eval_frame
from torch._dynamo import eval_frame, output_graph

from ..claims.origins import ADAPTER_FOLDER, TORCH_FOLDER
from ..patching.handlers import Function
from ..program import compiler
from ..runner import notices
from . import identity, series
from .meters import MemoryMeter, Stopwatch
from .series import Series

_MOST_SERIES = 1000
# The files between a user's call of `torch.compile` and Dynamo.
_COMPILE_PATH = (
    ADAPTER_FOLDER,
    *(
        os.path.join(TORCH_FOLDER, *path.split("/"))
        for path in ("__init__.py", "_dynamo/", "compiler/", "nn/modules/module.py")
    ),
)


class _Thread(threading.local):
    is_in_call = False
    # Taken away if the call under way compiles, or starts a profiler.
    meter: Stopwatch | MemoryMeter | None = None


_thread = _Thread()
# One call is measured at a time, since `tracemalloc` sees every thread.
_measuring = threading.Lock()
_all_series: dict[Any, Series] = {}
_faults: list[Exception] = []


def install(is_baseline: bool) -> None:
    """These wrappers are not in the table of hooks, which come off when validation ends."""
    original = eval_frame.OptimizeContext.__call__
    folder = series.folder()

    @functools.wraps(original)
    def compiling(context: Any, function: Any) -> Any:
        compiled = original(context, function)
        # For a module or a class, Dynamo comes back here with its method.
        if not inspect.isfunction(compiled) or context.export or not _is_users_call():
            return compiled
        eager = eval_frame.innermost_fn(function)
        subject = _Subject(eager, None if is_baseline else context.callback, folder)
        return _measured(compiled, eager if is_baseline else compiled, subject)

    eval_frame.OptimizeContext.__call__ = compiling
    _spoils_measurement(output_graph.OutputGraph, "__init__")
    _spoils_measurement(torch.autograd.profiler, "_prepare_profiler")
    _spoils_measurement(torch.autograd.profiler, "_enable_profiler")
    atexit.register(_finish)


def _is_users_call() -> bool:
    """Operators such as `torch.cond` use the compiler, and do not work without it."""
    frame: Any = sys._getframe()
    while frame is not None and frame.f_code.co_filename.startswith(_COMPILE_PATH):
        frame = frame.f_back
    return frame is None or not frame.f_code.co_filename.startswith(TORCH_FOLDER)


def _spoils_measurement(owner: Any, name: str) -> None:
    original = getattr(owner, name)

    @functools.wraps(original)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        with _containing_faults():
            _stop_meter()
        return original(*args, **kwargs)

    setattr(owner, name, wrapper)


def _stop_meter() -> float | None:
    meter, _thread.meter = _thread.meter, None
    return None if meter is None else meter.stop()


@contextmanager
def _containing_faults() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        _faults.append(error)
        notices.warn(f"the canary has stopped measuring: {notices.describe(error)}", "canary fault")


class _Subject:
    def __init__(self, function: Any, backend: Any, folder: Path) -> None:
        self._function, self._backend, self._folder = function, backend, folder
        self._module = identity.module_of(function)

    @functools.cached_property
    def _identity(self) -> tuple[identity.Function, str | None, str]:
        """Put off to the first call, by when a module has its final weights."""
        function = identity.of_function(self._function)
        if self._backend is None:
            return function, None, "baseline"
        name, origin = compiler.backend_label(self._backend)
        return function, name, identity.digest(name, origin)

    def series_for(self, args: Any, kwargs: Any) -> Series | None:
        call = identity.of_call(self._module, args, kwargs)
        key = self._identity, call
        if key not in _all_series and len(_all_series) < _MOST_SERIES:
            (function, backend, side), machine = self._identity, identity.of_machine()
            stem = identity.digest(function.name, function.variant, call, machine)
            fields = {"function": function.name, "code": function.code, "machine": machine}
            fields |= {"inputs": identity.shown(call), **({"backend": backend} if backend else {})}
            _all_series[key] = Series(self._folder / f"{stem}.{side}.json", fields)
        return _all_series.get(key)


def _measured(compiled: Function, target: Function, subject: _Subject) -> Function:
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        callback = set_eval_frame(None)
        set_eval_frame(callback)
        if callback is not None or _thread.is_in_call or _faults:
            return target(*args, **kwargs)
        with _measuring_call(subject, args, kwargs):
            return target(*args, **kwargs)

    # With these attributes, Dynamo sees through this wrapper as through its own.
    functools.update_wrapper(wrapper, compiled)
    vars(wrapper)["_torchdynamo_wrapper_id"] = id(wrapper)
    vars(wrapper)["__wrapped__"] = getattr(compiled, "__wrapped__", compiled)
    eval_frame.skip_code(wrapper.__code__)
    return wrapper


@contextmanager
def _measuring_call(subject: _Subject, args: Any, kwargs: Any) -> Iterator[None]:
    is_traced = torch.compiler.is_compiling() or torch._C._len_torch_dispatch_stack() > 0
    if is_traced or not _measuring.acquire(blocking=False):
        yield
        return
    measured, has_returned = None, False
    try:
        _thread.is_in_call = True
        with _containing_faults():
            measured = subject.series_for(args, kwargs)
            _thread.meter = measured.next_meter() if measured else None
        yield
        has_returned = True
    finally:
        try:
            with _containing_faults():
                meter, value = _thread.meter, _stop_meter()
                if measured is not None and has_returned:
                    # The call that compiles also runs the new code for the first time.
                    measured.is_warm = True
                    if meter is not None and value is not None:
                        measured.add(meter, value)
        finally:
            _thread.is_in_call = False
            _measuring.release()


def _finish() -> None:
    if not _faults:
        with _containing_faults():
            series.save_and_judge([each for each in _all_series.values() if not each.is_saved])
