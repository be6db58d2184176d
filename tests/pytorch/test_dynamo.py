"""What Dynamo's tracing of sizes, numbers and layouts leaves in a dump."""

import math

import pytest
import torch
from torch.fx.experimental import _config as shape_config
from torch.testing._internal.two_tensor import TwoTensor

SIZE = "L['x'].size()[0]"


def traced(function, **options):
    return torch.compile(function, **{"dynamic": True, "backend": "aot_eager", **options})


def split(x, shape):
    return x.split(shape)


@pytest.mark.parametrize("backend", ["eager", "inductor"])
@torch._dynamo.config.patch(assume_static_by_default=False)
def test_planted_guard_is_stopped_at_its_node(run, backend):
    with shape_config.patch(inject_EVALUATE_EXPR_flip_equality_TESTING_ONLY=True):
        step, result = run.refute(
            torch.compile(split, backend=backend), torch.randn(20), (5, 10, 5)
        )
    assert step["node"].startswith("%split = call_method[target=split]")
    assert step["stack"][-1]["code"].strip() == "return x.split(shape)"
    for symbol in ("s77", "s86", "s52", "s3"):
        assert f"==> {symbol}: " in result["report"]


@torch._dynamo.config.patch(assume_static_by_default=False)
def test_split_is_valid(run):
    parts = traced(split, dynamic=None)(torch.randn(20), (5, 10, 5))
    assert [len(part) for part in parts] == [5, 10, 5]
    run.assert_proved()


def test_backend_failure_with_no_wrong_step_reaches_the_user(run):
    def broken(graph, inputs):
        raise NotImplementedError("no such kernel")

    with pytest.raises(torch._dynamo.exc.BackendCompilerFailed, match="no such kernel"):
        traced(lambda x: x[1:] + 1, backend=broken)(torch.ones(5))
    assert run.verdicts() == ["unknown"]
    assert run.warnings() == []


# Each is recorded as the expression on the right.
ARITHMETIC = [
    (lambda n: round(n / 4), "round(s77 / 4)"),
    (lambda n: math.floor(n / 4), "math.floor(s77 / 4)"),
    (lambda n: math.ceil(n / 4), "math.ceil(s77 / 4)"),
    (lambda n: int(n / 4), "int(s77 / 4)"),
    (lambda n: torch.sym_sum([n, n, 3]), "s77 + s77 + 3"),
    (lambda n: n**3, "s77 ** 3"),
    (lambda n: n << 2, "s77 << 2"),
    (lambda n: n >> 2, "s77 >> 2"),
    (lambda n: n & 5, "s77 & 5"),
    (lambda n: n | 5, "s77 | 5"),
    (lambda n: abs(n - 20), "abs(s77 - 20)"),
    (lambda n: max(n, 20), "max(s77, 20)"),
    (lambda n: n % 5, "s77 % 5"),
    (lambda n: torch.sym_ite(n > 20, n, n + 1), "s77 if s77 > 20 else s77 + 1"),
]


@pytest.mark.parametrize(("compute", "recorded"), ARITHMETIC, ids=[text for _, text in ARITHMETIC])
def test_arithmetic_is_recorded_as_the_programs_own(run, compute, recorded):
    x = torch.ones(13)
    assert torch.equal(traced(lambda x: x * compute(x.size(0)))(x), x * compute(13))
    (step,) = [step for step in run.steps(expr=recorded) if "given" not in step]
    assert step["node"]
    run.assert_proved()


def test_int_float_and_bool_inputs(run):
    def function(x, count, scale, flag):
        return x.new_ones(count + 1) * scale if flag and scale > 0.5 else x

    traced(function)(torch.ones(3), 7, 1.5, True)
    inputs = {each.get("source"): each for each in run.dumps()[0]["inputs"]}
    assert inputs["L['count']"]["hint"] == 7
    assert (inputs["L['scale']"]["type"], inputs["L['scale']"]["hint"]) == ("float", 1.5)
    run.assert_proved()


def test_guards_are_those_of_the_guard_tree(run):
    x = torch.ones(6, 4)
    torch._dynamo.mark_dynamic(x, 0)
    traced(lambda x: x + 1 if x.size(0) % 2 == 0 else x, dynamic=None)(x)
    guards = [guard["expr"] for guard in run.dumps()[0]["guards"]]
    assert {"L['x'].size()[1] == 4", f"({SIZE} % 2) == 0", f"2 <= {SIZE}"} <= set(guards)
    assert not any("storage_offset" in guard for guard in guards)


def test_unguarded_offset_matters_only_when_read(run):
    base = torch.arange(20.0)
    traced(lambda x, y: x.sum() + y)(base[5:9], torch.ones(5))
    run.assert_proved()

    # Duck sizing gives the offset the symbol of `y`'s size, which the view then fixes at 6.
    def reads(y, x):
        return y.sum() + x + x.storage_offset() + y.view(2, 3).sum()

    step, result = run.refute(traced(reads), torch.ones(6), base[6:10])
    assert step["stack"][-1]["function"] == "reads"
    assert result["model"]["L['x'].storage_offset()"] != 6


def test_specialised_size_that_a_views_base_shares(run):
    traced(lambda x, y: x.sum() + y.view(4, 5))(torch.ones(20)[2:9], torch.ones(20))
    run.assert_proved()


def test_stack_leads_through_inlined_calls(run):
    def inner(n):
        return (n // 2) // -3

    def outer(x):
        return x * inner(x.size(0))

    step, result = run.refute(traced(outer), torch.ones(12))
    assert [frame["function"] for frame in step["stack"]] == ["outer", "inner"]
    size = result["model"][SIZE]
    assert inner(size) != size // -6


def test_each_graph_gets_a_dump(run):
    def function(x):
        y = x.flatten()
        torch._dynamo.graph_break()
        return y[1:] * 2

    compiled = traced(function)
    compiled(torch.ones(3, 4))
    compiled(torch.ones(5, 6))
    assert len(run.dumps()) == 2
    run.assert_proved()


def test_program_that_raises_where_the_graph_returns_gets_a_warning(run):
    traced(lambda x: x * ((x.size(0) - 4) // (x.size(0) - 4)))(torch.ones(12))
    assert run.verdicts() == ["valid"]
    assert any("raises" in text for text in run.warnings())


def test_jagged_tensor_compiles_and_its_gaps_are_counted(run):
    x = torch.nested.nested_tensor(
        [torch.ones(2, 5), torch.ones(4, 5), torch.ones(3, 5)], layout=torch.jagged
    )
    result = traced(lambda x: (x * 2).sin())(x)
    assert torch.equal(result.values(), (x * 2).sin().values())
    run.assert_proved()
    assert any("jagged" in each["reason"] for each in run.dumps()[0]["skipped"])


def test_tensor_subclass(run):
    x = TwoTensor(torch.ones(4, 6), torch.zeros(4, 6))
    result = traced(lambda x: x.view(-1) * x.size(0))(x)
    assert torch.equal(result.a, torch.full((24,), 4.0))
    run.assert_proved()
