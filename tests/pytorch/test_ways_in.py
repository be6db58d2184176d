"""Each way into the compiler is checked, whatever was imported first, and by which thread."""

import pytest
import torch
from architectures import build
from compile_run import quick_and_full
from test_inductor import plant_wrong_index, transposed
from torch.export import Dim

SIZE = "L['x'].size()[0]"
HAS_AOT_COMPILE = hasattr(torch.compile(abs), "aot_compile")
needs_aot_compile = pytest.mark.skipif(not HAS_AOT_COMPILE, reason="this PyTorch has none")

PRELUDE = """
import torch

class Wrong(torch.nn.Module):
    def forward(self, x):
        return x.new_ones(-((x.size(0) // 2) // -3))

x = torch.ones(12)
compile_wrong = lambda: torch.compile(Wrong(), dynamic=True, backend="aot_eager")(x)
export = lambda **options: torch.export.export(
    Wrong(), (x,), dynamic_shapes=({0: torch.export.Dim.AUTO},), **options
)
"""
FIRST_CALLS = {
    "export": "export()",
    "strict export": "export(strict=True)",
    "dynamo export": "torch._dynamo.export(Wrong())(x)",
    "export module imported": "import torch.export._trace; compile_wrong()",
    "inductor imported": "import torch._inductor.compile_fx; compile_wrong()",
    "autograd imported": "import torch._functorch.aot_autograd; compile_wrong()",
    "shapes imported": "import torch.fx.experimental.symbolic_shapes; export()",
    "optimizer made": "torch.optim.SGD([x], 0.1); export()",
    # The second thread imports while the first is in the middle of `symbolic_shapes`.
    "threads": """
import sys, threading

def interleave(event, details):
    if event == "import" and details[0] == "torch.utils._sympy.solve":
        other = threading.Thread(target=__import__, args=["torch.utils.bundled_inputs"])
        other.start()
        other.join()
        print("interleaved")

sys.addaudithook(interleave)
import torch.fx.experimental.symbolic_shapes
compile_wrong()
""",
    "another finder first": """
import importlib.machinery, sys
sys.meta_path.insert(0, importlib.machinery.PathFinder)
import torch._dynamo
export()
""",
}


@pytest.mark.parametrize(
    "name",
    quick_and_full(FIRST_CALLS, ["export", "dynamo export", "threads", "another finder first"]),
)
def test_first_call_of_a_process(run, name):
    done = run.script(PRELUDE + FIRST_CALLS[name], TV_CHECK="strict")
    assert done.returncode == 1
    assert f"==> {SIZE}: 7" in done.stderr, done.stderr
    assert "\ntv-check: 1 graph: 1 diverges\n" in done.stderr
    assert "not recorded" not in done.stderr
    assert done.stdout == "interleaved\n" * (name == "threads")


