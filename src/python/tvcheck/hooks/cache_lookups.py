"""Notes each lookup in Inductor's and AOTAutograd's caches, with its key and its outcome."""

from types import ModuleType
from typing import Any

from .. import patches
from ..recompiles import record
from ..trace import Trace, of_backend


def install(module: ModuleType) -> None:
    if module.__name__.endswith(".autograd_cache"):
        patches.observe(module.AOTAutogradCache, "_lookup", of_backend, _after_autograd_lookup)
    else:
        patches.observe(module.FxGraphCache, "_lookup_graph", of_backend, _after_graph_lookup)


def _after_autograd_lookup(trace: Trace, found: Any, key: str, *_: Any, **__: Any) -> None:
    _note(trace, "aot_autograd", key, found)


def _after_graph_lookup(trace: Trace, found: Any, key: str, *_: Any, **__: Any) -> None:
    _note(trace, "fx_graph", key, found)


def _note(trace: Trace, cache: str, key: str, found: Any) -> None:
    entry = found[0] if isinstance(found, tuple) else found
    lookups = record.of(trace).fields.setdefault("caches", [])
    lookups.append({"cache": cache, "key": key, "hit": entry is not None})
