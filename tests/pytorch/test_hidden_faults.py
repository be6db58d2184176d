"""Faults in what the program never reads, or on a path that the traced call did not take."""

import pytest
import sympy
import torch
from torch._inductor.virtualized import V

OFFSET = "L['x'].storage_offset()"


def window(start):
    return torch.arange(20.0)[start : start + 8]


def add_in_place(x, y):
    x.add_(1)
    return x + y


def windows(start):
    base = torch.arange(20.0)
    return base[0:4], base[start : start + 4]


# The program, its arguments by an offset, the traced offset, and the options.
OFFSETS = {
    "overlap": (add_in_place, windows, 2, {"backend": "aot_eager"}),
    "overlap in Inductor": (add_in_place, windows, 2, {}),
    "overlap, eager": (add_in_place, windows, 2, {"backend": "eager"}),
    "overlap, unwritten": (lambda x, y: x + y, windows, 2, {"backend": "aot_eager"}),
    "as_strided": (lambda x: x.as_strided((3,), (1,), 4) + 1, lambda n: [window(n)], 0, {}),
    "as_strided of a view": (
        lambda x: torch.as_strided(x[1:], (3,), (1,), storage_offset=4) * 2,
        lambda n: [window(n)],
        0,
        {},
    ),
    "as_strided, dynamic": (
        lambda x: x.as_strided((3,), (1,), 4) + 1,
        lambda n: [window(n)],
        2,
        {"dynamic": True},
    ),
    "as_strided, returned": (lambda x: x.as_strided((3,), (1,), 4), lambda n: [window(n)], 0, {}),
    "as_strided, no offset": (lambda x: x.as_strided((3,), (2,)) + 1, lambda n: [window(n)], 0, {}),
    "as_strided, no kernel": (
        lambda x: x.as_strided((3,), (1,), 4) + 1,
        lambda n: [window(n)],
        0,
        {"backend": "aot_eager"},
    ),
}


@pytest.mark.parametrize("name", OFFSETS)
def test_verdict_on_offsets_agrees_with_what_pytorch_does(run, monkeypatch, name):
    function, arguments, traced, options = OFFSETS[name]
    monkeypatch.setenv("TV_CHECK", "warn")
    for _ in ("cold", "warm"):
        torch._dynamo.reset()
        compiled = torch.compile(function, **options)
        agrees = [
            torch.equal(compiled(*arguments(n)), function(*arguments(n))) for n in (traced, 3)
        ]
        result = run.results()[-1]
        assert result["verdict"] == ("valid" if all(agrees) else "diverges")
        assert all(agrees) or run.dumps()[-1]["steps"][result["step"]]["kind"] == "input offset"


@pytest.mark.usefixtures("uncached")
def test_subgraph_keeps_its_abbreviations_to_itself(run, monkeypatch):
    """`ps0` is 2n in the graph and 3n in its branch, and the graph takes it for a multiple of 3."""
    lowerings, aten = torch._inductor.lowering.lowerings, torch.ops.aten

    def before_lowering(operator, action):
        lower = lowerings[operator]
        monkeypatch.setitem(lowerings, operator, lambda x: (action(x.get_numel()), lower(x))[1])

    def take_for_a_multiple(size):
        sizevars = V.graph.sizevars
        with monkeypatch.context() as planted:
            planted.setattr(sizevars, "statically_known_true", lambda _: sympy.true)
            assert sizevars.statically_known_multiple_of(
                sizevars.lookup_precomputed_size(2 * size), 3
            )

    before_lowering(aten.sin.default, lambda n: V.graph.sizevars.lookup_precomputed_size(3 * n))
    before_lowering(aten.cos.default, take_for_a_multiple)

    def function(x):
        return torch.cond(x.sum() > 0, lambda x: x.sin(), lambda x: x + 1, (x,)).cos()

    step, _ = run.refute(torch.compile(function, dynamic=True), torch.ones(5))
    assert (step["kind"], step["expr"]) == ("divisibility", "(2 * s77) % 3")


def check_in_one_branch(x, count):
    k = count.item()

    def checked(x):
        torch._check(k < 4)
        return x + 1

    return torch.cond(x.sum() > 0, checked, lambda x: x - 1, (x,)) * k


@pytest.mark.usefixtures("data_dependent")
@pytest.mark.parametrize("backend", ["eager", "inductor"])
def test_check_in_one_branch_stops_the_other(run, monkeypatch, backend):
    compiled = torch.compile(check_in_one_branch, fullgraph=True, backend=backend)
    step, result = run.refute(compiled, torch.ones(2), torch.tensor([2]))
    assert step["stack"][-1]["code"].strip() == "torch._check(k < 4)"
    assert (result["model"]["takes_branch_0"], result["model"]["u0"]) == (False, 4)

    monkeypatch.setenv("TV_CHECK", "warn")
    compiled(torch.ones(2), torch.tensor([2]))
    with pytest.raises(RuntimeError, match="u0 <= 3"):
        compiled(-torch.ones(2), torch.tensor([4]))


@pytest.mark.usefixtures("data_dependent")
@pytest.mark.parametrize("where", ["both branches", "before", "the predicate's own"])
def test_check_that_holds_on_every_path(run, where):
    def function(x, count):
        k = count.item()

        def checked(x):
            torch._check(k < 4)
            return x + 1

        if where != "both branches":
            torch._check(k < 3)
        other = checked if where == "both branches" else lambda x: x - 1
        return torch.cond(k > 0 if "own" in where else x.sum() > 0, checked, other, (x,)) * k

    torch.compile(function, fullgraph=True)(torch.ones(2), torch.tensor([2]))
    run.assert_proved()


def test_assumption_that_the_traced_call_breaks(run, monkeypatch):
    monkeypatch.setenv("TV_CHECK_ASSUME", "x.size(0) % 2 == 0")
    compiled = torch.compile(lambda x: x * (len(x) // 2 // -3), dynamic=True, backend="eager")
    with pytest.raises(AssertionError, match=r"assumption(.|\n)*% 2 == 0(.|\n)*19"):
        compiled(torch.ones(19))
