"""A graph that does not do what eager does is stopped at its first call, and the node is named."""

import json

import jsonschema
import pytest
import torch
import tvcheck
from reproducing import made, run_script, tv_check
from test_schema import SCHEMA
from wrong_backends import flip_lowered_wrongly, replacing, roll_decomposed_wrongly


def chain(x):
    y = x.sin() + 1
    z = y.flip(0)
    return (z * 2).cos()


def raising(*_):
    raise RuntimeError("planted")


def one_wrong_element(x, dim):
    result = x.flip(dim)
    result[-1, -1] += 0.25
    return result


@pytest.mark.parametrize(
    ("wrong", "differs"),
    [
        (lambda x, dim: x.clone(), "values"),
        (one_wrong_element, "values"),
        (lambda x, dim: x.flip(dim)[1:], "sizes"),
        (lambda x, dim: x.flip(dim).double(), "dtype"),
        (raising, "raises"),
    ],
)
def test_each_kind_of_difference_is_traced_to_its_node(run, wrong, differs):
    compiled = torch.compile(chain, backend=replacing("flip", wrong))
    seen, report = run.differ(compiled, torch.randn(40, 50))
    assert (seen["differs"], seen["stage"], seen["narrowed"]) == (differs, "backend", True)
    assert seen["node"].startswith("%z = call_method[target=flip]")
    assert "z = y.flip(0)" in report and "L['x'].size()[1]: 50" in report
    jsonschema.validate(run.dumps()[-1], SCHEMA)
    with pytest.raises(tvcheck.TranslationValidationError):
        compiled(torch.randn(40, 50))


def test_a_small_fault_shows_through_bfloat16(run):
    compiled = torch.compile(chain, backend=replacing("flip", one_wrong_element))
    seen, _ = run.differ(compiled, torch.full((64, 64), -0.3, dtype=torch.bfloat16))
    assert (seen["wrong_values"], seen["first_wrong"]) == (1, "[63, 63]")


def test_values_are_in_the_report_and_not_in_the_dump(run):
    compiled = torch.compile(lambda x: x.flip(0), backend=replacing("flip", lambda x, _: x + 0))
    _, report = run.differ(compiled, torch.tensor([123456, 654321]))
    assert "At [0], eager gives 654321 and the compiled graph 123456." in report
    assert "654321" not in json.dumps(run.dumps()[-1]["comparison"])


def test_a_lost_change_to_an_input(run):
    def function(x, y):
        x.add_(1)
        return y * 2

    compiled = torch.compile(function, backend=replacing("add_", torch.add))
    x = torch.zeros(4)
    seen, _ = run.differ(compiled, x, torch.ones(4))
    assert (seen["of"], seen["name"]) == ("input", "L['x']")
    assert "add_" in seen["node"] and not x.any()


def test_a_fault_beside_random_numbers(run):
    def function(x):
        return torch.nn.functional.dropout(x, 0.5), x.flip(0)

    with torch._inductor.config.patch(fx_graph_cache=False), flip_lowered_wrongly():
        seen, _ = run.differ(torch.compile(function), torch.randn(9))
    assert seen["name"] == "1"


@pytest.mark.usefixtures("uncached")
def test_a_wrong_gradient_stops_the_first_backward(run):
    def function(x):
        return (x.sin().cumsum(0) * 2).cos()  # Only the backward graph of cumsum flips.

    x = torch.randn(9, requires_grad=True)
    with flip_lowered_wrongly():
        loss = torch.compile(function)(x).sum()
        assert run.verdicts() == ["valid"]
        seen, _ = run.differ(loss.backward)
    assert (seen["of"], seen["name"], x.grad) == ("gradient", "L['x']", None)
    assert "cumsum" in seen["node"] and run.dumps()[-1]["graph"]["id"].endswith("/backward")


@pytest.mark.usefixtures("uncached")
def test_a_wrong_decomposition_is_told_from_a_wrong_lowering(run):
    with roll_decomposed_wrongly():
        seen, _ = run.differ(torch.compile(lambda x: x.roll(1, 0) + 1), torch.randn(6))
    assert (seen["stage"], "roll" in seen["node"]) == ("decomposition", True)


@pytest.mark.usefixtures("uncached")
def test_the_dump_is_shrunk_and_serves_the_other_commands(run, tmp_path):
    with flip_lowered_wrongly():
        seen, _ = run.differ(torch.compile(chain, dynamic=True), torch.randn(30, 41))
        assert seen["stage"] == "backend" and seen["made_up"]
        assert [seen["model"][f"L['x'].size()[{dim}]"] for dim in (0, 1)] == [2, 2]
        dump = run.paths()[-1]
        reduced = made("reduce", dump, tmp_path / "reduced.json", "--redact")
        assert tv_check(reduced).returncode == 1
        assert not any(word in reduced.read_text() for word in ("chain", "test_comp", "cos"))
        script = made("repro", reduced, tmp_path / "repro.py")
        assert run_script(script)[0] == 1
    assert run_script(script)[0] == 0
    tv_check("report", dump.parent, "-o", tmp_path / "page.html")
    assert "<pre class='line'>z = y.flip(0)" in (tmp_path / "page.html").read_text()


