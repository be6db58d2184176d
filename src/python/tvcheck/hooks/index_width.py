"""Records Inductor's decision to compute a GPU kernel's indices in 32 bits."""

from types import ModuleType
from typing import Any

from .. import patches
from ..terms import apply
from ..trace import Trace, of_backend


def install(simd: ModuleType) -> None:
    patches.observe(simd.SIMDScheduling, "can_use_32bit_indexing", of_backend, _record)


def _record(trace: Trace, fits: bool, numel: Any, buffers: Any) -> None:
    if fits:
        sizes = [each.get_layout().storage_size() for each in buffers if each.has_tensor_output()]
        for size in (numel, *sizes):
            trace.claim("32-bit indexing", size, apply("int32", size))
