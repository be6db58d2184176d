"""The entries of graphs that check no input. What they were compiled for is assumed, and listed."""

from collections.abc import Sequence
from typing import Any

import sympy
import torch

from ..claims import scalars
from ..claims.terms import apply
from ..patching import versions
from . import decided
from .entry import Binding, Entry, dimensions


def of_package(module: Any, shape_env: Any) -> Entry:
    """To be read before AOTInductor begins."""
    entry = Entry()
    for node in module.graph.find_nodes(op="placeholder"):
        if isinstance(value := scalars.example_value(node), torch.Tensor):
            for dimension in dimensions(f"L['{node.name}']", value):
                entry.add(*dimension)
    sizes = [each for each in entry.inputs.values() if each.role == "size"]
    entry.name_symbols([*sizes, *entry.inputs.values()])
    entry.trusted = [
        (Binding(each), "as declared to torch.export")
        for each in sizes
        if each.traced_as.free_symbols and entry.sources.get(each.traced_as) != each.source
    ]
    entry.enforced += ((apply("<", each, 2**63), "a size is an int64") for each in entry.sources)
    _assume_decided(entry, shape_env, "as exported; a package does not check it")
    entry.premises.append("inputs have the sizes that were declared and the strides of the example")
    return entry


def with_late_decisions(entry: Entry, conditions: Sequence[Any]) -> Entry:
    """Adds what AOTInductor took for guarded, though a package has no guards.

    Most inequalities only pick among right ways, such as how to sum. The steps assume them all, and
    the proof of the generated code, which assumes none, shows those that matter. An equality that
    the ranges do not imply stays a claim, and so diverges.
    """
    reason = "a decision of AOTInductor's that the package does not check"
    if decisions := [each for each in dict.fromkeys(conditions) if not isinstance(each, sympy.Eq)]:
        entry.assumed_by_steps += ((each, reason) for each in decisions)
        entry.skipped[f"the other side of {reason}"] = len(decisions)
    return entry


def of_dynamo_export(shape_env: Any) -> Entry:
    entry = decided.inputs(shape_env)
    _assume_decided(entry, shape_env, "a guard, which torch._dynamo.export leaves to its caller")
    entry.premises.append("the caller checks the guards that torch._dynamo.export returns")
    return entry


def _assume_decided(entry: Entry, shape_env: Any, reason: str) -> None:
    traced = versions.traced_values(shape_env).keys()
    for term in decided.conditions(shape_env):
        operands = getattr(term, "operands", (term,))
        if all(getattr(each, "free_symbols", set()) <= traced for each in operands):
            entry.assumed.append((term, reason))
