"""A PyTorch that has changed under a hook costs only that hook, and never in silence."""

import functools
import importlib
import inspect

import pytest
import torch
import torch._inductor.codegen.simd
import torch._inductor.compile_fx
import tvcheck
from test_inductor import transposed
from torch.utils._sympy.functions import FloorDiv, ModularIndexing
from tvcheck.patching import activation, table, wrappers

pytestmark = pytest.mark.usefixtures("uncached")


def branching(x):
    return transposed(x) if x.size(0) > 3 else x


def compile_right():
    torch._dynamo.reset()
    x = torch.arange(30.0).view(5, 6)
    with tvcheck.validate("warn") as seen:
        torch.testing.assert_close(torch.compile(branching, dynamic=True)(x), branching(x))
    (graph,) = seen.graphs
    return graph


@pytest.fixture
def rehooked():
    """Gives a function that puts the hooks on anew."""

    def rehook():
        activation.deactivate()
        activation.activate()

    yield rehook
    rehook()


def locate(hook):
    """The owner and the name of a hook's target, or None if this PyTorch has none."""
    try:
        found = importlib.import_module(hook.module)
    except ImportError:
        return None
    for names in hook.target.partition(":")[2].split("."):
        owner, name = found, next((x for x in names.split("|") if hasattr(found, x)), None)
        if name is None:
            return None
        found = getattr(owner, name)
    return owner, name


def test_every_hook_fits_this_pytorch(run):
    assert all(locate(hook) or hook.optional for hook in table.HOOKS)
    assert compile_right().verdict == "valid"
    assert [patch.explanation for patch in activation.missing()] == []


# One operation stands for the others, which differ only in their names.
IN_TURN = [
    pytest.param(
        patch,
        id=f"{patch.hook.name}-{patch.hook.handler}",
        marks=[pytest.mark.full] * (patch.hook.extra not in ((), ("mul",))),
    )
    for patch in activation.PATCHES
]


@pytest.mark.parametrize("patch", IN_TURN)
def test_hook_that_cannot_be_installed(run, rehooked, patch):
    hook, wrap = patch.hook, wrappers.wrap
    if locate(hook) is None:
        pytest.skip("this PyTorch has no such function")

    def refusing(each, original):
        if each is patch:
            raise TypeError("it has other parameters")
        return wrap(each, original)

    with pytest.MonkeyPatch.context() as changed:
        changed.setattr(wrappers, "wrap", refusing)
        rehooked()
        graph = compile_right()
    assert hook.name in run.results()[0]["report"]
    took_place = {"dynamo", "symbols", "aot", "inductor", "simd"}
    if hook.loss.unchecked & took_place:
        assert graph.verdict == "unchecked"
    else:
        assert graph.verdict == ("unknown" if hook.loss.incomplete & took_place else "valid")


FIRING = {"tensors", "dynamo", "operators", "backend", "guards", "lowering", "loops"}


@pytest.mark.parametrize(
    "patch",
    [patch for patch in activation.PATCHES if patch.hook.fires in FIRING],
    ids=lambda patch: patch.hook.name,
)
def test_hook_that_pytorch_goes_round(run, monkeypatch, patch):
    monkeypatch.setattr(patch, "wrapper", None)  # It stays in place, and hears of no call.
    assert compile_right().verdict in ("unknown", "unchecked")
    assert f"the hook on {patch.hook.name} was never called" in run.results()[0]["report"]


def test_renamed_parameter_costs_only_its_hook(run, monkeypatch):
    env = torch.fx.experimental.symbolic_shapes.ShapeEnv
    log_guard = inspect.unwrap(env._log_guard)

    def renamed(self, prefix, guard, forcing_spec):
        return log_guard(self, prefix, guard, forcing_spec)

    with monkeypatch.context() as changed:
        changed.setattr(env, "_log_guard", renamed)
        assert compile_right().verdict == "valid"
    assert "notes on failed compiles" in run.warnings()[0]
    assert "it has no parameter `g`" in run.warnings()[0]
    compile_right()
    assert "gaps" not in run.dumps()[1]