def test_other_strides_are_a_warning_unless_asked(run, monkeypatch):
    backend = replacing("flip", lambda x, dim: x.flip(dim).t().contiguous().t())
    x = torch.randn(3, 4)
    torch.testing.assert_close(torch.compile(chain, backend=backend)(x), chain(x))
    assert run.verdicts() == ["valid"]
    assert "strides [4, 1]" in run.warnings()[0] and "strides [1, 3]" in run.warnings()[0]
    assert tv_check("--fail-on", "layout", run.paths()[0]).returncode == 3
    torch._dynamo.reset()
    monkeypatch.setenv("TV_CHECK_FAIL_ON", "layout")
    with pytest.raises(tvcheck.TranslationValidationError, match="TV_CHECK_FAIL_ON has `layout`"):
        torch.compile(chain, backend=backend)(x)


def test_switched_off_it_runs_nothing_and_says_so(run):
    calls = []
    backend = replacing("flip", lambda x, _: calls.append(1) or x)
    with tvcheck.validate(compare="0") as watched:
        torch.compile(chain, backend=backend)(torch.randn(3))
    assert (calls, watched.graphs[0].compared) == ([1], 0)
    assert "not compared: TV_CHECK_COMPARE is 0" in run.results()[0]["report"]


def test_agreement_is_worded_as_a_sample(run):
    with tvcheck.validate() as watched:
        torch.compile(chain, backend="aot_eager")(torch.randn(3))
    assert (watched.graphs[0].compared, watched.graphs[0].differs) == (1, None)
    assert "agrees with eager on a sample of 1 input" in run.results()[0]["report"]


@pytest.mark.parametrize("backend", ["inductor", "aot_eager"])
def test_a_counterexample_is_run(run, backend):
    def blocks(x):
        return x.new_ones(-((x.size(0) // 2) // -3))

    _, result = run.refute(torch.compile(blocks, dynamic=True, backend=backend), torch.ones(12))
    assert "==> eager:    float32[1]" in result["report"]
    ending = "float32[1]\n      they agree" if backend == "aot_eager" else "float32[2]"
    assert f"compiled: {ending}" in result["report"]


class Chain(torch.nn.Module):
    def forward(self, x):
        return chain(x)


def test_a_package_is_compared_and_not_written_if_wrong(run, tmp_path):
    exported = torch.export.export(Chain(), (torch.randn(5, 3),))
    path = str(tmp_path / "model.pt2")
    with flip_lowered_wrongly():
        seen, _ = run.differ(
            lambda: torch._inductor.aoti_compile_and_package(exported, package_path=path)
        )
    assert "flip" in seen["node"] and not (tmp_path / "model.pt2").exists()


class Miscaptured(torch.nn.Module):
    """The trace takes a path that no real tensor does."""

    def forward(self, x):
        y = x + 1
        z = y.roll(1 if type(x) is torch.Tensor else 2)
        return z * 2


def test_an_export_is_compared_with_its_module(run):
    seen, report = run.differ(torch.export.export, Miscaptured(), (torch.randn(6),))
    assert (seen["stage"], "roll" in seen["node"]) == ("capture", True)
    assert "z = y.roll" in report


def test_compare_finds_a_wrong_capture(run):
    def function(x, *, by):
        y = x + 1
        z = y.roll(2 if torch.compiler.is_compiling() else 1)
        return {"z": z * by}

    compiled = torch.compile(function, backend="aot_eager")
    seen, report = run.differ(lambda: tvcheck.compare(compiled, torch.randn(6), by=3))
    assert (seen["stage"], "roll" in seen["node"]) == ("capture", True)
    assert "args[0].size()[0]: 6" in report
    assert run.verdicts() == ["valid", "diverges"]


def test_compare_leaves_a_right_module_as_it_was(run):
    layers = torch.nn.Linear(4, 4), torch.nn.BatchNorm1d(4), torch.nn.ReLU(inplace=True)
    model = torch.nn.Sequential(*layers)
    watched = tvcheck.compare(model, torch.randn(8, 4))
    assert watched.valid and run.dumps()[-1]["comparison"]["gradients"]
    assert model[1].num_batches_tracked == 0 and model[0].weight.grad is None


@pytest.mark.usefixtures("corners")
def test_where_no_fork_is_possible_the_first_call_is_still_compared(run, monkeypatch):
    """That is the path of an accelerator."""
    monkeypatch.setattr("tvcheck.comparison.runs.Runner.can_fork", False)
    compiled = torch.compile(chain, backend=replacing("flip", lambda x, _: x + 0), dynamic=True)
    seen, report = run.differ(compiled, torch.randn(5, 3))
    assert "cos" in seen["node"] and "The search did not narrow it down" in report
    assert run.left_out()[0].startswith("other inputs, for want of a forked process")
