"""Carries Inductor's steps through its cache of compiled FX graphs."""

from types import ModuleType
from typing import Any

from torch._inductor.codecache import FxGraphCache

from .. import patches
from ..dump import kept_sections
from ..patches import Function
from ..trace import Trace, of_backend


def install(_: ModuleType) -> None:
    patches.observe(FxGraphCache, "_lookup_graph", of_backend, _after_lookup)
    patches.around(FxGraphCache, "_save_graph", of_backend, _around_save)


def _after_lookup(
    trace: Trace, result: Any, key: str, example_inputs: Any, *_: Any, **__: Any
) -> None:
    if result[0] is None:
        kept_sections.note_lookup(trace, key, example_inputs)
    else:
        kept_sections.restore(trace, result[0], example_inputs)


def _around_save(
    trace: Trace, original: Function, key: str, compiled_graph: Any, *args: Any, **kwargs: Any
) -> Any:
    with trace.containing_faults():
        kept_sections.keep(trace, key, compiled_graph)
    return original(key, compiled_graph, *args, **kwargs)