def wrong(x):
    return x.new_ones(-((x.size(0) // 2) // -3))


def dynamic(*shape, **options):
    x = torch.ones(shape)
    for dimension in range(len(shape)):
        torch._dynamo.mark_dynamic(x, dimension, **options)
    return x


def aot_compile(function, x):
    return torch.compile(function, fullgraph=True).aot_compile(((x,), {}))


@needs_aot_compile
def test_aot_compile(run, monkeypatch):
    compiled = aot_compile(transposed, dynamic(5, 6))
    compiled.save_compiled_function(str(run.folder / "saved"))
    with open(run.folder / "saved", "rb") as file:
        torch.compiler.load_compiled_function(file)(torch.ones(7, 3))
    run.assert_proved()
    assert len(run.dumps()) == 1
    assert run.steps(stage="inductor", kind="printed C++")

    torch._dynamo.reset()
    plant_wrong_index(monkeypatch)
    step, _ = run.refute(aot_compile, lambda x: transposed(x) * 301, dynamic(5, 6))
    assert step["stage"] == "inductor"


def specializing(on_specialized):
    """A backend that calls `on_specialized` with the size, for each graph but the general one."""
    sizes = []

    def backend(gm, inputs):
        sizes.append(next(each for each in inputs if isinstance(each, (int, torch.SymInt))))
        if len(sizes) > 1:
            on_specialized(sizes[0])
        return gm.forward

    x = dynamic(5, specialize_on=[lambda size: size % 8 == 0])
    compiled = torch.compile(lambda x: x[1:] * 2, backend=backend)
    compiled(x)
    return compiled


def test_specialization_may_rely_on_its_test(run):
    specializing(lambda size: torch._check(size % 8 == 0))(torch.ones(16))
    run.assert_proved()
    assert [dump["graph"]["id"] for dump in run.dumps()] == ["0/0", "0/0/specialized"]


def test_specialization_that_relies_on_more(run):
    compiled = specializing(lambda size: bool(size < 100))
    for _ in range(2):  # PyTorch must not keep the graph.
        _, result = run.refute(compiled, torch.ones(16))
        assert result["model"][SIZE] == 104


def test_specialization_through_inductor(run):
    compiled = torch.compile(lambda x: x[1:].cos())
    for x in (dynamic(5, specialize_on=[lambda size: size == 16]), torch.ones(16), torch.ones(9)):
        torch.testing.assert_close(compiled(x), x[1:].cos())
    run.assert_proved()
    assert "inductor" in {step["stage"] for step in run.dumps()[1]["steps"]}


def test_specialization_that_takes_two_sizes_for_one(run, monkeypatch):
    """The sizes are equal in the call that it is compiled for, and nothing guards that."""
    compiled = torch.compile(lambda x, y: x.sum() + y.cos())
    compiled(dynamic(5, specialize_on=[lambda size: size == 16]), dynamic(7))
    step, result = run.refute(compiled, torch.ones(16), torch.ones(16))
    assert step["kind"] in ("input size", "input scalar")
    assert result["model"][SIZE] == 16 != result["model"]["L['y'].size()[0]"]

    monkeypatch.setenv("TV_CHECK", "warn")
    compiled(torch.ones(16), torch.ones(16))
    with pytest.raises(AssertionError, match="expected size"):
        compiled(torch.ones(16), torch.ones(3))


@pytest.mark.parametrize("aten_graph", [False, True])
def test_dynamo_export_assumes_the_guards_that_it_returns(run, aten_graph):
    def function(x):
        return x.t().reshape(-1) if x.size(0) > 4 else x

    torch._dynamo.export(function, aten_graph=aten_graph)(torch.ones(5, 6))
    run.assert_proved()
    (dump,) = run.dumps()
    assert dump["guards"] == []
    assert "s77 > 4" in [each["expr"] for each in dump["assume"]]
    run.refute(torch._dynamo.export(wrong, aten_graph=aten_graph), torch.ones(12))


class Program(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, x):
        return self.function(x)


def export(function):
    shapes = ({0: Dim("rows", min=3, max=64), 1: Dim("columns")},)
    return torch.export.export(Program(function), (torch.ones(5, 6),), dynamic_shapes=shapes)


def package(run, program):
    return torch._inductor.aoti_compile_and_package(program, package_path=str(run.folder / "a.pt2"))


def test_package_lists_the_declared_ranges(run):
    def function(x):
        rows = x[x[:, 0] > 0]
        torch._check(rows.size(0) >= 1)
        return transposed(x) + rows[0].sum()

    loaded = torch._inductor.aoti_load_package(package(run, export(function)))
    torch.testing.assert_close(loaded(torch.ones(7, 3)), function(torch.ones(7, 3)))
    run.assert_proved()
    exported, packaged = run.dumps()
    assert (exported["graph"]["id"], packaged["graph"]["id"]) == ("export", "package")
    assert "printed C++" in {step["kind"] for step in packaged["steps"]}
    assert f"assuming 3 <= {SIZE}, and {SIZE} <= 64" in run.results()[1]["report"]


@pytest.mark.parametrize("is_saved", [False, pytest.param(True, marks=pytest.mark.full)])
def test_wrong_package_is_not_written(run, monkeypatch, is_saved):
    program = export(transposed)
    if is_saved:
        torch.export.save(program, run.folder / "exported.pt2")
        program = torch.export.load(run.folder / "exported.pt2")
    plant_wrong_index(monkeypatch)
    step, _ = run.refute(package, run, program)
    assert step["stage"] == "inductor"
    assert not (run.folder / "a.pt2").exists()


@pytest.mark.full
@pytest.mark.parametrize("name", ["resnet", "llama"])
@torch.no_grad()
def test_packaged_model(run, monkeypatch, name):
    monkeypatch.setenv("TV_CHECK_ASSUME", "input_ids.size(0) >= 2; input_ids.size(1) >= 2")
    model, inputs = build(name)
    shapes = {key: (Dim.AUTO,) * value.dim() for key, value in inputs.items()}
    package(run, torch.export.export(model, (), inputs, dynamic_shapes=shapes))
    run.assert_proved()
    assert run.steps(stage="inductor", kind="printed C++")
