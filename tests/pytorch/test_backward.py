"""A backward graph that is compiled after the guards are frozen has a dump of its own."""

import pytest
import torch
from torch._dynamo.backends.common import aot_autograd
from torch._functorch.aot_autograd import make_boxed_func

pytestmark = pytest.mark.usefixtures("uncached")


def late_backend(inspect_backward):
    """A backend that puts off its backward graph, as Inductor does when it saves no sizes."""
    ready = []

    def compile_forward(graph, _):
        return make_boxed_func(graph.forward)

    def compile_backward(graph, inputs):
        if not ready:
            raise RuntimeError("not yet")
        inspect_backward(next(each for each in inputs if isinstance(each, torch.Tensor)))
        return make_boxed_func(graph.forward)

    return aot_autograd(fw_compiler=compile_forward, bw_compiler=compile_backward), ready


def forward(inspect_backward):
    backend, ready = late_backend(inspect_backward)
    loss = torch.compile(lambda x: x.sin(), dynamic=True, backend=backend)(
        torch.ones(12, requires_grad=True)
    ).sum()
    ready.append(True)
    return loss


def test_condition_that_nothing_checks(run):
    loss = forward(lambda tensor: bool(tensor.size(0) % 4 == 0))
    run.assert_proved()
    step, result = run.refute(loss.backward)
    assert (step["stage"], step["expr"]) == ("backward", "s77 % 4 == 0")
    assert result["model"]["L['x'].size()[0]"] % 4 != 0


def test_refuted_graph_does_not_run_on_the_second_try(run):
    loss = forward(lambda tensor: bool(tensor.size(0) % 4 == 0))
    for _ in range(2):
        run.refute(lambda: loss.backward(retain_graph=True))


def test_condition_that_the_forward_guards_imply(run):
    forward(lambda tensor: bool(tensor.size(0) > 1)).backward()
    assert run.verdicts() == ["valid", "valid"]


def test_inductors_late_backward(run):
    x = torch.ones(5, 6, requires_grad=True)
    torch.compile(lambda x: x.t().reshape(-1)[3:].sin(), dynamic=False)(x).sum().backward()
    run.assert_proved()
    assert [dump["graph"]["id"] for dump in run.dumps()] == ["0/0", "0/0/backward"]
    assert {step["stage"] for step in run.dumps()[1]["steps"]} == {"backward"}
