"""What `cover` predicts, against what Dynamo then does with each input."""

import itertools

import pytest
import torch
from analysing import answer


def misses_in_pytorch(compiled, arguments):
    with torch.compiler.set_stance("fail_on_recompile"):
        try:
            compiled(*arguments)
        except RuntimeError as error:
            assert "fail_on_recompile" in str(error)
            return True
    return False


def is_listed(gap, point):
    def has(segments, value):
        return any(
            each["from"] <= value <= each["to"] and value % each["modulus"] in each["residues"]
            for each in segments
        )

    def holds(condition):
        for source, value in point.items():
            condition = condition.replace(source, str(value))
        return eval(condition)

    within = all(has(gap["sizes"][source], value) for source, value in point.items())
    return within and not any(map(holds, gap["unless"]))


def compare(run, compiled, make, ranges, *options):
    """Tries every input in the ranges. Returns those that miss."""
    flags = [f"--range={name}={low}..{high}" for name, (low, high) in ranges.items()]
    status, result = answer("cover", run.folder / "dumps", *flags, *options)
    (function,) = result["functions"]
    case = function["cases"][0]
    assert case["complete"]
    points = list(itertools.product(*(range(low, high + 1) for low, high in ranges.values())))
    predicted = [
        point
        for point in points
        if any(
            is_listed(gap, dict(zip(function["ranges"], point, strict=True)))
            for gap in case["misses"]
        )
    ]
    assert predicted == [point for point in points if misses_in_pytorch(compiled, make(*point))]
    assert status == any(each["misses"] for each in function["cases"])
    return predicted


def blocked(x):
    n = x.size(0)
    if n % 4 == 0:
        return x.view(-1, 4, 3).sum(1)
    return x + 1 if n < 30 else x - 1


def test_gaps_close_as_graphs_are_added(run):
    def make(n):
        return (torch.ones(n, 3),)

    compiled = torch.compile(blocked, backend="aot_eager")
    for _ in range(12):
        if not run.paths():
            compiled(*make(8))
        missing = compare(run, compiled, make, {"x.size(0)": (1, 70)})
        if not missing:
            break
        compiled(*make(*missing[-1]))
    assert not missing and len(run.paths()) > 3
    status, _ = answer("cover", run.folder / "dumps", "--range", "x.size(0)=1..")
    assert status == 0 and not misses_in_pytorch(compiled, make(100003))


def test_two_inputs_with_a_guard_on_both(run):
    def area(x):
        return x * 2 if x.size(0) * x.size(1) <= 40 else -x

    def make(rows, columns):
        return (torch.ones(rows, columns),)

    compiled = torch.compile(area, backend="aot_eager", dynamic=True)
    compiled(*make(4, 4)), compiled(*make(3, 5))
    assert compare(run, compiled, make, {"x.size(0)": (0, 12), "x.shape[1]": (0, 12)})
    compiled(*make(9, 8))
    assert not compare(run, compiled, make, {"x.size(0)": (2, 12), "x.shape[1]": (2, 12)})


LAYOUTS = {
    "contiguous": lambda n: torch.ones(2, 3, n, 5),
    "channels last": lambda n: torch.ones(2, 3, n, 5).to(memory_format=torch.channels_last),
    "transposed": lambda n: torch.ones(5, n).t(),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_strides_follow_the_sizes(run, layout):
    def make(n):
        return (LAYOUTS[layout](n),)

    compiled = torch.compile(lambda x: x * 2, backend="aot_eager")
    compiled(*make(6))
    ranges = {"x.size(0)" if layout == "transposed" else "x.size(2)": (2, 20)}
    assert len(compare(run, compiled, make, ranges)) == 18
    compiled(*make(7))
    assert not compare(run, compiled, make, ranges)


def test_an_input_without_a_range_follows_the_one_it_is_added_to(run):
    def make(n):
        return torch.ones(n), torch.ones(n)

    compiled = torch.compile(lambda x, y: x + y, backend="aot_eager")
    compiled(*make(4)), compiled(*make(5))
    assert compare(run, compiled, make, {"x.size(0)": (0, 20)}) == [(0,), (1,)]


def test_an_integer_argument(run):
    def make(n):
        return torch.ones(4), n

    compiled = torch.compile(lambda x, n: x * n if n > 5 else -x, backend="aot_eager")
    compiled(*make(3))
    assert len(compare(run, compiled, make, {"n": (2, 12)})) == 10
    compiled(*make(8))
    assert compare(run, compiled, make, {"n": (2, 12)}) == [(2,), (4,), (5,)]


def test_a_graph_for_another_dtype_closes_no_gap(run):
    def make(n):
        return (torch.ones(n, dtype=torch.float64),)

    compiled = torch.compile(lambda x: x + 1 if len(x) < 8 else -x, backend="eager", dynamic=True)
    compiled(torch.ones(4)), compiled(*make(20))
    assert compare(run, compiled, make, {"x.size(0)": (2, 20)}) == [(n,) for n in range(2, 8)]


def test_a_graph_with_a_dynamic_float_serves_the_first_value_too(run):
    compiled = torch.compile(lambda x, k: x * k, backend="aot_eager")
    compiled(torch.ones(4), 0.5), compiled(torch.ones(5), 0.7)
    _, result = answer("cover", run.folder / "dumps", "--range", "x.size(0)=2..20")
    first_call = result["functions"][0]["cases"][-1]
    assert bool(first_call["misses"]) == misses_in_pytorch(compiled, (torch.ones(9), 0.5))
