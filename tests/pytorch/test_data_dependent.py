"""Sizes that are known only at run time hold under the asserts that were really emitted."""

import pytest
import torch
from torch._inductor import ir

pytestmark = pytest.mark.usefixtures("data_dependent", "uncached")
BACKENDS = pytest.mark.parametrize("backend", ["aot_eager", "inductor"])


def bounded(x, count):
    n = count.item()
    torch._check(n > 3)
    torch._check(n > 5)
    torch._check(n <= 40)
    torch._check(n % 2 == 0)
    return x.new_ones(n) if n > 4 else x


def call_bounded(backend="inductor"):
    return torch.compile(bounded, fullgraph=True, backend=backend)(torch.ones(3), torch.tensor([8]))


@BACKENDS
def test_checks_are_steps(run, backend):
    assert len(call_bounded(backend)) == 8
    run.assert_proved()
    assert {"u0 > 3", "u0 > 5", "u0 <= 40"} <= {step["expr"] for step in run.steps(check=True)}


def test_asserts_that_are_not_emitted(run):
    with torch._inductor.config.patch(scalar_asserts=False):
        step, result = run.refute(call_bounded)
    assert step["check"]
    assert step["stack"][-1]["code"].strip() == "torch._check(n > 3)"
    assert result["model"]["u0"] <= 3


@pytest.mark.parametrize(("limit", "witness"), [(42, 42), (38, 40)], ids=["too weak", "too strict"])
def test_assert_with_the_wrong_limit(run, monkeypatch, limit, witness):
    construct = ir.AssertScalar.__init__

    def with_wrong_limit(node, scalar, message):
        construct(node, scalar.subs(40, limit), message)

    monkeypatch.setattr(ir.AssertScalar, "__init__", with_wrong_limit)
    step, result = run.refute(call_bounded)
    assert step["check"]
    assert result["model"]["u0"] == witness


def test_check_that_fixes_a_value(run, monkeypatch):
    """Inductor puts the size in the value's place, and then drops the value and its check."""

    def function(x, count):
        n = count.item()
        torch._check(n == x.size(0))
        return x.new_ones(n) + x

    monkeypatch.setenv("TV_CHECK", "record")
    compiled = torch.compile(function, dynamic=True, fullgraph=True)
    compiled(torch.ones(6), torch.tensor([6]))
    try:
        compiled(torch.ones(6), torch.tensor([2]))
    except RuntimeError:
        assert run.verdicts() == ["valid"]
    else:
        assert run.verdicts() == ["diverges"]


@BACKENDS
def test_check_that_an_operator_makes(run, backend):
    compiled = torch.compile(
        lambda x, y: x[x > 0] + y, dynamic=True, fullgraph=True, backend=backend
    )
    compiled(torch.arange(7.0), torch.ones(6))
    run.assert_proved()
    assert run.steps(check=True, expr="u0 == s17")


def test_wrong_arithmetic_on_a_count(run):
    def function(x):
        return x * (x.nonzero().size(0) // 2 // -3)

    _, result = run.refute(
        torch.compile(function, fullgraph=True, backend="aot_eager"), torch.ones(20)
    )
    count = result["model"]["u0"]
    assert 0 <= count <= 20
    assert count // 2 // -3 != count // -6


@BACKENDS
def test_mark_unbacked(run, backend):
    x = torch.ones(6, 4)
    torch._dynamo.decorators.mark_unbacked(x, 0)
    torch.compile(lambda x: (x + 1).view(-1), fullgraph=True, backend=backend)(x)
    run.assert_proved()
    (size,) = [
        each for each in run.dumps()[0]["inputs"] if each.get("source") == "L['x'].size()[0]"
    ]
    assert size["symbol"] == "u0"


@BACKENDS
def test_cond_on_a_size(run, backend):
    def function(x):
        return torch.cond(x.size(0) > 8, lambda x: x[:2] + 1, lambda x: x[1:] * 2, (x,))

    torch.compile(function, dynamic=True, fullgraph=True, backend=backend)(torch.ones(12))
    run.assert_proved()
