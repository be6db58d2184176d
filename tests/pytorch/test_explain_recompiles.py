"""Each cause on a real program: `explain` names it, and the fix that it gives ends it."""

import inspect
import sys
from typing import NamedTuple

import pytest
import torch
import torch.fx.experimental._config
from analysing import answer, command
from torch._dynamo.testing import CompileCounterWithBackend
from torch.fx.experimental.symbolic_shapes import guard_or_false
from tvcheck.claims.origins import ADAPTER_FOLDER
from tvcheck.recompiles import lookups


def ones(*sizes):
    return torch.ones(sizes).cumsum(0)


def weakly_marked(tensor):
    torch._dynamo.maybe_mark_dynamic(tensor, 0)
    return tensor


def double(x):
    return x * 2


def two_sums(x, y):
    return x.sum() + y.sum()


def scaled(x, n):
    return x * n


def counted(x):
    n = x.size(0)
    y = x * 2
    if n > 100:
        return y
    for i in range(n):
        y = y + i
    return y


def counted_by_tensor(x):
    return x * 2 + torch.arange(x.size(0)).sum()


def truncated(x):
    n = x.size(0)
    return x * [1, 2, 3, 4, 5, 6][int(n)]


def truncated_by_tensor(x):
    return x * (x.size(0) + 1)


def shifted(x, bias):
    y = x * 2
    return y + bias


def short_or_long(x):
    n = x.size(0)
    y = x * 2
    if n < 100:
        y = y - 1
    if n < 16:
        return y + 1
    return y


def short_or_long_in_one(x):
    return torch.cond(x.size(0) < 16, lambda y: y + 1, lambda y: y + 0, (x * 2 - 1,))


def padded(x):
    if x.size(0) % 4:
        return torch.nn.functional.pad(x, (0, 4 - x.size(0) % 4))
    return x * 2


def head(x):
    return x[:10].sum()


def moded(x, mode):
    y = x * 2
    return y + 1 if mode == "train" else y


def applied(module, x):
    return module(x)


def two_kernels(module, example_inputs):
    """A backend that chooses by size, as Inductor does for large reductions."""
    sizes = [each for each in example_inputs if isinstance(each, torch.SymInt)]
    module.meta["is_large"] = any(guard_or_false(size > 1000) for size in sizes)
    return module


class Program(NamedTuple):
    function: object
    calls: object  # makes each call's arguments anew, since marks stay on tensors
    cause: str
    guard: str
    line: str | None = None
    dynamic: bool | None = None
    backend: object = "aot_eager"
    # Where the fix is a rewrite that the advice describes, not statements that it gives.
    rewritten: object = None
    other_calls: object = None


def vectors(*sizes):
    return lambda: [(ones(size),) for size in sizes]