def give_new_keyword(monkeypatch, owner, name, callee):
    """Puts `callee` under the hook, and above it a caller that adds the keyword `novelty`."""
    monkeypatch.setattr(owner, name, callee)
    activation.refresh()
    hooked = getattr(owner, name)
    caller = functools.wraps(hooked)(lambda *args, **more: hooked(*args, **more, novelty=name))
    monkeypatch.setattr(owner, name, caller)


def test_new_arguments_are_passed_on(run, monkeypatch):
    from torch._inductor.graph import GraphLowering
    from torch._inductor.scheduler import SchedulerNode

    got = []

    def extend(owner, name):
        original = inspect.unwrap(getattr(owner, name))

        def callee(self, *args, novelty):
            got.append(novelty)
            return original(self, *args)

        give_new_keyword(monkeypatch, owner, name, callee)

    extend(GraphLowering, "run")
    extend(SchedulerNode, "codegen")
    assert compile_right().verdict == "valid"
    assert set(got) == {"run", "codegen"}


def test_busy_target_with_a_new_parameter_is_still_recorded(run, monkeypatch):
    from torch.fx.experimental.sym_node import SymNode
    from torch.fx.experimental.symbolic_shapes import ShapeEnv

    multiply, evaluate = inspect.unwrap(SymNode._mul), inspect.unwrap(ShapeEnv.evaluate_expr)
    got = set()

    def multiplying(self, other, novelty):
        got.add(novelty)
        return multiply(self, other)

    def evaluating(self, orig_expr, *args, novelty, **kwargs):
        got.add(novelty)
        return evaluate(self, orig_expr, *args, **kwargs)

    give_new_keyword(monkeypatch, SymNode, "_mul", multiplying)
    give_new_keyword(monkeypatch, ShapeEnv, "evaluate_expr", evaluating)
    assert compile_right().verdict == "valid"
    assert got == {"_mul", "evaluate_expr"}
    steps = run.dumps()[0]["steps"]
    assert any(step["kind"] == "arithmetic" and " * " in step["expr"] for step in steps)
    assert any(step["kind"] == "branch" for step in steps)


def test_hook_that_somebody_replaces_is_put_back(run, monkeypatch):
    from torch._inductor.sizevars import SizeVarAllocator

    def wrong(_, expr, var_ranges):
        return expr.replace(ModularIndexing, lambda base, divisor, _: FloorDiv(base, divisor))

    monkeypatch.setattr(SizeVarAllocator, "_simplify_with_ranges", wrong)
    step, _ = run.refute(torch.compile(transposed, dynamic=True), torch.ones(5, 6))
    assert step["kind"] == "index simplification"


def test_handlers_import_nothing_of_the_compiler(run):
    done = run.script(
        """
        import sys, torch
        from tvcheck.patching import activation

        for patch in activation.PATCHES:
            patch.load_handler()
        print([name for name in sys.modules if name.startswith(("torch._dynamo", "torch._ind"))])
        """
    )
    assert done.stdout == "[]\n", done.stderr


def test_dynamo_does_not_trace_our_frames(run):
    code = """
        import torch

        def step(x):
            loss = (x * 2).sin().sum()
            torch._dynamo.graph_break()
            loss.backward()
            import torch.export._trace as _
            return x.grad + 1

        def backend(gm, inputs):
            print(torch._guards.CompileContext.current_compile_id())
            return torch._dynamo.lookup_backend("aot_eager")(gm, inputs)

        torch.compile(step, backend=backend)(torch.ones(3, requires_grad=True))
        seen = (each() for each in torch._dynamo.convert_frame.input_codes.seen)
        print([code for code in seen if code and "/tvcheck/" in code.co_filename])
        """
    checked, plain = run.script(code), run.script(code, TV_CHECK=None)
    assert checked.stdout == plain.stdout
    assert checked.stdout.count("/0\n") == 2
    assert "0/0/backward" in [dump["graph"]["id"] for dump in run.dumps()]
