"""A hit on PyTorch's caches brings back the steps of the cold compile, or says that it cannot."""

import pytest
import torch
from test_inductor import plant_wrong_index
from torch._dynamo.utils import counters
from tvcheck import TranslationValidationError, activation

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


def test_hit_on_an_unrecorded_compile_is_unknown(run, monkeypatch):
    def function(x):
        return x.flip(0) * 77

    activation.deactivate()
    try:
        compile_anew(function, torch.ones(5))
    finally:
        activation.activate()
    compile_anew(function, torch.ones(5))
    assert "TORCHINDUCTOR_CACHE_DIR" in run.warnings()[0]
    assert run.dumps()[0]["incomplete"] == ["steps"]
    assert run.verdicts() == ["unknown"]
    monkeypatch.setenv("TV_CHECK", "strict")
    with pytest.raises(TranslationValidationError):
        compile_anew(function, torch.ones(5))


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
        print(hits, "tvcheck.trace" in sys.modules)
        """
    assert run.script(code).stdout == "0 True\n"
    assert run.script(code, TV_CHECK=None).stdout == "1 False\n"
