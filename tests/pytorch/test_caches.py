"""A hit on PyTorch's caches brings back the steps of the cold compile, or counts as a miss."""

import pytest
import torch
from test_inductor import plant_wrong_index
from torch._dynamo.utils import counters
from tvcheck.patching import activation

CACHES = pytest.mark.parametrize("cache", ["aot_autograd", "inductor"])


@pytest.fixture
def hits(cache):
    """Leaves `cache` as the outermost cache that is on, and counts its hits."""
    counters.clear()
    name = {"aot_autograd": "autograd_cache_hit", "inductor": "fxgraph_cache_hit"}[cache]
    with torch._functorch.config.patch(enable_autograd_cache=cache == "aot_autograd"):
        yield lambda: counters[cache][name]


def compile_anew(function, *inputs):
    torch._dynamo.reset()
    return torch.compile(function, dynamic=True)(*inputs)


def claims(dump):
    return {
        (step["expr"], step["compiled"]) for step in dump["steps"] if step["stage"] == "inductor"
    }


@CACHES
@pytest.mark.usefixtures("data_dependent")
def test_hit_has_the_cold_steps(run, cache, hits):
    # The length gives each case a graph, and so a cache key, of its own.
    for _ in range(2):
        compile_anew(
            lambda x: x.t().flatten()[x.flatten() > 0].repeat(len(cache)), torch.ones(5, 6)
        )
    assert hits() == 1
    run.assert_proved()
    cold, warm = run.dumps()
    assert claims(warm) == claims(cold) != set()


@CACHES
def test_refuted_kernel_is_refuted_again(run, monkeypatch, cache, hits):
    def function(x):
        return x.t().flatten().repeat(len(cache)).cos()

    with monkeypatch.context() as planted:
        plant_wrong_index(planted)
        cold, _ = run.refute(compile_anew, function, torch.ones(5, 6))
    warm, _ = run.refute(compile_anew, function, torch.ones(5, 6))
    assert hits() == 1
    assert (warm["stage"], warm["expr"], warm["stack"]) == ("inductor", cold["expr"], cold["stack"])


@CACHES
def test_entry_without_a_record_is_compiled_again_once(run, cache, hits):
    def function(x):
        return x.flip(0) * len(cache) * 77

    activation.deactivate()
    try:
        compile_anew(function, torch.ones(5))
    finally:
        activation.activate()
    for expected_hits in (0, 1):
        compile_anew(function, torch.ones(5))
        assert hits() == expected_hits
    run.assert_proved()
    cold, warm = run.dumps()
    assert claims(warm) == claims(cold) != set()


@pytest.mark.full
def test_first_checked_run_after_a_plain_one_finds_the_fault(run):
    code = """
        import torch
        torch.compile(lambda x: x + torch.arange(len(x)) // 2 // -3, dynamic=True)(torch.ones(12))
        """
    assert run.script(code, TV_CHECK=None).returncode == 0
    assert "TranslationValidationError" in run.script(code).stderr


def test_hit_under_other_symbol_names(run):
    def first(x):
        return x.t().flatten() * 55

    def second(y):
        return y.t().flatten() * 55

    for function in (first, second):
        compile_anew(function, torch.ones(5, 6))
    run.assert_proved()
    cold, warm = run.dumps()
    assert len(claims(warm)) == len(claims(cold))
    assert not any("s77" in expr for expr, _ in claims(warm))


@pytest.mark.full
def test_entry_with_steps_loads_without_the_adapter(run):
    code = """
        import sys, torch
        torch.compile(lambda x: x.flip(0) * 66, dynamic=True)(torch.ones(5))
        hits = torch._dynamo.utils.counters["aot_autograd"]["autograd_cache_hit"]
        print(hits, "tvcheck.claims.trace" in sys.modules)
        """
    assert run.script(code).stdout == "0 True\n"
    assert run.script(code, TV_CHECK=None).stdout == "1 False\n"