X0 = "L['x'].size()[0]"
PROGRAMS = {
    "static": Program(double, vectors(4, 5), "static_size", f"{X0} == 4"),
    "static in two dimensions": Program(
        double, lambda: [(ones(4, 3),), (ones(5, 3),), (ones(5, 6),)], "static_size", f"{X0} == 4"
    ),
    "static integer": Program(
        scaled, lambda: [(ones(4), 3), (ones(4), 5)], "static_size", "L['n'] == 3"
    ),
    "size 1": Program(double, vectors(4, 1), "zero_one", f"2 <= {X0}", dynamic=True),
    "size 1 first": Program(double, vectors(1, 4), "zero_one", f"{X0} == 1", dynamic=True),
    "size 0": Program(double, vectors(4, 0), "zero_one", f"2 <= {X0}", dynamic=True),
    "duck": Program(
        two_sums,
        lambda: [(ones(4), ones(4)), (ones(4), ones(5))],
        "duck_sizing",
        f"L['y'].size()[0] == {X0}",
        dynamic=True,
    ),
    "duck within a tensor": Program(
        double,
        lambda: [(ones(2, 8, 8, 12),), (ones(2, 8, 12, 8),)],
        "duck_sizing",
        "L['x'].size()[2] == L['x'].size()[1]",
        dynamic=True,
    ),
    "range": Program(
        counted,
        vectors(3, 4, 5),
        "fixed_by_operation",
        f"{X0} == 3",
        "for i in range(n):",
        dynamic=True,
        rewritten=counted_by_tensor,
    ),
    "int": Program(
        truncated,
        vectors(3, 4),
        "fixed_by_operation",
        f"{X0} == 3",
        "return x * [1, 2, 3, 4, 5, 6][int(n)]",
        dynamic=True,
        rewritten=truncated_by_tensor,
    ),
    "broadcast": Program(
        shifted,
        lambda: [(weakly_marked(ones(n)), ones(n)) for n in (4, 5)],
        "fixed_by_operation",
        f"{X0} == 4",
        "return y + bias",
    ),
    "branch": Program(
        short_or_long,
        vectors(4, 20),
        "user_branch",
        f"{X0} <= 15",
        "if n < 16:",
        dynamic=True,
        rewritten=short_or_long_in_one,
    ),
    "truth of an integer": Program(
        padded,
        vectors(8, 13),
        "user_branch",
        f"{X0} % 4 == 0",
        "if x.size(0) % 4:",
        dynamic=True,
        other_calls=vectors(8, 16),
    ),
    "size 1 under a branch": Program(
        short_or_long,
        vectors(4, 1),
        "zero_one",
        f"2 <= {X0}",
        dynamic=True,
        other_calls=vectors(4, 2),
    ),
    "transposed": Program(
        double,
        lambda: [(ones(4, 6),), (ones(6, 4).t(),)],
        "layout",
        "L['x'].stride()[1] == 1",
        dynamic=True,
    ),
    "view": Program(
        double,
        lambda: [(ones(9, 6)[:4],), (ones(4, 6),)],
        "layout",
        "L['x']._base",
        dynamic=True,
    ),
    "backend": Program(
        double,
        vectors(4, 2000),
        "backend_threshold",
        f"{X0} <= 1000",
        dynamic=True,
        backend=two_kernels,
    ),
    "slice": Program(
        head,
        vectors(4, 20),
        "operator_rule",
        f"{X0} <= 9",
        "return x[:10].sum()",
        dynamic=True,
        other_calls=vectors(12, 20),
    ),
    "flag behind a size": Program(
        moded,
        lambda: [(ones(4), "train"), (ones(5), "eval")],
        "not_about_shapes",
        "L['mode'] == 'train'",
        'return y + 1 if mode == "train" else y',
        other_calls=lambda: [(ones(4), "train"), (ones(5), "train")],
    ),
    "dtype": Program(
        double,
        lambda: [(ones(4),), (ones(4).double(),)],
        "not_about_shapes",
        "L['x'].dtype == torch.float32",
        "return x * 2",
        other_calls=lambda: [(ones(4),), (ones(4).double().float(),)],
    ),
    "rank": Program(
        double,
        lambda: [(ones(4),), (ones(2, 2),)],
        "rank",
        "L['x'].dim() == 1",
        "return x * 2",
        other_calls=lambda: [(ones(4),), (ones(2, 2).flatten().clone(),)],
    ),
    "parameter": Program(
        applied,
        lambda: [(torch.nn.Linear(3, width, bias=False), ones(2, 3)) for width in (4, 5)],
        "static_size",
        "['weight'].size()[0] == 4",
        "return module(x)",
        dynamic=True,
    ),
}


@pytest.fixture(autouse=True)
def settings_restored():
    with (
        torch.fx.experimental._config.patch(use_duck_shape=True),
        torch.compiler.config.patch(dynamic_sources=""),
        torch._dynamo.config.patch(
            recompile_limit=8,
            force_parameter_static_shapes=True,
            force_nn_module_property_static_shapes=True,
        ),
    ):
        yield


def count_graphs(function, calls, code=(), backend="aot_eager", **options):
    """Runs `code` before each call, in the function's own names."""
    torch._dynamo.reset()
    counter = CompileCounterWithBackend(backend)
    compiled = torch.compile(function, backend=counter, **options)
    for call in calls:
        names = dict(inspect.signature(function).bind(*call).arguments)
        exec("\n".join(code), {"torch": torch}, names)
        torch.testing.assert_close(compiled(**names), function(*call))
    return counter.frame_count


