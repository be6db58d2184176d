"""TV_CHECK and its companions, and starting up."""

import gzip
import json
import subprocess
from pathlib import Path

import pytest
import torch
from tvcheck import TranslationValidationError
from tvcheck.runner import checker, settings

EXAMPLE = Path(__file__).parents[2] / "examples" / "miscompile.py"


def call_miscompiled():
    def blocks(x):
        return x * ((x.size(0) // 2) // -3)

    return torch.compile(blocks, dynamic=True, backend="eager")(torch.ones(12))


def test_example_is_stopped_at_size_7(run):
    done = run.python(EXAMPLE)
    assert done.returncode == 1
    assert done.stdout == ""
    assert "TranslationValidationError" in done.stderr
    assert "==> L['x'].size()[0]: 7" in done.stderr
    (result,) = run.results()
    assert result["model"]["L['x'].size()[0]"] == 7
    assert result["report"].strip() in done.stderr


@pytest.mark.parametrize("value", [None, "0"])
def test_switched_off_nothing_is_loaded(run, value):
    done = run.script(
        """
        import sys, torch
        wrong = torch.compile(lambda x: x * (len(x) // 2 // -3), dynamic=True, backend="eager")
        wrong(torch.ones(12))
        print([name for name in sys.modules if name.startswith("tvcheck")])
        """,
        TV_CHECK=value,
    )
    assert (done.returncode, done.stdout) == (0, "['tvcheck']\n")
    assert not (run.folder / "dumps").exists()


def test_switched_on_the_compiler_is_not_imported_early(run):
    done = run.script(
        "import sys, torch; print({'sympy', 'torch._dynamo', 'z3'} & sys.modules.keys())"
    )
    assert (done.stdout, done.stderr) == ("set()\n", "")


def test_warn_shows_the_report_and_goes_on(run, monkeypatch):
    monkeypatch.setenv("TV_CHECK", "warn")
    assert call_miscompiled()[0] == -2
    (warning,) = run.warnings()
    assert "translation validation failed" in warning


def test_record_only_writes_dumps(run, monkeypatch):
    monkeypatch.setenv("TV_CHECK", "record")
    call_miscompiled()
    assert run.warnings() == []
    assert run.verdicts() == ["diverges"]
    assert [path for path in (run.folder / "dumps").glob("*/*")] == run.paths()


def test_report_is_seen_when_dynamo_suppresses_errors(run):
    with torch._dynamo.config.patch(suppress_errors=True):
        assert call_miscompiled()[0] == -2
    assert "translation validation failed" in run.warnings()[0]


def test_refuted_function_is_stopped_on_every_call(run):
    for _ in range(2):
        with pytest.raises(TranslationValidationError):
            call_miscompiled()


def test_timeouts_and_bisection(run, monkeypatch):
    monkeypatch.delenv("TV_CHECK_TIMEOUT")
    assert (settings.read().timeout, settings.read().bisects) == (10, True)
    monkeypatch.setenv("TORCHDYNAMO_TRANSLATION_VALIDATION_TIMEOUT", "2500")
    monkeypatch.setenv("TORCHDYNAMO_TRANSLATION_NO_BISECT", "1")
    assert (settings.read().timeout, settings.read().bisects) == (2.5, False)
    monkeypatch.setenv("TV_CHECK_TIMEOUT", "7")
    assert settings.read().timeout == 7
    monkeypatch.setenv("TV_CHECK_TIMEOUT", "soon")
    assert settings.read().timeout == 2.5
    assert run.warnings() == [
        "tv-check: warning: TV_CHECK_TIMEOUT=soon is not a positive number, and is ignored"
    ]


def test_keeping_only_what_did_not_pass_compressed(run):
    source = """
        import torch
        for size in (4, 5):
            torch.compile(torch.nn.ReLU(), backend="aot_eager", dynamic=False)(torch.ones(size))
        wrong = lambda x: x.new_ones(-((x.size(0) // 2) // -3))
        torch.compile(wrong, backend="eager", dynamic=True)(torch.ones(12))
    """
    (run.folder / "dumps").mkdir()
    (earlier := run.folder / "dumps" / "notes.txt").touch()
    done = run.script(source, TV_CHECK="warn", TV_CHECK_KEEP="failed", TV_CHECK_COMPRESS="1")
    assert "3 graphs: 2 valid, 1 diverges" in done.stderr
    (kept,) = (run.folder / "dumps").glob("*/*.json*")
    assert json.loads(gzip.decompress(kept.read_bytes()))["comparison"]["counterexample"]
    assert len(kept.with_name("valid-graphs.txt").read_text().splitlines()) == 2
    checked = subprocess.run([checker.find_program(), kept.parent], capture_output=True, text=True)
    assert checked.returncode == 1 and "whose dumps were not kept" in checked.stderr
    assert earlier.exists()
