"""Rounding, ties, thresholds, chance and garbage are no differences."""

import pytest
import torch
import torch.nn.functional as F
from architectures import ARCHITECTURES, build
from compile_run import quick_and_full
from torch.export import Dim
from wrong_backends import replacing

EXCUSED = ["values that depend on random numbers", "an input for which no time was left"]


def half(*sizes):
    return torch.randn(sizes).bfloat16()


def many_small_steps(x):
    for _ in range(40):
        x = x + 0.001
    return x


def under_autocast(x):
    with torch.autocast("cpu"):
        return F.gelu(x @ x.t()).softmax(-1) @ x


def partly_written(x):
    result = torch.empty(2, *x.size())
    result[0] = x
    return result, result > 0


PROGRAMS = {
    "bfloat16": (lambda x: (x * 1.7 + 0.3).exp() - (x * 1.7).exp(), lambda: half(200, 300)),
    "stalling_sum": (many_small_steps, lambda: half(50)),
    "autocast": (under_autocast, lambda: torch.randn(64, 48)),
    "long_sum": (lambda x: (x.sum(), x.mean(), x.var()), lambda: torch.full((2**24,), 0.1)),
    "cancelling": (lambda x: (x - x.mean()).sum(), lambda: torch.randn(100_000) + 50),
    "threshold": (lambda x: (x * 1.1 + 0.3 > 0.7, (x * 9.1).floor().long()), lambda: half(99999)),
    "chosen_rows": (lambda x: (x * 1.1 + 0.3 > 0.7).nonzero(), lambda: half(9999)),
    "argmax": (lambda x: (x * 1.1 + 0.3).argmax(1), lambda: half(999, 200)),
    "overflow": (lambda x: 1e4 / (x * x * 300), lambda: torch.rand(99).half() * 200 + 20),
    "constant_rows": (lambda x: F.layer_norm(x, [77]), lambda: torch.full((3, 77), 0.3)),
    "saturated": (
        lambda x: F.binary_cross_entropy((x * 7.3).sigmoid(), x.abs() % 1, reduction="none"),
        lambda: half(999),
    ),
    "rare_dropout": (lambda x: F.dropout(x, 0.001), lambda: torch.randn(20_000)),
    "random_choice": (lambda x: x[torch.rand_like(x) < 0.5], lambda: torch.randn(500)),
    "garbage": (partly_written, lambda: torch.randn(40)),
}
QUICK = ["bfloat16", "threshold", "rare_dropout", "garbage"]


@pytest.mark.parametrize("name", quick_and_full(PROGRAMS, QUICK))
@pytest.mark.usefixtures("data_dependent")
def test_inductor_may_round_and_draw_otherwise(run, name):
    function, make = PROGRAMS[name]
    torch.compile(function)(make())
    run.assert_agreed(EXCUSED if name in ("rare_dropout", "random_choice") else ())


def last_of_equals(x, dim):
    return x.size(dim) - 1 - x.flip(dim).argmax(dim)


def first_write_wins(x, dim, places, values):
    return x.scatter(dim, places.flip(dim), values.flip(dim))


def unstable(x, dim):
    return x.size(dim) - 1 - x.flip(dim).argsort(dim=dim, stable=True)


@pytest.mark.parametrize(
    ("method", "other_way", "function"),
    [
        ("argmax", last_of_equals, lambda x: x.argmax(1)),
        ("argsort", unstable, lambda x: x.argsort(1)),
        ("scatter", first_write_wins, lambda x: x.scatter(1, x, x.cumsum(1))),
    ],
)
def test_ties_may_fall_either_way(run, method, other_way, function):
    x = torch.randint(3, (50, 9))
    assert not torch.equal(
        torch.compile(function, backend=replacing(method, other_way))(x), function(x)
    )
    run.assert_agreed()


CASES = [
    f"{x} {y} {z}"
    for x in ARCHITECTURES
    for y in ("float32", "bfloat16")
    for z in ("eval", "train")
]


@pytest.mark.parametrize("case", quick_and_full(CASES, ["llama bfloat16 eval"]))
@pytest.mark.usefixtures("corners")
def test_architectures(run, case):
    name, dtype, mode = case.split()
    dtype, is_training = getattr(torch, dtype), mode == "train"
    model, inputs = build(name)
    model.to(dtype).train(is_training)
    inputs = {key: x.to(dtype) if x.is_floating_point() else x for key, x in inputs.items()}
    # With it, a convolution's backward is really wrong: see test_comparison_faults.py.
    options = {"layout_optimization": False} if is_training else {}
    dynamic = True
    if is_training and name == "swin":  # Inductor takes over 20 minutes with all sizes dynamic.
        dynamic = None
        torch._dynamo.mark_dynamic(inputs["pixel_values"], 0)
    with torch.set_grad_enabled(is_training):
        result = torch.compile(model, dynamic=dynamic, options=options)(**inputs)[0]
    if is_training:
        result.float().sin().mean().backward()
    assert set(run.verdicts()) == {"valid"} and any(x.get("compared") for x in run.results())
    assert set(run.left_out()) <= {
        *EXCUSED,
        "a made-up input that eager rejects",
        "an input that is much more work than the traced call",
    }
    assert not is_training or any(dump["comparison"].get("gradients") for dump in run.dumps())
    assert run.warnings() == []


@pytest.mark.parametrize("name", quick_and_full(["llama", "bert", "gpt2"], ["llama"]))
def test_an_export_whose_branches_at_size_one_change_nothing(run, name):
    model, inputs = build(name)
    sizes = {0: Dim.DYNAMIC, 1: Dim.DYNAMIC}
    torch.export.export(model, (), inputs, dynamic_shapes=dict.fromkeys(inputs, sizes))
    assert run.verdicts() == ["valid"] and run.dumps()[0]["comparison"]["calls"]
    if any("sizes 0 and 1" in each["reason"] for each in run.dumps()[0].get("skipped", ())):
        assert "a sample and no proof" in run.warnings()[0]
