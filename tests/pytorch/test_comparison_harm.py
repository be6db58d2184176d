"""A job is the same with the comparison as without it."""

import gc
import weakref

import pytest
import torch
import tvcheck
from reproducing import unvalidated
from torch._dynamo.backends.common import aot_autograd
from torch._dynamo.utils import counters
from torch._functorch.aot_autograd import make_boxed_func
from torch.utils.checkpoint import checkpoint

RANDOM = "values that depend on random numbers"


def training_job(backend):
    torch._dynamo.reset()
    counters.clear()
    torch.manual_seed(1)
    layers = torch.nn.Linear(6, 8), torch.nn.BatchNorm1d(8), torch.nn.Dropout(0.3)
    model, events = torch.nn.Sequential(*layers), []
    model[0].weight.register_hook(lambda _: events.append("gradient"))
    model[0].bias.register_post_accumulate_grad_hook(lambda _: events.append("accumulated"))
    compiled, results = torch.compile(model, backend=backend), []

    def pack(tensor):
        events.append("packed")
        return tensor.detach()

    for batch in (5, 7):
        with torch.autograd.graph.saved_tensors_hooks(pack, lambda saved: saved):
            results.append(compiled(torch.randn(batch, 6)))
        results[-1].square().sum().backward()
    tensors = [*results, *model.buffers(), *(each.grad for each in model.parameters())]
    return [*tensors, torch.get_rng_state()], events, counters["stats"]["unique_graphs"]


@pytest.mark.parametrize("compares", ["first", "all"])
@pytest.mark.parametrize("backend", ["aot_eager", "inductor"])
def test_results_random_numbers_buffers_hooks_and_compiles(run, monkeypatch, backend, compares):
    monkeypatch.setenv("TV_CHECK_COMPARE", compares)
    tensors, *counts = training_job(backend)
    with unvalidated():
        plain_tensors, *plain_counts = training_job(backend)
    torch.testing.assert_close(tensors, plain_tensors, rtol=0, atol=0)
    assert counts == plain_counts
    run.assert_agreed([RANDOM, "an input for which no time was left"])
    assert any(dump["comparison"].get("gradients") for dump in run.dumps())


def test_no_backward_graph_is_compiled_before_the_job_asks(run):
    compiled_backward = []

    def note(module, _):
        compiled_backward.append(module)
        return make_boxed_func(module)

    backend = aot_autograd(fw_compiler=lambda module, _: make_boxed_func(module), bw_compiler=note)
    result = torch.compile(lambda x: x.sin().cos(), backend=backend)(torch.ones(3).requires_grad_())
    assert not compiled_backward
    result.sum().backward()
    assert len(compiled_backward) == 1 and run.dumps()[-1]["comparison"]["gradients"]


@pytest.mark.usefixtures("uncached")
def test_the_job_may_still_retain_its_graph(run):
    x = torch.randn(4, 4, requires_grad=True)
    loss = torch.compile(lambda x: (x @ x).relu().matmul(x).sum())(x)
    loss.backward(retain_graph=True)
    loss.backward()
    run.assert_agreed()


def test_inside_a_checkpoint(run):
    x = torch.randn(5, requires_grad=True)
    compiled = torch.compile(lambda x: x.sin().exp(), backend="aot_eager")
    checkpoint(compiled, x, use_reentrant=False).sum().backward()
    torch.testing.assert_close(x.grad, x.cos() * x.sin().exp())
    run.assert_agreed()


def test_inputs_that_overlap_are_changed_once(run):
    def function(a, b):
        a.add_(1)
        return a * b

    base, twin = torch.arange(12.0).view(3, 4), torch.arange(12.0).view(3, 4)
    with tvcheck.validate("warn"):  # Their offsets have no guard.
        result = torch.compile(function, backend="aot_eager")(base[0], base[0].view(4))
    torch.testing.assert_close((result, base), (function(twin[0], twin[0]), twin))


