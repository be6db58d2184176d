"""The metadata of a graph's inputs, and what the user declared about their sizes."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import sympy
import torch

from ..claims.terms import is_finite
from ..patching import versions

Json = dict[str, Any]


class Declared(NamedTuple):
    """A size that the user requires to be dynamic. `bounds` is None where any range will do."""

    source: str
    bounds: tuple[int, int | None] | None


def declared_sizes(shape_env: Any, tracked: list[Any]) -> dict[Any, Declared]:
    declared = {}
    for source, constraint in _constraints(tracked):
        symbol = shape_env.source_to_var.get(source)
        if constraint is None or constraint.warn_only or symbol is None:
            continue
        bounds = None
        if (given := getattr(constraint, "vr", None)) is not None:
            lower = int(given.lower) if is_finite(given.lower) else 0
            bounds = lower, int(given.upper) if is_finite(given.upper) else None
        declared[symbol] = Declared(source, bounds)
    return declared


def _constraints(tracked: list[Any]) -> Iterator[tuple[str, Any]]:
    for each in tracked:
        source, context = versions.source_name(each.source), each.symbolic_context
        yield source, getattr(context, "constraint", None)
        for dim, constraint in enumerate(getattr(context, "constraint_sizes", None) or ()):
            yield f"{source}.size()[{dim}]", constraint


def symbol_of(value: Any) -> Any:
    """The symbol that a number was first traced as, if it was traced as a bare one."""
    expr = value.node._expr if isinstance(value, (torch.SymInt, torch.SymFloat)) else None
    return expr if isinstance(expr, sympy.Symbol) else None


class Inputs:
    def __init__(self, shape_env: Any, tracked: list[Any]) -> None:
        self._shape_env = shape_env
        self._traced = versions.traced_values(shape_env)
        self.declared = declared_sizes(shape_env, tracked)

    def traced(self, value: Any) -> Any:
        """A number in the traced call. One that only the data decides is taken to be 2."""
        if not isinstance(value, (torch.SymInt, torch.SymFloat, torch.SymBool)):
            return value
        expr = value.node._expr.xreplace(self._traced)
        return value.node.pytype(expr.xreplace(dict.fromkeys(expr.free_symbols, sympy.Integer(2))))

    def tensor(self, fake: Any, real: Any, source: str | None) -> Json:
        """`real` is preferred if given, since the trace may have reshaped `fake` in place."""
        kind = type(fake if real is None else real)
        plain = (torch.Tensor, torch.nn.Parameter, torch._subclasses.FakeTensor)
        if fake.layout != torch.strided or fake.is_nested or fake.is_quantized or kind not in plain:
            return {"op": "opaque", "what": "a sparse, nested or quantized tensor, or a subclass"}
        tensor = fake if real is None else real
        sizes = [self.traced(size) for size in tensor.size()]
        dims = range(len(sizes) if fake.dim() == len(sizes) else 0)
        symbols = [self._dimension(fake.size(dim), dim, source) for dim in dims]
        return {
            "op": "tensor",
            "sizes": sizes,
            "strides": [self.traced(stride) for stride in tensor.stride()],
            "offset": self.traced(tensor.storage_offset()),
            "dtype": str(tensor.dtype).removeprefix("torch."),
            "device": str(tensor.device),
            "requires_grad": tensor.requires_grad,
            "leaf": tensor.is_leaf,
            "symbols": [each for each in symbols if each is not None],
        }

    def _dimension(self, size: Any, dim: int, source: str | None) -> Json | None:
        symbol = self._shape_env.source_to_var.get(f"{source}.size()[{dim}]", symbol_of(size))
        declared = self.declared.get(symbol)
        if declared is None and not (isinstance(size, torch.SymInt) and size.node.is_symbolic()):
            return None
        fields: Json = {"dim": dim} if symbol is None else {"dim": dim, "symbol": symbol.name}
        if declared is not None:
            fields["mark"] = "dynamic"
            ends = zip(("min", "max"), declared.bounds or (), strict=False)
            fields |= {end: value for end, value in ends if value is not None}
        elif symbol is not None and symbol not in self._traced:
            fields["mark"] = "unbacked"
        return fields
