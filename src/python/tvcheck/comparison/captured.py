"""A graph as it was before the backend, which may change it in place; and running that eagerly."""

import operator
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import sympy
import torch
from torch.fx.node import map_arg

from ..claims import scalars
from ..patching import versions
from . import copies, screening

# These change a tensor's shape in place, and with it the example values of earlier nodes.
_RESHAPES = re.compile(
    r"\.(resize|resize_as|(un)?squeeze|t|transpose|swapdims|swapaxes|as_strided|set)_(\.\w+)?$"
    r"|shallow_copy_data|set_data"
)
_TRUSTS_INDICES = re.compile(r"_unsafe_(masked_)?index")
_RESTRIDES = re.compile(r"as_strided|\.set_|resize|storage")


class BrokenRule(NamedTuple):
    """A node whose real result is not what its shape rule gave."""

    node: Any
    real: torch.Tensor
    sizes: list[int]
    strides: list[int]

    @property
    def is_of_sizes(self) -> bool:
        return list(self.real.size()) != self.sizes


class Captured:
    def __init__(self, module: Any) -> None:
        self.custom_operators = screening.custom_operators(module)
        self.graph = torch.fx.Graph()
        twins: dict[Any, Any] = {}
        self.graph.output(self.graph.graph_copy(module.graph, twins))
        self.original_names = {twin: node.name for node, twin in twins.items()}
        # Only an exported module has such a call: the check of its inputs.
        for node in self.graph.find_nodes(op="call_module"):
            self.graph.erase_node(node)
        self.nodes: list[Any] = list(self.graph.nodes)
        self.placeholders: list[Any] = list(self.graph.find_nodes(op="placeholder"))
        self.attributes = {
            node.target: operator.attrgetter(node.target)(module)
            for node in self.graph.find_nodes(op="get_attr")
        }
        screening.check_inputs(
            [x for x in self.attributes.values() if not isinstance(x, torch.nn.Module)]
        )
        self.copied = {  # for each run, which may write to them
            node.target: self.attributes[node.target]
            for node in self.graph.find_nodes(op="get_attr")
            if isinstance(self.attributes[node.target], torch.Tensor)
            and not screening.is_large_and_only_read(node)
        }
        calls = [(screening.name_of(node), node) for node in screening.all_nodes(module)]
        self.restrides = any(_RESTRIDES.search(name) for name, _ in calls)
        self.trusts_indices = any(_TRUSTS_INDICES.search(name) for name, _ in calls)
        self._has_true_examples = not any(
            _RESHAPES.search(name) or "out" in node.kwargs for name, node in calls
        )
        self.accelerators = copies.accelerators([scalars.example_value(x) for _, x in calls])
        self._last_uses = _last_uses(self.nodes)
        # What the last run met.
        self.broken_rules: list[BrokenRule] = []
        self.failed_node: Any = None
        self.changes_attributes = False

    def source(self, placeholder: Any) -> str:
        source = getattr(placeholder.meta.get("grapharg"), "source", None)
        return versions.source_name(source) if source else f"L['{placeholder.name}']"

    def result_nodes(self) -> list[Any]:
        return list(torch.utils._pytree.tree_leaves(self.nodes[-1].args))

    def ancestors(self, nodes: Iterable[Any]) -> set[Any]:
        """With the nodes themselves."""
        found = set(nodes)
        for node in reversed(self.nodes):
            if node in found:
                found.update(node.all_input_nodes)
        return found

    def run(self, inputs: Sequence[Any], visit: Callable[[Any, Any], None] | None = None) -> Any:
        values = dict(zip(self.placeholders, inputs, strict=True))
        numbers = Numbers(self.placeholders, inputs)
        tensors = self.copied
        own = dict(
            zip(tensors, copies.of(list(tensors.values()), self.restrides).inputs, strict=True)
        )
        try:
            return self._run_nodes(values, self.attributes | own, numbers, visit)
        finally:
            self.changes_attributes |= not all(copies.are_same(own[x], tensors[x]) for x in own)

    def _run_nodes(
        self,
        values: dict[Any, Any],
        attributes: dict[str, Any],
        numbers: "Numbers",
        visit: Callable[[Any, Any], None] | None,
    ) -> Any:
        self.broken_rules, self.failed_node = [], None
        for index, node in enumerate(self.nodes[:-1]):
            try:
                if node.op == "get_attr":
                    values[node] = attributes[node.target]
                elif node.op != "placeholder":
                    values[node] = _call(node, values)
            except BaseException:
                self.failed_node = node
                _undo_state(self.nodes[index + 1 :], values)
                raise
            if self._has_true_examples and node.op.startswith("call_") and node.users:
                self._check_rule(node, values[node], numbers)
            if visit is not None:
                visit(node, values[node])
            for done in self._last_uses.get(node, ()):
                del values[done]
        return map_arg(self.nodes[-1].args[0], values.__getitem__)

    def _check_rule(self, node: Any, real: Any, numbers: "Numbers") -> None:
        fake = scalars.example_value(node)
        if not isinstance(fake, torch.Tensor) or not isinstance(real, torch.Tensor):
            return
        if fake.layout != torch.strided or not screening.is_plain_tensor(real):
            return
        if len(sizes := numbers.of(fake.size(), real.size())) != real.dim():
            self.broken_rules.append(BrokenRule(node, _hollow(real), sizes, []))
            return
        strides = numbers.of(fake.stride(), real.stride())
        if sizes != list(real.size()) or not copies.have_same_layout(sizes, strides, real.stride()):
            self.broken_rules.append(BrokenRule(node, _hollow(real), sizes, strides))


