"""Finds what the hooks may have missed of one compile.

What took place is taken from PyTorch's own counters and state, so that no hook vouches for itself.

| part | took place if |
|---|---|
| dynamo, export, specialized | the graph came that way |
| operators, overlap | Dynamo's graph has an operator; inputs that overlap in memory |
| backend, filter | a backend was called; a `guard_filter_fn` was given |
| symbols, tensors, data | there is a symbolic size; of a tensor's shape; one that depends on data |
| guards, checks | a guard, or a run-time check, was added |
| aot, inductor | AOTAutograd, or Inductor, compiled the graph or took it from its cache |
| lowering, loops, simd | Inductor lowered it; into loops; with Triton's scheduler loaded |
| graph-hit, autograd-hit, cached | Inductor's cache had it; AOTAutograd's; either |
"""

import sys
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from . import activation, table, versions, wrappers
from .table import Loss


class Gap(NamedTuple):
    loss: Loss
    why: str


def missing_hooks() -> list[Gap]:
    return [Gap(patch.hook.loss, patch.explanation) for patch in activation.missing()]


def _tallies(shape_env: Any) -> Counter[str]:
    counts = Counter(
        guards=len(shape_env.guards),
        checks=sum(map(len, shape_env.deferred_runtime_asserts.values())),
        tensors=sum(".size()" in source for source in shape_env.source_to_var),
    )
    if (utils := sys.modules.get("torch._dynamo.utils")) is not None:
        autograd, inductor = (utils.counters.get(name, {}) for name in ("aot_autograd", "inductor"))
        counts["backend"] = utils.counters.get("stats", {}).get("unique_graphs", 0)
        counts["aot"] = autograd.get("total", 0)
        counts["autograd-hit"] = autograd.get("autograd_cache_hit", 0)
        counts["graph-hit"] = inductor.get("fxgraph_cache_hit", 0)
        counts["lowering"] = len(utils.compilation_time_metrics.get("GraphLowering.run", ()))
    return counts


class Coverage:
    """Watches from the moment that it is made."""

    def __init__(self, shape_env: Any, *parts: str) -> None:
        activation.refresh()
        # PyTorch puts each guard down to the nearest frame outside these files.
        with suppress(AttributeError):
            sys.modules[type(shape_env).__module__].uninteresting_files().add(wrappers.__file__)
        self.parts = set(parts)  # The hooks add what they see, for where a counter is gone.
        self._tallies = _tallies(shape_env)
        self._counts = [(patch.calls, len(patch.faults)) for patch in activation.PATCHES]

    def gaps(self, shape_env: Any) -> list[Gap]:
        # Counters are the process's, so another thread's compile counts here, as its calls do.
        witnessed = {*(_tallies(shape_env) - self._tallies), *self.parts}
        self.parts |= witnessed | _implied(witnessed, shape_env)
        gaps = missing_hooks()
        for patch, (calls, faults) in zip(activation.PATCHES, self._counts, strict=True):
            gaps += (Gap(patch.hook.loss, fault) for fault in patch.faults[faults:])
            if patch.calls == calls and not patch.trouble and patch.hook.fires in self.parts:
                gaps.append(Gap(patch.hook.loss, f"the hook on {patch.hook.name} was never called"))
        return list(dict.fromkeys(gaps))

    def has_lost_claims(self) -> bool:
        return activation.loses_claims() or any(
            patch.hook.loss.bears_on_verdicts and len(patch.faults) > faults
            for patch, (_, faults) in zip(activation.PATCHES, self._counts, strict=True)
        )

    def took_place(self, parts: Iterable[str]) -> bool:
        return not self.parts.isdisjoint(parts)


def _implied(parts: set[str], shape_env: Any) -> set[str]:
    symbols = shape_env.var_to_range.keys()
    has_inductor = not parts.isdisjoint(("lowering", "graph-hit", "inductor"))
    holds = {
        "symbols": bool(symbols),
        "data": not symbols <= versions.traced_values(shape_env).keys(),
        "inductor": has_inductor,
        "simd": has_inductor and "torch._inductor.codegen.simd" in sys.modules,
        "cached": not parts.isdisjoint(("graph-hit", "autograd-hit")),
    }
    return {part for part, is_so in holds.items() if is_so}


def unknown_operations() -> list[str]:
    """The operations on symbolic numbers that this PyTorch has and the table lacks."""
    module = sys.modules.get("torch.fx.experimental.sym_node")
    known = {name.rstrip("_") for name in table.OPERATIONS}
    return [name for name in getattr(module, "METHOD_TO_OPERATOR", ()) if name not in known]