def causes(run):
    status, explained = answer("explain", run.folder / "dumps")
    assert status == 0 and run.warnings() == []
    (function,) = explained["functions"]
    return function["causes"]


def fix_code(cause):
    return [line for fix in cause["fixes"] for line in fix["code"]]


@pytest.mark.parametrize("name", PROGRAMS)
def test_the_cause_is_named_and_its_fix_ends_it(run, name):
    program = PROGRAMS[name]
    options = {"dynamic": program.dynamic, "backend": program.backend}
    graphs = count_graphs(program.function, program.calls(), **options)
    (cause,) = causes(run)
    assert (cause["cause"], cause["recompiles"]) == (program.cause, graphs - 1)
    assert cause["seconds"] > 0
    assert any(program.guard in each["guard"] for each in cause["calls"][0]["guards"])
    if program.cause != "backend_threshold":
        assert (cause["origin"] and cause["origin"]["code"].strip()) == program.line

    assert fix_code(cause) or program.rewritten or program.other_calls
    calls = (program.other_calls or program.calls)()
    function = program.rewritten or program.function
    assert count_graphs(function, calls, fix_code(cause), **options) == 1
    for call in calls if program.rewritten else ():
        torch.testing.assert_close(function(*call), program.function(*call))


def test_a_static_size_is_not_blamed_where_a_dynamic_one_would_recompile_too(run):
    count_graphs(counted, vectors(3, 4)())
    (cause,) = causes(run)
    assert cause["cause"] == "fixed_by_operation"
    assert cause["origin"]["code"].strip() == "for i in range(n):"


def test_a_branch_that_goes_the_same_way_is_not_blamed(run):
    def masked(x, mask):
        return x.sum() + mask.sum() if x.size(0) <= mask.size(0) else x.sum()

    def calls():
        return [(weakly_marked(ones(n)), ones(n + 1)) for n in (4, 9)]

    assert count_graphs(masked, calls()) == 2
    (cause,) = causes(run)
    assert cause["cause"] == "static_size"
    assert count_graphs(masked, calls(), fix_code(cause)) == 1


@pytest.mark.parametrize("in_one_function", [False, True])
def test_aliased_arguments_behind_a_size(run, monkeypatch, in_one_function):
    if hasattr(torch._dynamo.config, setting := "use_lamba_guard_for_object_aliasing"):
        monkeypatch.setattr(torch._dynamo.config, setting, in_one_function)
    same = ones(3)
    count_graphs(two_sums, [(same, same), (ones(4), ones(4))])
    guards = [each["guard"] for each in causes(run)[0]["calls"][0]["guards"]]
    assert guards == ["L['x'] is L['y']", f"{X0} == 3"]


def test_of_two_branches_the_one_that_made_the_guard_is_named(run):
    count_graphs(short_or_long, vectors(4, 200)(), dynamic=True)
    (cause,) = causes(run)
    (guard,) = cause["calls"][0]["guards"]
    assert (guard["values"], guard["traced"]) == ({X0: 200}, {X0: 4})
    assert cause["origin"]["code"].strip() == "if n < 16:"
    assert guard["weaker"] is None


def test_a_modules_own_tensor_is_made_dynamic_by_its_source(run):
    def total(module):
        return module.rows.sum()

    modules = [(torch.nn.Identity(),) for _ in range(3)]
    for size, (module,) in enumerate(modules, 4):
        module.rows = ones(size)
    assert count_graphs(total, modules) == 3
    (cause,) = causes(run)
    assert count_graphs(total, modules, fix_code(cause)) == 1


def test_the_recompile_limit(run):
    calls = vectors(*range(2, 7))
    with torch._dynamo.config.patch(recompile_limit=3):
        assert count_graphs(double, calls(), dynamic=False) == 3
    static, limit = causes(run)
    assert (static["cause"], limit["cause"]) == ("static_size", "recompile_limit")
    assert limit["calls"][0]["guards"][0]["values"] == {X0: 5}
    assert set(run.verdicts()) == {"valid"}
    assert count_graphs(double, calls(), fix_code(limit), dynamic=False) == 5
    assert count_graphs(double, calls(), fix_code(static)) == 1