def test_no_large_input_is_kept_alive(run):
    x = torch.randn(600, 600, requires_grad=True)
    storage = weakref.ref(x.untyped_storage())
    compiled = torch.compile(lambda x: x.sin(), backend="aot_eager")
    compiled(x)
    del x
    gc.collect()
    assert storage() is None
    compiled(torch.randn(600, 600, requires_grad=True)).sum().backward()
    run.assert_agreed()
    assert run.dumps()[-1]["comparison"]["gradients"]


def test_an_error_in_both_leaves_the_modes_as_they_were(run):
    def function(x, rows):
        with torch.no_grad(), torch.autocast("cpu"):
            return x[rows]

    with pytest.raises(IndexError):
        torch.compile(function, backend="aot_eager")(torch.ones(3), torch.tensor([5]))
    assert torch.is_grad_enabled() and not torch.is_autocast_enabled("cpu")
    run.assert_agreed()


calls = []


@torch.library.custom_op("comparison::counted", mutates_args=())
def counted(x: torch.Tensor) -> torch.Tensor:
    calls.append(1)
    return x + 1


counted.register_fake(torch.empty_like)


@pytest.mark.parametrize("compares", ["first", "all"])
def test_a_custom_operator_runs_once_in_the_job(run, monkeypatch, compares):
    monkeypatch.setenv("TV_CHECK_COMPARE", compares)
    calls.clear()
    torch.compile(lambda x: counted(x) * 2, backend="aot_eager")(torch.ones(3))
    assert calls == [1]
    reason = "the custom operator torch.ops.comparison.counted.default, which only"
    assert any(each.startswith(reason) for each in run.left_out()) == (compares == "first")


def test_what_is_left_out_is_said_at_the_end(run):
    done = run.script(
        """
        import torch, torch.distributed as dist
        from torch.distributed import _functional_collectives as collectives

        dist.init_process_group("gloo", store=dist.HashStore(), rank=0, world_size=1)
        group = dist.group.WORLD
        reduce = lambda x: collectives.all_reduce(x + 1, "sum", group) * 2
        torch.compile(reduce, backend="aot_eager")(torch.ones(3))
        assert group._get_sequence_number_for_group() == 1
        torch.compile(lambda x: x + 1, backend="aot_eager")(torch.ones(1000, 1000))
        """,
        TV_CHECK_COMPARE="all",
        TV_CHECK_COMPARE_MEMORY="2",
        GLOO_SOCKET_IFNAME="lo",
    )
    assert done.returncode == 0, done.stderr
    assert "in 1 graph: the graph calls torch.ops._c10d_functional.all_reduce" in done.stderr
    assert "in 1 graph: a run that needs more memory than TV_CHECK_COMPARE_MEMORY" in done.stderr


def test_an_exported_module_has_no_extra_effect(run, tmp_path, capfd):
    class Talker(torch.nn.Module):
        def __init__(self, path):
            super().__init__()
            self.path, self.norm = path, torch.nn.BatchNorm1d(3)

        def forward(self, x):
            print("running", flush=True)
            if self.path:
                with open(self.path, "a") as log:
                    log.write("ran\n")
            return self.norm(x)

    for module in (Talker(None), Talker(tmp_path / "log")):
        torch.export.export(module, (torch.randn(4, 3),))
        assert capfd.readouterr().out == "running\n" and module.norm.num_batches_tracked == 0
    assert (tmp_path / "log").read_text() == "ran\n"
    assert run.left_out() == ["the module writes a file or uses the network"]


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_large_weights_are_read_in_place_and_stay_as_they_are(run, monkeypatch, mode):
    monkeypatch.setenv("TV_CHECK_COMPARE_MEMORY", "3")
    weight = torch.randn(1024, 2048).bfloat16()
    before = weight.clone()

    def function(x, weight):
        return (torch.einsum("bi,oi->bo", x, weight) * 1.1 + 0.3).floor().argsort()

    with mode():
        torch.compile(function)(torch.randn(3, 2048).bfloat16(), weight)
    run.assert_agreed()
    assert torch.equal(weight, before)
