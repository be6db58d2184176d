"""A stretch of a captured graph, compiled by itself."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import torch
from torch.utils import _pytree as pytree

from ..claims import scalars
from . import copies, screening
from .captured import Captured
from .subject import Subject


def operations(graph: Captured) -> list[Any]:
    """The nodes at which a graph can be cut."""
    return [x for x in graph.nodes if x.op.startswith("call_") and not screening.sets_state(x)]


class Window:
    """It takes the values that it needs from before it, and returns those needed after it."""

    def __init__(self, subject: Subject, graph: Captured, inside: Sequence[Any]) -> None:
        self._subject, self._graph = subject, graph
        kept = set(inside)
        for node in filter(screening.sets_state, graph.nodes):
            if all(screening.sets_state(each) for each in node.all_input_nodes):
                kept.add(node)
        needed = dict.fromkeys(
            x for node in graph.nodes if node in kept for x in node.all_input_nodes
        )
        kept.update(each for each in needed if each.op == "get_attr")
        self._taken = [each for each in needed if each not in kept]
        self.module = self._build(kept, inside)

    def _build(self, kept: set[Any], inside: Sequence[Any]) -> Any:
        made = torch.fx.Graph()
        twins = {node: made.placeholder(node.name) for node in self._taken}
        for node in self._taken:
            twins[node].meta = {"example_value": scalars.example_value(node)}
        twins |= _sizes_read_from_tensors(made, twins)
        for node in self._graph.nodes:
            if node in kept:
                twins[node] = made.node_copy(node, twins.__getitem__)
        returned = [
            twins[node]
            for node in inside
            if node is inside[-1] or not kept.issuperset(node.users)
            if _has_numbers(scalars.example_value(node))
        ]
        made.output(tuple(returned))
        used = {node.target for node in kept if node.op == "get_attr"}
        return torch.fx.GraphModule({x: self._graph.attributes[x] for x in used}, made)

    def arguments(self, inputs: Sequence[Any]) -> Any:
        """What the window gets when the whole graph runs eagerly on `inputs`."""
        values = {}

        def keep(node: Any, value: Any) -> None:
            if node in self._taken:
                leaves, shape = pytree.tree_flatten(value)
                values[node] = pytree.tree_unflatten(copies.of(leaves, True).inputs, shape)

        if all(each.op == "placeholder" for each in self._taken):
            values = dict(zip(self._graph.placeholders, inputs, strict=True))
        else:
            with self._subject.modes.entered():
                self._graph.run(copies.of(inputs, True).inputs, keep)
        return [values[node] for node in self._taken]

    def subject(self, inputs: Sequence[Any], backend: dict[str, Any]) -> Subject:
        flat, shape = pytree.tree_flatten(self.arguments(inputs))
        fakes = [scalars.example_value(node) for node in self._taken]
        is_dynamic = any(map(_is_symbolic, pytree.tree_leaves(fakes)))
        compiled = torch.compile(self.module, dynamic=is_dynamic, **backend)

        def run_compiled(leaves: list[Any]) -> Any:
            arguments = pytree.tree_unflatten(leaves, shape)
            for fake, real in zip(fakes, arguments, strict=True):
                if is_dynamic and isinstance(fake, torch.Tensor) and fake.dim() == real.dim():
                    static = [i for i, size in enumerate(fake.size()) if not _is_symbolic(size)]
                    torch._dynamo.mark_static(real, static)
            return compiled(*arguments)

        if is_dynamic and inputs is not self._subject.inputs:  # It is made for the traced sizes.
            traced = pytree.tree_leaves(self.arguments(self._subject.inputs))
            with self._subject.modes.entered():
                run_compiled(copies.of(traced, True).inputs)
        return dataclasses.replace(
            self._subject,
            graph=None,
            inputs=flat,
            eager=lambda leaves: self.module(*pytree.tree_unflatten(leaves, shape)),
            compiled=run_compiled,
            is_whole=True,
            shared=frozenset(),
        )


def _sizes_read_from_tensors(graph: Any, twins: dict[Any, Any]) -> dict[Any, Any]:
    """Dynamo passes sizes as numbers too. Passed again so, they would become other symbols."""
    places: dict[Any, tuple[Any, int]] = {}
    for node, twin in twins.items():
        if isinstance(fake := scalars.example_value(node), torch.Tensor):
            places |= {x.node.expr: (twin, i) for i, x in enumerate(fake.size()) if _is_symbolic(x)}
    numbers = {node: scalars.example_value(node) for node in twins}
    return {
        node: graph.call_method("size", places[number.node.expr])
        for node, number in numbers.items()
        if isinstance(number, torch.SymInt) and number.node.expr in places
    }


def _is_symbolic(value: Any) -> bool:
    if isinstance(value, torch.Tensor):
        return any(map(_is_symbolic, value.size()))
    return isinstance(value, torch.SymInt) and bool(value.node.expr.free_symbols)


def _has_numbers(value: Any) -> bool:
    return any(isinstance(x, (torch.Tensor, *scalars.SYMBOLIC)) for x in pytree.tree_leaves(value))
