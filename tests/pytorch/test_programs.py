"""Correct programs are proved with the default backend, and give eager's results."""

import pytest
import torch
from compile_run import quick_and_full
from programs import PROGRAMS

QUICK = (
    "windows",
    "pad_of_reshape",
    "avg_pool",
    "bilinear",
    "cat_reshaped",
    "masked_rows",
    "conditional",
)
WITH_BACKWARD = (
    "split_heads",
    "strided_slice",
    "reflect_pad",
    "max_pool",
    "avg_pool",
    "nearest",
    "cat_columns",
    "boolean_mask",
)

pytestmark = pytest.mark.usefixtures("data_dependent")


@pytest.mark.parametrize("name", quick_and_full(PROGRAMS, QUICK))
def test_forward(run, name):
    if name == "float_item" and torch.__version__ < "2.9":
        pytest.skip("PyTorch itself cannot compile this")
    function, shapes = PROGRAMS[name]
    inputs = [torch.randn(shape) for shape in shapes]
    compiled = torch.compile(function, dynamic=True, fullgraph=True)
    torch.testing.assert_close(compiled(*inputs), function(*inputs))
    run.assert_proved()
    assert run.steps(stage="inductor")


@pytest.mark.parametrize("name", quick_and_full(WITH_BACKWARD, ["strided_slice"]))
def test_backward(run, name):
    function, shapes = PROGRAMS[name]
    inputs = [torch.randn(shape, requires_grad=True) for shape in shapes]
    compiled = torch.compile(function, dynamic=True, fullgraph=True)
    torch.testing.assert_close(
        *(torch.autograd.grad(each(*inputs).sum(), inputs) for each in (compiled, function))
    )
    run.assert_proved()
    # The backward graph of a mask has no claim that the forward graph has not made.
    assert run.steps(stage="inductor" if name == "boolean_mask" else "backward")
