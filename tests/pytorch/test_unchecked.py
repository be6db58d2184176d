"""What cannot be checked is counted, said at the end, and an error for those who ask."""

import copy
import math

import pytest
import torch
import torch._inductor.compile_fx
import tvcheck
from torch.fx.experimental.proxy_tensor import make_fx
from tvcheck.runner import ledger


def late_backend(gm, _):
    compiled = []

    def at_first_call(*inputs):
        compiled[:] = compiled or [torch._inductor.compile(copy.deepcopy(gm), list(inputs))]
        return compiled[0](*inputs)

    return at_first_call


def compile_late():
    return torch.compile(lambda x: x.cos(), backend=late_backend)(torch.ones(4))


def inductor_alone():
    x = torch.ones(4)
    return torch._inductor.compile(make_fx(lambda x: (x.cos(),))(x), [x])


def autograd_alone():
    return torch._functorch.aot_autograd.aot_function(torch.cos, lambda gm, _: gm)(torch.ones(4))


def decompositions():
    torch.export.export(torch.nn.Linear(2, 2), (torch.ones(2),)).run_decompositions()


def precompile():
    if not hasattr(torch.compiler, "precompile"):
        pytest.skip("this PyTorch has none")
    torch.compiler.precompile(lambda x: x.cos(), torch.ones(4), backend="eager")


def capture_alone():
    if not hasattr(torch._dynamo.convert_frame, "fullgraph_capture"):
        pytest.skip("this PyTorch has none")
    with torch._dynamo.utils.get_metrics_context():
        torch._dynamo.convert_frame.fullgraph_capture(lambda x: x.cos(), (torch.ones(4),))


@pytest.mark.parametrize(
    ("way_in", "verdicts", "reason"),
    [
        (compile_late, ["unchecked"], "after the guards were built"),
        (inductor_alone, ["unchecked"], "without Dynamo's trace"),
        (autograd_alone, ["unchecked"], "without Dynamo's trace"),
        (decompositions, ["valid", "unchecked"], "run_decompositions"),
        (precompile, ["unchecked"], "precompile"),
        (capture_alone, ["unchecked"], "fullgraph_capture"),
    ],
)
def test_way_in_is_counted(run, way_in, verdicts, reason):
    with tvcheck.validate("strict") as seen:
        way_in()
    assert [graph.verdict for graph in seen.graphs] == verdicts
    assert reason in seen.graphs[-1].report
    assert seen.graphs[-1].file == __file__
    stored = run.results()[-1]
    assert (stored["verdict"], stored["unchecked"]) == ("unknown", seen.graphs[-1].report)

    torch._dynamo.reset()
    with (
        pytest.raises(tvcheck.TranslationValidationError, match="FAIL_ON has `unchecked`"),
        tvcheck.validate(fail_on="unchecked"),
    ):
        way_in()


def test_precompile_hit(run):
    if not hasattr(torch._dynamo.config, "caching_precompile"):
        pytest.skip("this PyTorch has no such cache")
    code = """
        import torch

        def function(x):
            return x.flip(0) * 31

        print(torch.compile(function)(torch.ones(3)))
        torch.compiler.save_cache_artifacts()
        """
    cold, warm = (run.script(code, TORCH_CACHING_PRECOMPILE="1") for _ in range(2))
    assert cold.stdout == warm.stdout == "tensor([31., 31., 31.])\n"
    assert "tv-check: 1 graph: 1 valid\n" in cold.stderr
    assert "tv-check: 1 graph: 1 unchecked\n  unchecked: `function`" in warm.stderr


def test_run_ends_with_its_totals_and_reasons(run):
    done = run.script(
        """
        import torch

        for size in (2, 3):
            torch.compile(lambda x: x + 1, backend="eager")(torch.ones((4,) * size))
        torch.export.export(torch.nn.ReLU(), (torch.ones(2),)).run_decompositions()
        """
    )
    assert done.returncode == 0
    assert done.stderr.splitlines()[-2:] == [
        "tv-check: 4 graphs: 3 valid, 1 unchecked",
        f"  unchecked: `<module>` ({run.folder}/script.py:6): "
        "the retrace of run_decompositions is not recorded",
    ]


def undecided():
    def function(x):
        return x.new_ones(int(4 * math.sin(x.size(0))) + 6)

    return torch.compile(function, dynamic=True, backend="eager")(torch.ones(12))


def with_skipped_claim():
    def backend(gm, _):
        return lambda *inputs: gm(*inputs)

    return torch.compile(lambda x: x + 1, backend=backend)(torch.ones(3))


def proved():
    return torch.compile(lambda x: x[1:], dynamic=True, backend="eager")(torch.ones(3))


@pytest.mark.parametrize(
    ("word", "program"), [("unknown", undecided), ("skipped", with_skipped_claim)]
)
def test_fail_on(run, monkeypatch, word, program):
    monkeypatch.setenv("TV_CHECK_TIMEOUT", "1")
    others = {"unknown", "unchecked", "skipped", "layout"} - {word}
    monkeypatch.setenv("TV_CHECK_FAIL_ON", ",".join(others))
    program()
    torch._dynamo.reset()
    monkeypatch.setenv("TV_CHECK_FAIL_ON", f"layout, {word}")
    with pytest.raises(tvcheck.TranslationValidationError, match=f"FAIL_ON has `{word}`"):
        program()
    monkeypatch.setenv("TV_CHECK_TIMEOUT", "120")
    proved()


def test_misspelt_fail_on_does_not_open_the_gate(run, monkeypatch):
    monkeypatch.setenv("TV_CHECK_FAIL_ON", "skiped")
    with pytest.raises(tvcheck.TranslationValidationError):
        with_skipped_claim()
    assert "`skiped`" in run.warnings()[0]


def test_guards_skipped_by_a_stance_are_listed(run, monkeypatch):
    monkeypatch.setattr(ledger, "premises", [])
    monkeypatch.setattr(ledger, "_rows", [])
    proved()
    with torch.compiler.set_stance(skip_guard_eval_unsafe=True):
        pass
    assert "skip_guard_eval_unsafe" in run.warnings()[0]
    assert "assuming that every call meets the guards" in run.results()[0]["report"]


class Cached(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("cache", torch.ones(4))

    def forward(self, x):
        return x + len(self.cache) + torch.sum(self.cache)


def test_guards_skipped_under_a_dict_tag_are_listed(run):
    module, x = Cached(), torch.zeros(1)
    compiled = torch.compile(module, backend="eager")
    for _ in range(3):
        compiled(x)
    module.cache.data = torch.ones(8)
    is_skipped = not torch.equal(compiled(x), module(x))
    assert ("changes its shape in place" in run.results()[0]["report"]) == is_skipped
