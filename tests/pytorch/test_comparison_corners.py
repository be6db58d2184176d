"""TV_CHECK_COMPARE=all finds what is right on the traced call, and wrong on another."""

import ctypes
from pathlib import Path

import pytest
import torch
from wrong_backends import replacing

pytestmark = pytest.mark.usefixtures("corners")
TOO_HEAVY = "an input that is much more work than the traced call"


def function(x, y):
    return x.flip(0) + 1, y * 2


def wrong_when(condition):
    return replacing("flip", lambda x, dim: x + 0 if condition(x) else x.flip(dim))


@pytest.mark.parametrize(
    ("condition", "sizes"),
    [
        (lambda x: x.size(0) == 2, (2, 2)),
        (lambda x: x.size(1) > 16 and x.size(1) % 16, (2, 17)),
        (lambda x: x.size(0) > x.size(1), (3, 2)),
        (lambda x: x.storage_offset() % 2, (2, 2)),
    ],
    ids=["least size", "vector tail", "order of sizes", "offset"],
)
def test_a_fault_on_other_inputs_is_found_and_shrunk(run, condition, sizes):
    compiled = torch.compile(function, backend=wrong_when(condition), dynamic=True)
    seen, _ = run.differ(compiled, torch.randn(12, 32), torch.randn(5))
    assert tuple(seen["model"][f"L['x'].size()[{dim}]"] for dim in (0, 1)) == sizes
    assert seen["made_up"] and "flip" in seen["node"]


def test_strides_that_the_guards_leave_free(run):
    backend = wrong_when(lambda x: x.stride(0) % 2)
    compiled = torch.compile(function, backend=backend, dynamic=True)
    seen, _ = run.differ(compiled, torch.randn(12, 40)[:, :32], torch.randn(5))
    assert seen["model"]["L['x'].stride()[0]"] % 2


def test_data_that_hides_a_fault_is_replaced(run):
    compiled = torch.compile(function, backend=wrong_when(lambda _: True))
    assert run.differ(compiled, torch.ones(4, 3), torch.ones(5))[0]["made_up"]


def children():
    """PyTorch may have some of its own, for symbolising stacks."""
    return {
        x for path in Path("/proc/self/task").glob("*/children") for x in path.read_text().split()
    }


def test_a_crash_is_a_finding_and_the_job_lives(run):
    before = children()

    def crashing(x, dim):
        return ctypes.string_at(0) if x.size(0) % 2 else x.flip(dim)

    compiled = torch.compile(function, backend=replacing("flip", crashing), dynamic=True)
    seen, _ = run.differ(compiled, torch.randn(12, 6), torch.randn(5))
    assert (seen["differs"], seen["compiled"]) == ("crash", "ends with SIGSEGV")
    assert seen["model"]["L['x'].size()[0]"] == 3 and "flip" in seen["node"]
    assert children() == before


@torch.library.custom_op("comparison::every_third", mutates_args=())
def every_third(x: torch.Tensor) -> torch.Tensor:
    return x[::3].clone()


every_third.register_fake(lambda x: x.new_empty(x.size(0) // 3))


@pytest.mark.parametrize("backend", ["aot_eager", "inductor"])
def test_a_wrong_fake_rule_is_blamed(run, backend):
    compiled = torch.compile(lambda x: every_third(x).sin().mean(), backend=backend, dynamic=True)
    seen, report = run.differ(compiled, torch.randn(12))
    assert seen["stage"] == "shape rule" and seen["model"]["L['x'].size()[0]"] % 3
    assert "The fake rule of torch.ops.comparison.every_third" in report
    assert "compiler bug" not in report


def test_indices_stay_in_range_and_nothing_is_recompiled(run):
    torch._dynamo.utils.counters.clear()
    compiled = torch.compile(lambda table, rows: table[rows].sum(0), dynamic=True)
    compiled(torch.randn(50, 6), torch.tensor([49, 3, 17, 0]))
    run.assert_agreed()
    assert run.dumps()[0]["comparison"]["calls"] > 5
    assert torch._dynamo.utils.counters["stats"]["unique_graphs"] == 1


def test_kernels_with_threads_run_after_the_job_has_used_its_own(run):
    x = torch.randn(600, 700)
    with torch._inductor.config.patch({"cpp.threads": 2}):
        (x @ x.t()).sum()
        torch.compile(lambda x: x.exp().sum(1), dynamic=True)(x)
    run.assert_agreed(["an input for which no time was left", TOO_HEAVY])


def wrong_at_a_far_boundary(width):
    weight = torch.nn.Parameter(torch.ones(width), requires_grad=False)
    return torch.compile(
        lambda x: (x[:5000].flip(0)[:, None] * weight).sum(1),
        backend=wrong_when(lambda x: x.size(0) > 4000),
        dynamic=True,
    )


def test_a_large_corner_of_a_light_graph_is_run(run):
    seen, _ = run.differ(wrong_at_a_far_boundary(width=2), torch.randn(12))
    assert seen["model"]["L['x'].size()[0]"] > 4000


def test_a_large_corner_of_a_heavy_graph_is_left_out_and_counted(run):
    wrong_at_a_far_boundary(width=4096)(torch.randn(12))
    run.assert_agreed([TOO_HEAVY])
    assert TOO_HEAVY in run.left_out()
