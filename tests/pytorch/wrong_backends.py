"""Backends that compile one method wrongly, and Inductor with a fault planted in one stage."""

import contextlib
from unittest import mock

import torch
import torch._inductor.decomposition
import torch._inductor.lowering


def replacing(method, wrong):
    """A backend that calls `wrong` where the graph has that method."""

    def backend(module, _):
        for node in module.graph.find_nodes(op="call_method", target=method):
            node.op, node.target = "call_function", wrong
        return torch.fx.GraphModule(module, module.graph)

    return backend


def flip_lowered_wrongly():
    lowerings = torch._inductor.lowering.lowerings
    wrong = {torch.ops.prims.rev.default: lambda x, _: torch._inductor.lowering.clone(x)}
    return mock.patch.dict(lowerings, wrong)


@contextlib.contextmanager
def roll_decomposed_wrongly():
    decomposition = torch._inductor.decomposition
    wrong = {torch.ops.aten.roll.default: lambda x, *_: x.clone()}
    try:
        with mock.patch.dict(decomposition.decompositions, wrong):
            decomposition.fast_random_decomps.cache_clear()
            yield
    finally:
        decomposition.fast_random_decomps.cache_clear()
