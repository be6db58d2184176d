"""TV_CHECK=fallback: a refuted graph never runs, and the job goes on with eager's results."""

import pytest
import torch
import tvcheck
from faulty import FAULTS, claimed
from test_backward import forward
from test_ways_in import specializing
from wrong_backends import replacing

pytestmark = pytest.mark.usefixtures("uncached")


@pytest.fixture(autouse=True)
def fallback(monkeypatch):
    monkeypatch.setenv("TV_CHECK", "fallback")


def reports(run):
    return [text for text in run.warnings() if ": error: " in text]


@pytest.mark.parametrize("fullgraph", [False, True])
@pytest.mark.parametrize("evidence", FAULTS)
def test_results_are_eagers(run, evidence, fullgraph):
    function, backend, planted = FAULTS[evidence]
    compiled = torch.compile(function, backend=backend, dynamic=True, fullgraph=fullgraph)
    with planted():
        for size in range(12, 30):
            x = torch.randn(size, 41)
            assert torch.equal(compiled(x), function(x))
    assert [result["finding"]["evidence"] for result in run.results()] == [evidence]
    assert len(reports(run)) == 1


def test_other_pieces_stay_compiled(run):
    ran = []

    def backend(module, _):
        return lambda *inputs: ran.append(1) or module(*inputs)

    def job(x):
        y = x.sin()
        torch._dynamo.graph_break()
        return claimed(y)

    compiled = torch.compile(job, backend=backend, dynamic=True)
    compiled(torch.ones(12))
    ran.clear()
    assert len(compiled(torch.ones(14))) == 3
    assert run.verdicts() == ["valid", "diverges"] and ran == [1]


def test_side_effects_happen_once(run):
    calls = []

    def step(x):
        calls.append(1)
        return x.add_(1).flip(0)

    x = torch.arange(4.0)
    result = torch.compile(step, backend=replacing("flip", lambda x, _: x.clone()))(x)
    assert (calls, x.tolist(), result.tolist()) == ([1], [1, 2, 3, 4], [4, 3, 2, 1])
    assert run.verdicts() == ["diverges"]


def test_another_module_of_the_same_class_is_still_compiled(run):
    class Flip(torch.nn.Module):
        def forward(self, x):
            return x.flip(0)

    backend, x = replacing("flip", lambda x, _: x.clone()), torch.arange(4.0)
    assert torch.equal(torch.compile(torch.nn.Sequential(Flip()), backend=backend)(x), x.flip(0))
    torch.compile(torch.nn.Sequential(torch.nn.ReLU()), backend=backend)(x)
    assert run.verdicts() == ["diverges", "valid"]


def test_same_function_with_another_backend(run):
    def flip(x):
        return x.flip(0)

    x = torch.arange(4.0)
    for backend in (replacing("flip", lambda x, _: x.clone()), "aot_eager"):
        assert torch.equal(torch.compile(flip, backend=backend)(x), x.flip(0))
    assert run.verdicts() == ["diverges", "valid"]
    assert not [text for text in run.warnings() if "not recorded" in text]


def test_training_reaches_eagers_weights(run):
    def trained(wrap):
        weight = torch.arange(8.0).requires_grad_()
        optimizer = torch.optim.SGD([weight], lr=0.1)
        loss = wrap(lambda x: (weight.flip(0) * x).square().mean())
        for step in range(5):
            optimizer.zero_grad()
            loss(torch.arange(8.0) / (step + 4)).backward()
            optimizer.step()
        return weight

    backend = replacing("flip", lambda x, _: x.clone())
    assert torch.equal(trained(torch.compile(backend=backend)), trained(lambda loss: loss))
    assert run.verdicts() == ["diverges"]


def test_specialized_graph(run):
    x = torch.arange(16.0)
    compiled = specializing(lambda size: bool(size % 16 == 0))
    assert torch.equal(compiled(x), x[1:] * 2)
    assert run.verdicts() == ["valid", "diverges"] and len(reports(run)) == 1


def test_late_backward_raises_and_says_why(run):
    loss = forward(lambda tensor: bool(tensor.size(0) % 4 == 0))
    with pytest.raises(tvcheck.TranslationValidationError, match="cannot run this graph eagerly"):
        loss.backward()


def test_export_raises_and_says_why(run):
    class Module(torch.nn.Module):
        def forward(self, x):
            return claimed(x)

    with pytest.raises(tvcheck.TranslationValidationError, match="cannot run this graph eagerly"):
        torch.export.export(Module(), (torch.ones(12),), dynamic_shapes=[[torch.export.Dim.AUTO]])


def test_whole_job_with_cold_and_warm_caches(run):
    source = """
        import torch

        def wrong(x):
            return x.new_ones(-((x.size(0) // 2) // -3))

        compiled = torch.compile(wrong, dynamic=True)
        for size in range(12, 40):
            assert torch.equal(compiled(torch.ones(size)), wrong(torch.ones(size)))
    """
    for _ in range(2):
        done = run.script(source)
        assert done.returncode == 0, done.stderr
        assert done.stderr.count("translation validation failed") == 1
        assert done.stderr.count("runs eagerly from now on") == 1
        assert "1 diverges" in done.stderr
