"""The steps of an export must hold on every input that the exported program lets in."""

import pytest
import torch
from architectures import build
from torch.export import Dim

SIZE = "L['x'].size()[0]"
MODES = pytest.mark.parametrize("strict", [False, True], ids=["non-strict", "strict"])


class Program(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, x, y):
        return self.function(x, y)


def export(function, strict, x_dim, y_dim=None, sizes=(12, 5)):
    inputs = tuple(torch.ones(size, 3) for size in sizes)
    shapes = {"x": {0: x_dim}, "y": {0: y_dim}}
    return torch.export.export(Program(function), inputs, dynamic_shapes=shapes, strict=strict)


@MODES
def test_ranges_are_the_guards(run, strict):
    def function(x, y):
        return torch.cat([x, y]).flatten() if x.size(0) > 3 else x

    export(function, strict, Dim("n", min=4, max=64), Dim("m"))
    run.assert_proved()
    (dump,) = run.dumps()
    assert {f"{SIZE} >= 4", f"{SIZE} <= 64"} <= set(dump["guards"])
    assert {step["stage"] for step in dump["steps"]} == {"export"}


@MODES
@pytest.mark.parametrize("sizes", [(12, 13), (12, 5)], ids=["derived", "derived alone"])
def test_derived_dimensions(run, strict, sizes):
    n = Dim("n", min=3, max=50)
    dims = (n, n + 1) if sizes == (12, 13) else (2 * n, None)
    export(lambda x, y: x.view(-1).sum() + y[1:], strict, *dims, sizes)
    run.assert_proved()


@MODES
def test_wrong_arithmetic(run, strict):
    def function(x, y):
        return x * (x.size(0) // 2 // -3)

    step, result = run.refute(export, function, strict, Dim("n", min=10, max=64))
    assert result["model"][SIZE] == 13
    assert step["stack"][-1]["function"] == "function"


@MODES
def test_branch_on_a_size_that_the_program_lets_in(run, monkeypatch, strict):
    def function(x, y):
        return x - 1 if x.size(0) == 1 else x + 1

    _, result = run.refute(export, function, strict, Dim("n", min=2, max=64))
    assert result["model"][SIZE] == 1
    assert "TV_CHECK_ASSUME" in result["report"]

    with monkeypatch.context() as promised:
        promised.setenv("TV_CHECK_ASSUME", "x.size(0) >= 2")
        export(function, strict, Dim("n", min=2, max=64))
    assert run.verdicts()[-1] == "valid"

    monkeypatch.setenv("TV_CHECK", "warn")
    inputs = torch.ones(1, 3), torch.ones(5, 3)
    module = export(function, strict, Dim("n", min=2, max=64)).module()
    assert not torch.equal(module(*inputs), function(*inputs))


@MODES
def test_data_dependent_sizes(run, strict):
    def function(x, y):
        rows = x[x[:, 0] > 0]
        torch._check(rows.size(0) >= 3)
        return rows[2] + y

    export(function, strict, Dim("n", max=64))
    run.assert_proved()
    assert run.steps(check=True)


@MODES
def test_sizes_that_the_trace_finds_equal(run, strict):
    export(lambda x, y: x + y, strict, Dim.AUTO, Dim.AUTO, sizes=(12, 12))
    run.assert_proved()


def test_decisions_that_become_asserts(run):
    program = Program(lambda x, y: x.view(-1, 4, x.size(1) // 4, 4).transpose(1, 2).flatten(2))
    shapes = {"x": (Dim.AUTO, Dim.AUTO), "y": None}
    torch.export.export(program, (torch.ones(12, 20), torch.ones(1)), dynamic_shapes=shapes)
    run.assert_proved()


def test_branches_of_cond(run):
    def function(x, y):
        return torch.cond(y.sum() > 0, lambda x: x.flatten().cos(), lambda x: x.view(-1) + 1, (x,))

    export(function, False, Dim.AUTO)
    run.assert_proved()


@MODES
def test_view_and_string_as_inputs(run, strict):
    program = Program(lambda x, y: x.contiguous().view(-1) * len(y))
    shapes = {"x": {0: Dim("n", max=64)}, "y": None}
    torch.export.export(program, (torch.ones(6, 8).t(), "é"), dynamic_shapes=shapes, strict=strict)
    run.assert_proved()


def test_static_export(run):
    export(lambda x, y: x.sum() + y, False, None)
    run.assert_proved()


def test_model(run):
    model, inputs = build("resnet")
    shapes = {"pixel_values": {0: Dim.AUTO, 2: Dim.AUTO, 3: Dim.AUTO}}
    torch.export.export(model, (), inputs, dynamic_shapes=shapes)
    run.assert_proved()


def test_text_model_for_sizes_from_2(run, monkeypatch):
    monkeypatch.setenv("TV_CHECK_ASSUME", "input_ids.size(0) >= 2; input_ids.size(1) >= 2")
    model, inputs = build("bert")
    shapes = dict.fromkeys(inputs, (Dim.AUTO, Dim.AUTO))
    torch.export.export(model, (), inputs, dynamic_shapes=shapes)
    run.assert_proved()
