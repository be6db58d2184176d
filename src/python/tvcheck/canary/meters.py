"""Measure the time or the peak memory of one call. Measuring memory slows a call, so never both."""

import itertools
import time
import tracemalloc

import torch
from torch._C._profiler import _ExperimentalConfig


class Stopwatch:
    def __init__(self) -> None:
        _synchronize()
        self._waited = _seconds_waiting_for_a_cpu()
        self._start = time.perf_counter()

    def stop(self) -> float:
        _synchronize()
        elapsed = time.perf_counter() - self._start
        # What other programs took from this one is noise.
        return max(elapsed - (_seconds_waiting_for_a_cpu() - self._waited), 0.0)


def _synchronize() -> None:
    if torch.cuda.is_initialized() and not torch.cuda.is_current_stream_capturing():
        torch.cuda.synchronize()


def _seconds_waiting_for_a_cpu() -> float:
    try:
        with open("/proc/thread-self/schedstat", "rb", buffering=0) as file:
            return int(file.read().split()[1]) / 1e9
    except (OSError, ValueError, IndexError):
        return 0.0


class MemoryMeter:
    """Counts allocations, where the process's size would hide whatever malloc reuses.

    PyTorch's allocators report to its profiler; Python's and NumPy's to `tracemalloc`.
    """

    def __init__(self) -> None:
        autograd = torch.autograd
        options = (autograd.ProfilerState.CPU, False, True, False, False, False)
        autograd._enable_profiler_legacy(autograd.ProfilerConfig(*options, _ExperimentalConfig()))
        self._traces_python = not tracemalloc.is_tracing()
        if self._traces_python:
            tracemalloc.start()

    @staticmethod
    def is_available() -> bool:
        return not torch.autograd._profiler_enabled()

    def stop(self) -> float:
        python_peak = 0
        if self._traces_python:
            python_peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
        events = itertools.chain.from_iterable(torch.autograd._disable_profiler_legacy())
        allocations = sorted(
            (event for event in events if event.kind() == "memory_alloc"),
            key=lambda event: event.start_us(),
        )
        changes = (event.cpu_memory_usage() + event.cuda_memory_usage() for event in allocations)
        return int(python_peak + max(itertools.accumulate(changes, initial=0)))
