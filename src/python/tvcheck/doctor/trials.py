"""Small programs, most with a fault planted in PyTorch, and the verdicts that they should get."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple
from unittest import mock

import torch


class Trial(NamedTuple):
    title: str
    expected: str  # the verdict of its last graph
    run: Callable[[], object]


def _transposed(x: Any) -> Any:
    return x.t().flatten()[1:].cos()


def _compile(function: Callable[..., Any], backend: Any = "inductor", **options: Any) -> Any:
    torch.compiler.reset()
    compiled = torch.compile(function, dynamic=True, fullgraph=True, backend=backend)
    return compiled(torch.ones(5, 6, **options))


@contextmanager
def _wrong_sums() -> Iterator[None]:
    """sympy is handed `n + 8` for `n + 7`."""
    from torch.fx.experimental import sym_node

    wrap = sym_node.SymNode.wrap_int
    with mock.patch.object(sym_node.SymNode, "wrap_int", lambda node, n: wrap(node, n + (n == 7))):
        yield


def _padded(x: Any) -> Any:
    return x.new_ones(x.size(0) + 7)


def _arithmetic() -> None:
    with _wrong_sums():
        _compile(_padded, "eager")


def _guard() -> None:
    def backend(gm: Any, inputs: list[Any]) -> Any:
        torch._guards.detect_fake_mode().shape_env.guards.clear()
        return gm.forward

    _compile(lambda x: x + 1 if x.size(0) % 5 == 0 else x - 1, backend)


@contextmanager
def _wrong_indices() -> Iterator[None]:
    from torch._inductor import sizevars
    from torch.utils._sympy.functions import FloorDiv, ModularIndexing

    def without_remainders(index: Any) -> Any:
        return index.replace(ModularIndexing, lambda base, divisor, _: FloorDiv(base, divisor))

    with mock.patch.object(sizevars, "join_dimensions", without_remainders):
        yield


def _scaled(x: Any) -> Any:
    """A graph, and so a cache entry, that no other trial has."""
    return _transposed(x) * 2


def _index() -> None:
    with _wrong_indices():
        _compile(_scaled)


def _cache_hit() -> None:
    """The wrong kernel of the trial before is in the cache, and nothing is planted now."""
    _compile(_scaled)


def _printed() -> None:
    from torch.utils._sympy import printers

    def unbracketed(printer: Any, expr: Any) -> str:
        return " / ".join(map(printer.doprint, expr.args))

    with mock.patch.object(printers.CppPrinter, "_print_FloorDiv", unbracketed):
        _compile(lambda x: _transposed(x) * 3)


def _assert() -> None:
    def checked(x: Any) -> Any:
        count = x.nonzero().size(0)
        torch._check(count > 3)
        return x * count

    with (
        torch._dynamo.config.patch(capture_dynamic_output_shape_ops=True),
        torch._inductor.config.patch(scalar_asserts=False),
    ):
        _compile(checked)


def _backward() -> None:
    is_late: list[bool] = []

    def compile_backward(gm: Any, inputs: list[Any]) -> Any:
        if not is_late:
            raise RuntimeError("put off")
        bool(next(each for each in inputs if isinstance(each, torch.Tensor)).size(0) % 5 == 0)
        return gm

    box = torch._functorch.aot_autograd.make_boxed_compiler
    backend = torch._dynamo.backends.common.aot_autograd(
        fw_compiler=box(lambda gm, _: gm), bw_compiler=box(compile_backward)
    )
    loss = _compile(torch.sin, backend, requires_grad=True).sum()
    is_late.append(True)
    loss.backward()


def _export() -> None:
    module = type("Padded", (torch.nn.Module,), {"forward": lambda _, x: _padded(x)})()
    shapes = ({0: torch.export.Dim.AUTO},)
    with _wrong_sums():
        torch.export.export(module, (torch.ones(5),), dynamic_shapes=shapes, strict=True)


def _lowering() -> None:
    from torch._inductor import lowering

    wrong = {torch.ops.prims.rev.default: lambda x, _: lowering.clone(x)}
    with mock.patch.dict(lowering.lowerings, wrong):
        _compile(lambda x: x.cumsum(0).flip(0))


TRIALS = (
    Trial("a right program is proved", "valid", lambda: _compile(_transposed, "aot_eager")),
    Trial("the same through Inductor", "valid", lambda: _compile(_transposed)),
    Trial("wrong size arithmetic is caught", "diverges", _arithmetic),
    Trial("a missing guard is caught", "diverges", _guard),
    Trial("a wrong index in Inductor is caught", "diverges", _index),
    Trial("the same on a cache hit", "diverges", _cache_hit),
    Trial("wrongly printed C++ is caught", "diverges", _printed),
    Trial("a dropped run-time check is caught", "diverges", _assert),
    Trial("a fault in a late backward graph is caught", "diverges", _backward),
    Trial("a wrong lowering is caught by running it", "diverges", _lowering),
    Trial("a fault in torch.export is caught", "diverges", _export),
)
