"""PyTorch's faults that no claim covers: stopped where it is wrong, passed where it is right.

Whether it is wrong is found by running each program unchecked, so the tests hold on any version.
"""

import os
from pathlib import Path

import pytest
import torch
import torch.nn.functional as F
import tvcheck
from compile_run import quick_and_full
from reproducing import unvalidated


def ramp(*sizes):
    return torch.arange(float(torch.Size(sizes).numel())).view(sizes)


def cropped_features():
    features = torch.nn.Sequential(torch.nn.Conv2d(1, 40, 2), torch.nn.BatchNorm2d(40)).eval()
    features.requires_grad_(False)
    weight = torch.randn(6, 40)
    return lambda x: F.linear(F.pad(features(x).view(3, -1), (0, -320)), weight), [ramp(3, 1, 4, 4)]


def odd_weight():
    weight = torch.randn(96).as_strided((12, 8, 1), (8, 1, 8))
    return lambda x, w: F.conv1d(x, w), [torch.randn(5, 8, 20), weight]


def patched_rows():
    leaves = [torch.randn(3, rows, 10, requires_grad=True) for rows in (9, 4)]
    return lambda x, patch: x.slice_scatter(patch, 1, 0, 4).sum(1).square(), leaves


def bands():
    return lambda x, y: y + x[torch.arange(40) // 16], [ramp(3) + 1, ramp(4, 40)]


# What makes the program and its arguments, and the nodes that may be blamed.
FAULTS = {
    "restriding": (
        lambda: (lambda x: x.repeat(4, 2)[:, ::2].as_strided((4, 2), (2, 1)), [ramp(1, 1) + 7]),
        "as_strided",
    ),
    "crop": (cropped_features, "pad"),
    "split_loop": (bands, "floordiv getitem add"),
    "nearest": (
        lambda: (lambda x: F.interpolate(x, scale_factor=(1.2, 2.5)), [ramp(1, 1, 4, 4)]),
        "interpolate",
    ),
    "argmin": (lambda: (lambda x: (x.t() + 2).argmin(), [(ramp(3, 5) - 3).abs()]), "argmin"),
    "negative_index": (
        lambda: (lambda x, i: x.index_add(0, i, x[:2] + 1), [ramp(5, 2), torch.tensor([-1, 1])]),
        "index_add",
    ),
    "scatter_gradient": (patched_rows, "slice_scatter"),
    "sign_layout": (lambda: (lambda x, y: x.copysign(y), [ramp(7, 4).t(), ramp(4, 7)]), "copysign"),
    "weight_layout": (odd_weight, "conv1d"),
}


def outcome(function, arguments):
    try:
        result = function(*arguments)
        if result.requires_grad:
            return torch.cat([x.flatten() for x in torch.autograd.grad(result.sum(), arguments)])
        return result.clone()
    except tvcheck.TranslationValidationError:
        raise
    except (AssertionError, IndexError, RuntimeError):
        return None


def are_alike(a, b):
    if a is None or b is None:
        return a is b
    return a.stride() == b.stride() and torch.allclose(a, b, rtol=1e-3, atol=1e-3)


@pytest.mark.usefixtures("code_unread", "uncached")
@pytest.mark.parametrize("name", quick_and_full(FAULTS, ["restriding", "argmin", "sign_layout"]))
def test_verdict_agrees_with_what_pytorch_does(run, monkeypatch, name):
    make, nodes = FAULTS[name]
    function, arguments = make()
    with unvalidated():
        is_right = are_alike(*(outcome(x, arguments) for x in (function, torch.compile(function))))
    torch._dynamo.reset()
    monkeypatch.setenv("TV_CHECK_FAIL_ON", "layout")
    if is_right:
        outcome(torch.compile(function), arguments)
        run.assert_agreed()
        return
    with pytest.raises(tvcheck.TranslationValidationError):
        outcome(torch.compile(function), arguments)
    seen = run.dumps()[-1]["comparison"]["difference"]
    assert any(node in seen["node"] for node in nodes.split())
    assert seen["stack"][-1]["file"] == __file__


def test_a_size_that_is_captured_as_data(run):
    def function(x):
        return torch.Tensor((x + 1).size()).zero_()

    x = torch.ones(3, 5)
    with unvalidated():
        is_right = torch.compile(function, backend="eager")(x).size() == (3, 5)
    torch._dynamo.reset()
    if is_right:
        assert tvcheck.compare(function, x).valid
        return
    seen, _ = run.differ(tvcheck.compare, function, x)
    assert (seen["differs"], seen["stage"]) == ("sizes", "capture")
    assert "torch.Tensor((x + 1)" in seen["stack"][-1]["code"] and "zero_" not in seen["node"]


@pytest.mark.full
@pytest.mark.usefixtures("corners", "uncached")
def test_a_backward_graph_that_keeps_the_traced_strides(run):
    convolution = torch.nn.Conv2d(3, 8, 3, bias=False)
    compiled = torch.compile(lambda x: convolution(x), dynamic=True)
    with unvalidated():
        compiled(torch.randn(5, 3, 9, 11)).sum().backward()
        try:
            compiled(torch.randn(5, 3, 7, 10)).sum().backward()
            is_right = True
        except AssertionError:
            is_right = False
    torch._dynamo.reset()

    def first_step():
        compiled(torch.randn(5, 3, 9, 11)).sum().backward()

    if is_right:
        first_step()
        run.assert_agreed(["a made-up input that eager rejects"])
        return
    seen, report = run.differ(first_step)
    assert (seen["differs"], seen["of"], seen["stage"]) == ("raises", "gradient", "backend")
    assert "conv2d" in seen["node"] and "raises in the backward pass" in report


@pytest.mark.full
def test_an_overflow_in_a_triton_kernel(run):
    program = """
        import triton_on_cpu, torch
        function = lambda x: torch.arange(8) * torch.tensor([900_000_000]) + x
        x = torch.zeros(1, dtype=torch.int64)
        assert torch.equal(torch.compile(function)(x), function(x))
    """
    folders = os.environ["TV_TRITON_PATH"], str(Path(__file__).parent), os.getenv("PYTHONPATH", "")
    path = os.pathsep.join(filter(None, folders))
    is_right = run.script(program, PYTHONPATH=path, TV_CHECK="0").returncode == 0
    done = run.script(program, PYTHONPATH=path)
    assert run.verdicts() == ["valid" if is_right else "diverges"]
    assert is_right or "target=operator.mul" in done.stderr