def test_grad_mode_is_named_as_no_matter_of_shapes(run):
    compiled = torch.compile(double, backend="eager")
    compiled(ones(4))
    with torch.no_grad():
        compiled(ones(4))
    text = command("explain", run.folder / "dumps").stdout
    assert "a guard that is not about shapes" in text and "grad_mode" in text


def test_a_guard_that_is_stronger_than_the_steps_need(run):
    def doubled_size(x, y):
        return x.size(0) * 2, y + 1

    compiled = torch.compile(doubled_size, backend="eager", dynamic=True)
    compiled(ones(4), ones(7)), compiled(ones(1), ones(7))
    (guard,) = causes(run)[0]["calls"][0]["guards"]
    assert guard["guard"] == f"2 <= {X0}"
    assert guard["weaker"].pop("guard") in ("True", f"{X0} != 0")
    assert guard["weaker"] == {"shown_by": "proof", "accepts_call": True}


def test_a_late_backward_graph_adds_to_the_cost(run):
    compiled = torch.compile(double, backend="aot_eager")
    for size in (4, 5):
        compiled(ones(size).requires_grad_()).sum().backward()
    second = [each for each in run.dumps() if each["graph"]["id"].startswith("0/1")]
    (cause,) = causes(run)
    assert cause["seconds"] == pytest.approx(sum(each["compile"]["seconds"] for each in second))


def test_a_cache_hit_runs_nothing_of_the_adapter(run):
    compiled = torch.compile(double, backend="eager", dynamic=True)
    compiled(ones(4))
    files = set()
    sys.setprofile(lambda frame, *_: files.add(frame.f_code.co_filename))
    try:
        compiled(ones(5))
    finally:
        sys.setprofile(None)
    assert __file__ in files
    assert not any(file.startswith(ADAPTER_FOLDER) for file in files)


def test_a_fault_in_the_recording_leaves_the_graph_checked(run, monkeypatch):
    monkeypatch.setattr(lookups, "FailedCall", None)
    assert count_graphs(double, vectors(4, 5)()) == 2
    assert run.verdicts() == ["valid", "valid"]
    (warning,) = run.warnings()
    assert "recompiles are not fully recorded" in warning
    assert "are not recorded" in command("explain", run.folder / "dumps").stdout


@pytest.mark.full
def test_inductors_own_threshold(run):
    def total(x):
        return x.sum()

    def calls():
        return [(torch.ones(40),), (torch.ones(20000),)]

    if count_graphs(total, calls(), dynamic=True, backend="inductor") == 1:
        pytest.skip("this Inductor has no threshold on the size of a sum")
    (cause,) = causes(run)
    assert cause["cause"] == "backend_threshold"
    assert cause["origin"]["code"].strip() == "return x.sum()"
    assert count_graphs(total, calls(), fix_code(cause), dynamic=True, backend="inductor") == 1


SCRIPT = """
    import torch

    @torch.compile(backend="eager", dynamic={dynamic})
    def step(x):
        return x + 1 if x.size(0) < 16 else x

    for size in {sizes}:
        step(torch.ones(size))
"""


def test_the_lines_at_exit(run):
    done = run.script(SCRIPT.format(dynamic=None, sizes=(4, 5, 20)))
    first, cause, last, totals = done.stderr.splitlines()[-4:]
    assert totals == "tv-check: 3 graphs: 3 valid"
    assert first.startswith("tv-check: 1 avoidable recompile took ")
    assert "`step`" in cause and "a size first taken as static" in cause
    told = command(*last.partition("tv-check ")[2].split())
    assert "a branch in user code" in told.stdout and "mark_dynamic(x, 0)" in told.stdout


@pytest.mark.parametrize(
    ("mode", "dynamic"), [("1", True), pytest.param("record", None, marks=pytest.mark.full)]
)
def test_no_lines_at_exit_for_a_needed_recompile_or_without_checking(run, mode, dynamic):
    done = run.script(SCRIPT.format(dynamic=dynamic, sizes=(4, 5, 20)), TV_CHECK=mode)
    assert done.returncode == 0 and len(run.paths()) > 1
    lines = [line for line in done.stderr.splitlines() if "tv-check" in line]
    assert lines == ["tv-check: 2 graphs: 2 valid"] * (mode == "1")
