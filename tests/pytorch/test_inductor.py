"""Faults planted in real Inductor are found at their stage, and led back to the user's line."""

import pytest
import sympy
import torch
from torch._inductor import sizevars
from torch._inductor.codegen.simd import SIMDScheduling
from torch._inductor.virtualized import V
from torch.fx.experimental import symbolic_shapes
from torch.utils._sympy import printers, value_ranges
from torch.utils._sympy.functions import FloorDiv, ModularIndexing

pytestmark = pytest.mark.usefixtures("uncached")


def transposed(x):
    return x.t().flatten().cos()


def plant_wrong_index(monkeypatch):
    def without_remainders(index):
        return index.replace(ModularIndexing, lambda base, divisor, _: FloorDiv(base, divisor))

    monkeypatch.setattr(sizevars, "join_dimensions", without_remainders)


def assert_refuted(run, kind, function=transposed):
    # Stopped before it runs: a kernel with these faults would read out of bounds.
    step, _ = run.refute(torch.compile(function, dynamic=True), torch.ones(5, 6))
    assert (step["stage"], step["kind"]) == ("inductor", kind)
    assert step["stack"][-1]["function"] == function.__name__
    assert step["stack"][-1]["line"] > function.__code__.co_firstlineno
    assert step["node"]


def with_lowering_hook(monkeypatch, action):
    """Run `action(size)` where Inductor lowers `cos`, as a lowering of its own might."""
    lowerings = torch._inductor.lowering.lowerings
    lower = lowerings[torch.ops.aten.cos.default]

    def lowering(x):
        action(x.get_numel())
        return lower(x)

    monkeypatch.setitem(lowerings, torch.ops.aten.cos.default, lowering)


def test_index_simplification(run, monkeypatch):
    plant_wrong_index(monkeypatch)
    assert_refuted(run, "index simplification")


def test_loop_merging(run, monkeypatch):
    def looks_contiguous(_, index, variables, support=None):
        return [sympy.S.Zero] * len(variables)

    def sliced(x):
        return x[:, 1:].cos()

    monkeypatch.setattr(sizevars.SizeVarAllocator, "_stride_vars", looks_contiguous)
    monkeypatch.setattr(
        sizevars,
        "sympy_subs",
        lambda expr, values, substitute=sizevars.sympy_subs: (
            sympy.S.Zero if "_merge_tester" in str(values) else substitute(expr, values)
        ),
    )
    assert_refuted(run, "loop merging", sliced)


def test_printed_c(run, monkeypatch):
    def unbracketed(printer, expr):
        return " / ".join(map(printer.doprint, expr.args))

    def shifted(x):
        return x.t().flatten()[1:].cos()

    monkeypatch.setattr(printers.CppPrinter, "_print_FloorDiv", unbracketed)
    assert_refuted(run, "printed C++", shifted)


def test_printed_python(run, monkeypatch):
    from torch._inductor.codegen.common import PythonPrinter

    def padded(x):
        return x.new_ones((x.size(0) + 3) // 2)

    monkeypatch.setattr(
        PythonPrinter, "parenthesize", lambda printer, item, *_, **__: printer._print(item)
    )
    assert_refuted(run, "printed Python", padded)


def test_statically_known(run, monkeypatch):
    def ask(size):
        with monkeypatch.context() as planted:
            planted.setattr(symbolic_shapes, "_maybe_evaluate_static_worker", lambda *_: sympy.true)
            V.graph.sizevars.statically_known_leq(size, 1000)

    with_lowering_hook(monkeypatch, ask)
    assert_refuted(run, "statically known")


def test_value_range(run, monkeypatch):
    def ask(size):
        with monkeypatch.context() as planted:
            too_narrow = value_ranges.ValueRanges(4, 1000)
            planted.setattr(value_ranges, "sympy_interp", lambda *_, **__: too_narrow)
            torch._inductor.bounds.bound_sympy(size)

    with_lowering_hook(monkeypatch, ask)
    assert_refuted(run, "value range")


def test_division_constructor(run, monkeypatch):
    with_lowering_hook(monkeypatch, lambda size: FloorDiv(FloorDiv(size, 2), -3))
    assert_refuted(run, "division")


def test_32_bit_indexing(run, monkeypatch):
    with_lowering_hook(monkeypatch, lambda size: SIMDScheduling.can_use_32bit_indexing(size, []))
    torch.compile(transposed, dynamic=True)(torch.ones(5, 6))
    run.assert_proved()
    assert run.steps(kind="32-bit indexing")

    torch._dynamo.reset()
    for name in ("check_leq", "guard_leq"):
        monkeypatch.setattr(sizevars.SizeVarAllocator, name, lambda *_: None, raising=False)
    assert_refuted(run, "32-bit indexing")


def test_masked_index_is_claimed_under_its_mask(run):
    def padded(x):
        return torch.nn.functional.pad(x.t().flatten(), (3, 2))

    torch.compile(padded, dynamic=True)(torch.ones(5, 6))
    run.assert_proved()
    remainders = [step for step in run.steps(kind="printed C++") if "cmod" in step["compiled"]]
    assert remainders
    assert all(any("- 3 >= 0" in each for each in step["given"]) for step in remainders)
