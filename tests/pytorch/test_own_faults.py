"""When the fault is ours, the user gets one warning and the same results."""

import pytest
import torch
from tvcheck import TranslationValidationError
from tvcheck.claims import origins
from tvcheck.dump import assembly
from tvcheck.runner import checker, validation


def assert_runs_unchecked(run, cause):
    x = torch.arange(12.0)
    compiled = torch.compile(lambda x: x.view(-1, 2) * x.size(0), dynamic=True, backend="aot_eager")
    assert torch.equal(compiled(x), x.view(-1, 2) * 12)
    (warning,) = run.warnings()
    assert "went unchecked" in warning
    assert cause in warning


def use_checker(run, monkeypatch, script):
    path = run.folder / "checker"
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    monkeypatch.setenv("TV_CHECK_BIN", str(path))


@pytest.mark.parametrize(("module", "name"), [(origins, "current"), (assembly, "assemble")])
def test_recorder_throws(run, monkeypatch, module, name):
    def broken(*_):
        raise KeyError(name)

    monkeypatch.setenv("TV_CHECK", "strict")
    monkeypatch.setattr(module, name, broken)
    assert_runs_unchecked(run, f"KeyError: '{name}'")
    assert [result["unchecked"] for result in run.results()] == [f"KeyError: '{name}'"]


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("kill -KILL $$", "signal 9"),
        ("echo nonsense", "status 0 and no verdict"),
        ("""echo '{"verdict": "error", "report": "bad field"}'; exit 2""", "bad field"),
    ],
)
def test_checker_gives_no_verdict(run, monkeypatch, script, cause):
    use_checker(run, monkeypatch, script)
    assert_runs_unchecked(run, cause)


def test_checker_hangs(run, monkeypatch):
    use_checker(run, monkeypatch, "sleep 600")
    monkeypatch.setenv("TV_CHECK_TIMEOUT", "0.1")
    monkeypatch.setattr(checker, "_GRACE_SECONDS", 0.1)
    assert_runs_unchecked(run, "no answer in 0.2 s")


def test_checker_is_missing(run, monkeypatch):
    monkeypatch.setenv("TV_CHECK_BIN", str(run.folder / "absent"))
    assert_runs_unchecked(run, "absent")


def test_graph_is_checked_though_its_dump_cannot_be_saved(run):
    (run.folder / "dumps").write_text("a file in the way")
    compiled = torch.compile(lambda x: x * (x.size(0) // 2 // -3), dynamic=True, backend="eager")
    with pytest.raises(TranslationValidationError):
        compiled(torch.ones(12))
    (warning,) = run.warnings()
    assert "was not saved" in warning


def test_pytorch_without_a_function_that_is_hooked(run):
    done = run.script(
        """
        import os, torch, torch._dynamo, tvcheck
        from torch.fx.experimental.symbolic_shapes import ShapeEnv

        del ShapeEnv.create_unbacked_symbool
        os.environ["TV_CHECK"] = "1"
        tvcheck.autoload()
        print(torch.compile(lambda x: x + 1, dynamic=True, backend="eager")(torch.ones(3)))
        with torch._dynamo.config.patch(capture_dynamic_output_shape_ops=True):
            torch.compile(lambda x: x.nonzero(), backend="eager")(torch.ones(3))
        """,
        TV_CHECK=None,
    )
    assert done.stdout == "tensor([2., 2., 2.])\n"
    assert "tv-check: 2 graphs: 1 valid, 1 unchecked" in done.stderr
    assert all("create_unbacked_symbool" in result["report"] for result in run.results())


def test_fault_of_a_hook_costs_no_later_graph(run, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setattr(validation, "validate", lambda *_: 1 / 0)
        torch.compile(lambda x: x + 1, backend="eager")(torch.ones(3))
    torch.compile(lambda x: x + 2, backend="eager")(torch.ones(3))
    assert run.verdicts() == ["unknown", "valid"]
    assert "ZeroDivisionError" in run.warnings()[0]
    assert "went unchecked" in run.warnings()[1]
