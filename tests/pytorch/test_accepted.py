"""A finding that a team has accepted passes, wherever it moves, and hides no other."""

import json
import subprocess

import pytest
import torch
import tvcheck
from faulty import FAULTS, claimed
from tvcheck.runner import checker
from wrong_backends import flip_lowered_wrongly, replacing, roll_decomposed_wrongly

pytestmark = pytest.mark.usefixtures("uncached")


@pytest.fixture(autouse=True)
def repository(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def stopped(function, *inputs, **options):
    """The finding that stops a fresh compile, or None."""
    torch._dynamo.reset()
    with tvcheck.validate(mode="warn") as seen:
        torch.compile(function, **options)(*inputs)
    return next(filter(None, (graph.finding for graph in seen.graphs)), None)


def accept_last(run):
    command = [checker.find_program(), "accept", run.paths()[-1], "--reason", "known"]
    subprocess.run(command, check=True, capture_output=True)


def defined(run, source, name):
    path = run.folder / f"{name}.py"
    path.write_text(source)
    exec(compile(source, str(path), "exec"), scope := {})
    return scope["f"]


@pytest.mark.parametrize("evidence", FAULTS)
def test_accepted_finding_passes_at_other_sizes(run, evidence):
    function, backend, planted = FAULTS[evidence]
    with planted():
        with pytest.raises(tvcheck.TranslationValidationError, match="tv-check accept "):
            torch.compile(function, backend=backend, dynamic=True)(torch.randn(12, 41))
        accept_last(run)
        torch._dynamo.reset()
        with tvcheck.validate() as seen:
            torch.compile(function, backend=backend, dynamic=True)(torch.randn(18, 7))
    (entry,) = json.loads((run.folder / "tv-accepted.json").read_text())["findings"]
    assert [(x.verdict, x.accepted) for x in seen.graphs] == [("accepted", (entry["id"],))]
    assert run.verdicts() == ["accepted", "accepted"]


def test_identity_survives_moved_lines_and_other_symbols(run):
    body = "    return x.new_ones(-((x.size(0) // 2) // -3))"
    first = defined(run, f"def f(x):\n{body}\n", "first")
    moved = defined(run, f"\n\ndef f(y, x):\n    x = y[:, 0]\n{body}  # moved\n", "moved")
    other = defined(run, f"def f(x):\n{body.replace('-3', '-5')}\n", "other")
    options = {"backend": "eager", "dynamic": True}
    identity = stopped(first, torch.ones(12), **options)
    assert identity and stopped(moved, torch.ones(30, 4), None, **options) == identity
    assert stopped(other, torch.ones(20), **options) not in (None, identity)


def test_next_claim_in_the_same_graph(run):
    def two(x, y):
        return claimed(x), y.new_ones(-((y.size(0) // 2) // -5))

    inputs, findings = (torch.ones(12), torch.ones(20)), []
    while finding := stopped(two, *inputs, backend="eager", dynamic=True):
        assert finding not in findings
        findings.append(finding)
        accept_last(run)
    assert len(findings) == 2


def test_next_difference_downstream_of_an_accepted_one(run):
    def two(x):
        y = x.flip(0)
        return y.roll(1)

    lines = []
    with flip_lowered_wrongly(), roll_decomposed_wrongly():
        while stopped(two, torch.arange(8.0)) and len(lines) < 3:
            lines.append(run.results()[-1]["finding"]["code"])
            accept_last(run)
    assert lines == ["y = x.flip(0)", "return y.roll(1)"]
    assert "but for what is accepted, agrees with eager" in run.results()[-1]["report"]
    assert "not compared: what comes after an accepted difference" in run.results()[0]["report"]


def test_accepting_can_be_switched_off(run, monkeypatch):
    backend = replacing("flip", lambda x, _: x.clone())
    call = (lambda x: x.flip(0)), torch.arange(4.0)
    identity = stopped(*call, backend=backend)
    accept_last(run)
    assert stopped(*call, backend=backend) is None
    monkeypatch.setenv("TV_CHECK_ACCEPTED", "0")
    assert stopped(*call, backend=backend) == identity


def test_job_in_a_subfolder_counts_what_it_let_pass(run):
    source = """
        import os, torch
        os.makedirs("a/b", exist_ok=True)
        os.chdir("a/b")
        def wrong(x):
            return x.new_ones(-((x.size(0) // 2) // -3))
        torch.compile(wrong, dynamic=True)(torch.ones(12))
    """
    assert run.script(source).returncode == 1
    accept_last(run)
    for _ in range(2):  # The second time from warm caches.
        done = run.script(source)
        assert done.returncode == 0 and "1 accepted" in done.stderr, done.stderr
