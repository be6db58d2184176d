"""Carries the steps of AOTAutograd and of the compilers under it through AOTAutograd's cache."""

from types import ModuleType
from typing import Any

from .. import patches, versions
from ..dump import kept_sections
from ..patches import Function
from ..trace import Trace, of_backend


def install(autograd_cache: ModuleType) -> None:
    cache = autograd_cache.AOTAutogradCache
    patches.observe(cache, "_lookup", of_backend, _after_lookup)
    patches.around(cache, "save", of_backend, _around_save)
    entry_class = versions.autograd_cache_entry_class(autograd_cache)
    patches.around(entry_class, "wrap_post_compile", of_backend, _around_load)


def _after_lookup(
    trace: Trace, _: Any, key: str, local: bool, remote: bool, args: Any, *__: Any, **___: Any
) -> None:
    kept_sections.note_lookup(trace, key, args)


def _around_save(
    trace: Trace, original: Function, key: str, entry: Any, *args: Any, **kwargs: Any
) -> Any:
    with trace.containing_faults():
        kept_sections.keep(trace, key, entry)
    return original(key, entry, *args, **kwargs)


def _around_load(
    trace: Trace, original: Function, entry: Any, args: Any, *rest: Any, **kwargs: Any
) -> Any:
    # The entry holds the steps of the FX graphs that it loads. If loading fails, it is not used.
    trace.recording = False
    try:
        compiled = original(entry, args, *rest, **kwargs)
    finally:
        trace.recording = trace.fault is None
    with trace.containing_faults():
        kept_sections.restore(trace, entry, args)
    return compiled
