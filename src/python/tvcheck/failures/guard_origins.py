"""Who asked for a guard, in case a size that was declared dynamic does not meet it."""

import itertools
from typing import Any

import sympy
import torch

from ..claims import origins, scalars
from ..claims.trace import Trace
from ..patching import versions
from ..program.inputs import Json
from . import findings
from .attempt import GuardOrigin

# How many frames may lie between a cache's lookup and a guard that it brings in.
_CACHE_DEPTH = 40
_MOST_NODES = 1000


def find(trace: Trace, guard: Any) -> GuardOrigin:
    return GuardOrigin(findings.origin_of_guard(trace.stage), _asker(trace), _static_operand(guard))


def _asker(trace: Trace) -> Json:
    callers = itertools.islice(origins.callers(), _CACHE_DEPTH)
    if trace.stage != "dynamo" and any(
        frame.f_code.co_name == "evaluate_guards_expression" for frame in callers
    ):
        return {"kind": "cached guard"}
    if trace.section.branch is not None:
        return {"kind": "guard of one path"}
    return {} if trace.stage in ("dynamo", "export") else {"stage": trace.stage}


def _static_operand(guard: Any) -> str | None:
    """For `size == 4`: the nearest input from which the node has a static 4."""
    node = torch._dynamo.utils.get_current_node()
    if node is None or not isinstance(guard, sympy.Eq) or not guard.rhs.is_Integer:
        return None
    pending = list(node.all_input_nodes)
    for operand in itertools.islice(pending, _MOST_NODES):
        tensor = scalars.example_value(operand)
        sizes = tensor.size() if isinstance(tensor, torch.Tensor) else ()
        alike = [at for at, size in enumerate(sizes) if type(size) is int and size == guard.rhs]
        source = getattr(operand.meta.get("grapharg"), "source", None)
        if alike and source is not None:
            return f"{versions.source_name(source)}.size()[{alike[-1]}]"
        if alike:
            pending += operand.all_input_nodes
    return None
