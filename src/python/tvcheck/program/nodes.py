"""Writes down the nodes of an FX graph."""

import itertools
import operator
import re
from typing import Any

import torch

from ..claims import scalars
from ..patching import versions
from . import targets
from .inputs import Inputs, Json, symbol_of

_LAYOUT_SOURCE = re.compile(r"(.+)\.(size|stride|storage_offset)\(\)(?:\[(\d+)\])?")
# JSON readers keep integers below this exact.
_PLAIN_INTEGER = 10**15


class Nodes:
    """`listed` is the graph in order, inputs first. `ids` leads there from the FX nodes' names."""

    def __init__(self, shape_env: Any, tracked: list[Any], graph: Any, root: Any) -> None:
        self._inputs = Inputs(shape_env, tracked)
        self._numbers = itertools.count()
        self._ids: dict[Any, int] = {}
        self._tensors: dict[str, int] = {}  # by source
        self._floats: set[Any] = set()
        self._shown: set[str] = set()  # symbols that a node has given a value
        self.listed: list[Json] = []
        self.truths: dict[Any, str] = {}  # the name of the node that computes each condition
        nodes = list(graph.nodes) if graph is not None else []
        placeholders = [node for node in nodes if node.op == "placeholder"]
        # A size is read from its tensor, which Dynamo may list after it.
        for node in sorted(placeholders, key=lambda node: not _is_tensor(node)):
            self._ids[node] = self._add(self.listed, self._input(node))
        self._add_unused_declared(tracked)
        self._add_body(self.listed, nodes, root)
        self.ids = {node.name: self._ids[node] for node in nodes}

    def _add(self, listed: list[Json], fields: Json) -> int:
        listed.append({"id": next(self._numbers), **fields})
        self._shown.update(each.get("symbol") for each in fields.get("symbols", ()))
        if fields["op"] == "tensor" and "source" in fields:
            self._tensors[fields["source"]] = listed[-1]["id"]
        return int(listed[-1]["id"])

    def _input(self, node: Any) -> Json:
        value, argument = scalars.example_value(node), node.meta.get("grapharg")
        source = versions.source_name(argument.source) if argument and argument.source else None
        named = {"source": source} if source else {}
        if getattr(argument, "pass_arg_as_tensor", False) and isinstance(value, torch.Tensor):
            # Dynamo's carrier for a number that the caller passed.
            number = argument.example
            self._floats.add(node)
            number = number.item() if isinstance(number, torch.Tensor) else number
            return {"op": "number", **named, "value": self._value(number)}
        if isinstance(value, torch.Tensor):
            return self._inputs.tensor(value, argument and argument.example, source) | named
        if not scalars.is_plain(value):
            return {"op": "constant", "value": self._value(value)}
        layout = _LAYOUT_SOURCE.fullmatch(source or "")
        if layout and layout[1] in self._tensors:
            arguments = [{"node": self._tensors[layout[1]]}, *map(int, filter(None, [layout[3]]))]
            return {"op": "method", "target": layout[2], "args": arguments, **self._symbols(value)}
        traced = self._value(self._inputs.traced(value))
        return {"op": "number", **named, "value": traced, **self._symbols(value)}

    def _add_unused_declared(self, tracked: list[Any]) -> None:
        """A program can break the declared range of a tensor that its graph never takes."""
        for each in tracked:
            source = versions.source_name(each.source)
            if isinstance(each.fake, torch.Tensor) and any(
                symbol.name not in self._shown and declared.source.startswith(f"{source}.size()")
                for symbol, declared in self._inputs.declared.items()
            ):
                fields = self._inputs.tensor(each.fake, None, source)
                self._add(self.listed, fields | {"source": source})

    def _add_body(self, listed: list[Json], nodes: list[Any], root: Any) -> None:
        for node in nodes:
            if node.op == "call_method" and node.target == "item" and node.args[0] in self._floats:
                self._ids[node] = self._ids[node.args[0]]
            elif node.op == "get_attr":
                self._ids[node] = self._add(listed, self._attribute(node, root))
            elif node.op != "placeholder":
                self._ids[node] = self._add(listed, self._operation(node))

    def _attribute(self, node: Any, root: Any) -> Json:
        first, _, rest = node.target.partition(".")
        value = root.get(first) if isinstance(root, dict) else getattr(root, first, None)
        value = operator.attrgetter(rest)(value) if rest and value is not None else value
        if isinstance(value, torch.Tensor):
            return self._inputs.tensor(value, None, None)
        if not isinstance(value, torch.fx.GraphModule):
            return {"op": "opaque", "what": "an object that is neither a tensor nor a graph"}
        listed: list[Json] = []
        for inner in value.graph.find_nodes(op="placeholder"):
            self._ids[inner] = self._add(listed, {"op": "parameter"})
        self._add_body(listed, list(value.graph.nodes), value)
        return {"op": "graph", "nodes": listed}

    def _operation(self, node: Any) -> Json:
        if node.op == "call_module":
            return {"op": "opaque", "what": "a call of a module"}
        arguments = [self._value(each) for each in node.args]
        if node.op == "output":
            return {"op": "output", "args": arguments}
        fields: Json = {
            "op": "method" if node.op == "call_method" else "call",
            "target": node.target if node.op == "call_method" else targets.name_of(node.target),
            "args": arguments,
        }
        if node.kwargs:
            fields["kwargs"] = {name: self._value(each) for name, each in node.kwargs.items()}
        if isinstance(value := scalars.example_value(node), torch.SymBool):
            self.truths[value.node._expr] = node.name
        return fields | self._symbols(value)

    def _symbols(self, value: Any) -> Json:
        """The symbols that this value is the first to show."""
        if isinstance(value, torch.Tensor) and not value.is_nested:
            found = [({"dim": dim}, symbol_of(size)) for dim, size in enumerate(value.size())]
        else:
            found = [({}, symbol_of(value))]
        symbols = [
            {**place, "symbol": symbol.name}
            for place, symbol in found
            if symbol is not None and symbol.name not in self._shown
        ]
        return {"symbols": symbols} if symbols else {}

    def _value(self, value: Any) -> Any:
        if isinstance(value, torch.fx.Node):
            return {"node": self._ids[value]}
        if value is None or isinstance(value, bool) or type(value) is str:
            return value
        if type(value) is int:
            return value if abs(value) < _PLAIN_INTEGER else {"int": str(value)}
        if isinstance(value, float):
            return {"float": repr(float(value))}
        if isinstance(value, complex):
            return {"complex": [self._value(value.real), self._value(value.imag)]}
        if isinstance(value, list):
            return [self._value(each) for each in value]
        if isinstance(value, tuple):
            return {"tuple": [self._value(each) for each in value]}
        if isinstance(value, slice):
            return {"slice": [self._value(each) for each in (value.start, value.stop, value.step)]}
        if isinstance(value, (torch.dtype, torch.layout, torch.memory_format)):
            return {"torch": str(value).removeprefix("torch.")}
        if isinstance(value, torch.device):
            return {"device": str(value)}
        return {"ellipsis": True} if value is Ellipsis else {"opaque": True}


def _is_tensor(node: Any) -> bool:
    return isinstance(scalars.example_value(node), torch.Tensor)