def _hollow(tensor: torch.Tensor) -> torch.Tensor:
    return torch.empty_strided(tensor.size(), tensor.stride(), dtype=tensor.dtype, device="meta")


def _call(node: Any, values: dict[Any, Any]) -> Any:
    args, kwargs = map_arg((node.args, node.kwargs), values.__getitem__)
    if node.op == "call_method":
        return getattr(args[0], node.target)(*args[1:], **kwargs)
    return node.target(*args, **kwargs)


def _undo_state(rest: Sequence[Any], values: dict[Any, Any]) -> None:
    """A graph has no `finally`, so after an error the nodes that leave its blocks are run here."""
    for node in filter(screening.sets_state, rest):
        with suppress(Exception):
            values[node] = _call(node, values)


def _last_uses(nodes: Sequence[Any]) -> dict[Any, list[Any]]:
    last = {operand: node for node in nodes for operand in node.all_input_nodes}
    uses: dict[Any, list[Any]] = {}
    for operand, node in last.items():
        uses.setdefault(node, []).append(operand)
    return uses


class Numbers:
    """What the graph's symbolic numbers are in one call."""

    def __init__(self, placeholders: Sequence[Any], inputs: Sequence[Any]) -> None:
        self._known: dict[Any, int | None] = {}
        self._symbols: dict[Any, Any] = {}
        for node, value in zip(placeholders, inputs, strict=True):
            for fake, real in _pairs(scalars.example_value(node), value):
                if isinstance(fake, torch.SymInt) and type(real) is int:
                    for expr in (fake.node._expr, fake.node.expr):
                        self._known.setdefault(expr, real)
                        if isinstance(expr, sympy.Symbol):
                            self._symbols.setdefault(expr, sympy.Integer(real))

    def value(self, number: Any) -> int | None:
        """None if it depends on the contents of tensors."""
        if not isinstance(number, torch.SymInt):
            return int(number)
        expr = number.node._expr
        if expr not in self._known:
            self._known[expr] = None
            with suppress(ArithmeticError, AssertionError, TypeError, ValueError):
                if (result := expr.xreplace(self._symbols)).is_Integer:
                    self._known[expr] = int(result)
        return self._known[expr]

    def of(self, numbers: Sequence[Any], fallbacks: Sequence[int] = ()) -> list[int]:
        padded = (*fallbacks, *[1] * len(numbers))
        values = map(self.value, numbers)
        return [other if x is None else x for x, other in zip(values, padded, strict=False)]


def _pairs(fake: Any, real: Any) -> Iterator[tuple[Any, Any]]:
    if not isinstance(fake, torch.Tensor) or not isinstance(real, torch.Tensor):
        yield fake, real
    elif fake.dim() == real.dim() and fake._has_symbolic_sizes_strides:
        yield from zip(fake.size(), real.size(), strict=True)
        yield from zip(fake.stride(), real.stride(), strict=True)
        yield fake.storage_offset(), real.storage_offset()
